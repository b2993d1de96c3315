"""The exceptions that decide a case's outcome or stop a run. Each message says what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal, cast

WrongReason = Literal["mismatch", "no answer", "invalid", "cut off", "timed out"]
UnsupportedReason = Literal["type", "option count", "labels", "image", "context", "filtered"]


class BenchError(Exception):
    """A fault that its message explains, so it is shown without a traceback.

    The message may quote a server, and so a case. `summary` is the cause in benchproof's own
    words, and is all that a manifest or a job summary may say of it.
    """

    def __init__(self, message: str = "", *, summary: str | None = None) -> None:
        super().__init__(message)
        self.summary = summary


class BadInput(BenchError):
    """A file, option or model that cannot be used. Before the first case it is a usage error."""


class CallFailed(BenchError):
    """A call that brought no answer. The case is an `error` and is never graded."""


class BackendDown(CallFailed):
    """A failed call after which no other can succeed. The run stops as `incomplete`."""


class Unsupported(BenchError):
    """The model cannot attempt the item. It is counted beside the score, not in it."""

    def __init__(self, reason: UnsupportedReason, message: str) -> None:
        super().__init__(message)
        # A user's code may give anything, and a row that cannot be read would cost the run.
        self.reason = str(reason)


class WrongAnswer(AssertionError):
    """A grader's verdict against an answer, with any partial credit as `score`."""

    def __init__(self, reason: WrongReason, message: str, score: float = 0.0) -> None:
        if not 0 <= score <= 1:
            raise ValueError(f"partial credit is from 0 to 1, not {score}")
        super().__init__(message)
        self.reason, self.score = cast(WrongReason, str(reason)), float(score)


class ParityMismatch(AssertionError):
    """A pinned answer changed. Unlike a wrong answer, this fails a `scored` case too."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing if none is near."""
    close = get_close_matches(name.lower(), list(known), n=1)
    return f"Did you mean {close[0]}? " if close else ""
