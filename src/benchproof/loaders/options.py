"""Options about a user's files that cannot go together, in any command."""

from benchproof.core.errors import BadInput
from benchproof.core.options import flag_of
from benchproof.core.settings import GOLD_OPTIONS, SPREADSHEET_OPTIONS, RunSettings


def check_case_options(settings: RunSettings) -> None:
    if settings.cases and settings.suite:
        raise BadInput("--cases runs one file alone, so it cannot be combined with --suite")
    if not settings.cases and any(getattr(settings, name) for name in SPREADSHEET_OPTIONS):
        raise BadInput("a question, options or a column need the file that --cases names")
    given = [flag_of(name) for name in GOLD_OPTIONS if getattr(settings, name)]
    if given and not (settings.cases or settings.documents):
        raise BadInput(f"{given[0]} is about your own files: name them with --cases or --documents")
