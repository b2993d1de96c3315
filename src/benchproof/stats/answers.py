"""A row's graded decisions, with what their distributions come to."""

import math
from functools import lru_cache
from typing import NamedTuple, Self

from benchproof.records import Grade, Row


class Item(NamedTuple):
    """What the samples of one case share. A tuple, because every interval hashes it."""

    id: str
    group: str | None
    task: str | None

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(row.id, row.group or None, row.slices.get("task"))


class Answer(NamedTuple):
    """A graded decision. Figures that need a distribution are None without one."""

    type: str | None
    options: frozenset[str]
    gold: str
    chosen: str | None
    correct: bool
    confidence: float | None
    brier: float | None = None
    probability_of_gold: float | None = None
    probability_of_yes: float | None = None
    expected_level: float | None = None
    gold_distance: float | None = None


def answers_of(row: Row) -> tuple[Answer, ...]:
    return tuple(answer_of(grade) for grade in row.grades if is_decision(grade))


def is_decision(grade: Grade) -> bool:
    return bool(grade.options) and grade.gold is not None


def answer_of(grade: Grade) -> Answer:
    kind, gold, options = grade.type, grade.gold, shared_options(*grade.options or ())
    verdict = (kind, options, gold, grade.answer, grade.correct, grade.confidence)
    given, wanted = grade.probabilities, grade.gold_probabilities
    if not given:
        return Answer(*verdict)
    level = math.fsum(int(each) * p for each, p in given.items()) if kind == "score" else None
    return Answer(
        *verdict,
        brier=math.fsum([(p - (option == gold)) ** 2 for option, p in given.items()]),
        probability_of_gold=given[gold],
        probability_of_yes=given["yes"] if kind == "noul" else None,
        expected_level=level,
        gold_distance=_total_variation(given, wanted) if wanted else None,
    )


@lru_cache(maxsize=1024)
def shared_options(*options: str) -> frozenset[str]:
    """One copy for all the answers that have these options."""
    return frozenset(options)


def _total_variation(given: dict[str, float], wanted: dict[str, float]) -> float:
    return math.fsum(abs(given.get(o, 0) - wanted.get(o, 0)) for o in {*given, *wanted}) / 2
