"""The one way a grader gives its verdict, and two helpers for checks of your own."""

import math

from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json
from benchproof.records import Grade
from benchproof.records.attempts import running
from benchproof.records.rows import LAYERED, SHARED


def conclude(grader: str, wrong: WrongAnswer | None, **facts: Json) -> None:
    """Record a grade with the facts that metrics need, and raise `wrong` if there is one."""
    __tracebackhide__ = True
    if attempt := running.attempt():
        grade = Grade.of(grader=grader, correct=wrong is None, **facts)
        if wrong is not None:
            grade.reason, grade.message, grade.score = wrong.reason, str(wrong), wrong.score
        attempt.grades.append(grade)
    if wrong is not None:
        raise wrong


def assert_true(condition: object, message: str = "the check failed", score: float = 0.0) -> None:
    """Grade by a check of your own; `score` is the partial credit if it fails.

    A bare `assert` makes the case an `error` instead, because it may as well be a bug in the test.
    """
    __tracebackhide__ = True
    if not 0 <= score <= 1:
        raise ValueError(f"partial credit is from 0 to 1, not {score}")
    conclude("custom", None if condition else WrongAnswer("mismatch", message, float(score)))


def record_score(score: float) -> None:
    """Give the case a figure that has no right answer. Its outcome is `measured`."""
    if not math.isfinite(score):
        raise ValueError(f"a score must be finite, not {score}")
    if attempt := running.attempt():
        attempt.measurement = float(score)


def record_facts(**facts: Json) -> None:
    """Keep plain data in the case's row, for a suite's own report."""
    if taken := facts.keys() & {LAYERED, SHARED}:
        raise ValueError(f"a row keeps its own calls under {min(taken)}: choose another name")
    if attempt := running.attempt():
        attempt.facts |= facts
