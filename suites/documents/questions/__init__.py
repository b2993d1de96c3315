"""Answers with a citation, and questions with no answer. Nothing but the passages tells which."""

from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded
from benchproof.suites.documents.case import dice
from benchproof.suites.documents.questions.case import QuestionCase, make_case
from benchproof.suites.documents.questions.handbook import TOPICS, write_handbook
from benchproof.suites.documents.questions.score import citation_score, report

__all__ = ["citation_score", "load", "make_case", "parallel_case", "report"]

_ITEMS = 50
# Of each five items, which have an answer. Their order is drawn, so that an id tells nothing.
_ANSWERABLE = (True, True, True, False, False)


def load(settings: RunSettings) -> Loaded:
    cases = []
    for n in range(_ITEMS * settings.documents_size):
        block, place = divmod(n, len(_ANSWERABLE))
        order = dice(settings, "questions", "order", block).sample(_ANSWERABLE, len(_ANSWERABLE))
        topic = list(TOPICS)[block % len(TOPICS)]
        asked = write_handbook(dice(settings, "questions", n), topic, order[place], "en")
        cases.append(make_case(f"questions-{n}", asked, slices={"topic": topic}))
    return Loaded(cases)


def parallel_case(settings: RunSettings, n: int, language: str, suite: str) -> QuestionCase:
    """A question with an answer, the same in every language."""
    topic = list(TOPICS)[n % len(TOPICS)]
    asked = write_handbook(dice(settings, suite, "questions", n), topic, True, language)
    return make_case(f"{suite}-questions-{n}-{language}", asked, suite=suite)
