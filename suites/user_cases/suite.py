"""The file that `--cases` names, as a suite called after its stem."""

from pathlib import Path

from benchproof.cases import Case, DecisionCase, load_cases
from benchproof.settings import RunSettings
from benchproof.suite import Loaded, Suite


def _load(settings: RunSettings) -> Loaded:
    assert settings.cases is not None
    return _with_options_shown(
        load_cases(
            Path(settings.cases).expanduser(),
            question=settings.question,
            question_type=settings.question_type,
            options=settings.options,
            text_column=settings.text_column,
            label_column=settings.label_column,
        )
    )


def _with_options_shown(cases: list[Case]) -> Loaded:
    """A misspelt label becomes one more option, which only a look at the options reveals."""
    questions = [case.question for case in cases if isinstance(case, DecisionCase)]
    options = {question.options for question in questions if question.type == "choice"}
    if len(options) != 1:
        return Loaded(cases)
    return Loaded(cases, intro=f"options: {', '.join(options.pop())}")


USER_CASES = Suite(name="cases", about="your own file", load=_load, reads_user_file=True)
SUITES = (USER_CASES,)
