"""Which of the five outcomes a finished attempt has."""

from typing import NamedTuple

from benchproof.core.errors import BenchError, ParityMismatch, Unsupported, WrongAnswer
from benchproof.core.masking import scrubbed
from benchproof.records.attempts import Attempt
from benchproof.records.rows import Outcome, Row

_NOT_GRADED = "the case is marked `scored` but called no grader, such as assert_choice"
_BARE_ASSERT = " (only a grader makes an answer wrong; for a check of your own use assert_true)"


class Verdict(NamedTuple):
    outcome: Outcome
    score: float | None = None
    reason: str | None = None
    message: str | None = None
    parity_failure: str | None = None

    @classmethod
    def of_row(cls, row: Row) -> "Verdict":
        changed = row.parity.message if row.parity else None
        return cls(row.outcome, row.score, row.reason, row.message, changed)


def judge(attempt: Attempt, raised: BaseException | None, *, scored: bool) -> Verdict:
    """A failed call outranks any grade, so that an error's text is never scored."""
    if raised is not None and not isinstance(raised, WrongAnswer | ParityMismatch | BenchError):
        return _error(attempt.fault or raised)
    fault = attempt.fault or (raised if isinstance(raised, BenchError) else None)
    if isinstance(fault, Unsupported):
        return Verdict("unsupported", reason=fault.reason, message=scrubbed(str(fault)))
    if fault is not None:
        return _error(fault)

    changed = attempt.parity.message if attempt.parity else None
    if isinstance(raised, WrongAnswer):
        return Verdict("wrong", raised.score, raised.reason, str(raised), changed)
    if miss := next((grade for grade in attempt.grades if not grade.correct), None):
        return Verdict("wrong", miss.score, miss.reason, miss.message, changed)
    if attempt.grades:
        return Verdict("correct", 1.0, parity_failure=changed)
    if (
        scored
        and attempt.measurement is None
        and attempt.parity is None
        and not attempt.is_measured
    ):
        return Verdict("error", message=_NOT_GRADED)
    return Verdict("measured", attempt.measurement, parity_failure=changed)


def unwrapped(raised: BaseException) -> BaseException:
    """What a task group's child raised. Among several, a crash outranks a verdict."""
    if not isinstance(raised, BaseExceptionGroup):
        return raised
    inner = map(unwrapped, raised.exceptions)
    return min(inner, key=lambda each: isinstance(each, WrongAnswer | ParityMismatch | Unsupported))


def _error(fault: BaseException) -> Verdict:
    if isinstance(fault, BenchError):
        return Verdict("error", message=scrubbed(str(fault)))
    hint = _BARE_ASSERT if isinstance(fault, AssertionError) else ""
    return Verdict("error", message=scrubbed(f"{type(fault).__name__}: {fault}{hint}"))
