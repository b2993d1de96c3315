"""The same emails, questions and invoices in English, German, Spanish and French."""

from dataclasses import replace

from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded
from benchproof.suites.documents import inbox, invoices, questions
from benchproof.suites.documents.languages.score import report
from benchproof.suites.documents.phrasebook import LANGUAGES

__all__ = ["load", "report"]

# Each test's builder, and how many of its items are asked in every language.
_TESTS = {
    "inbox": (inbox.parallel_case, 21),
    "questions": (questions.parallel_case, 20),
    "invoices": (invoices.parallel_case, 19),
}


def load(settings: RunSettings) -> Loaded:
    cases = [
        replace(
            build(settings, n, language, "languages"),
            id=f"languages-{test}-{n}-{language}",
            group=f"languages-{test}-{n}",
            slices={"task": test, "language": language},
        )
        for test, (build, count) in _TESTS.items()
        for n in range(count * settings.documents_size)
        for language in LANGUAGES
    ]
    return Loaded(cases, notes=("model-written translations",))
