"""The case that is running now. Model calls and graders record into it."""

import time
from contextvars import ContextVar
from dataclasses import dataclass, field

from benchproof.core.cases import Case
from benchproof.core.json_types import JsonObject
from benchproof.records.rows import Call, Contention, Grade, Parity


@dataclass(eq=False, slots=True, kw_only=True)
class Attempt:
    """One run of one case's body."""

    suite: str
    id: str
    sample: int = 0
    case: Case | None = None
    # Marked `timed`: it runs alone, with nothing graded meanwhile.
    is_timed: bool = False
    # Its place in pytest's order, by which batches are formed.
    position: int = 0
    # Every attempt whose body is running, this one included.
    cohort: "set[Attempt]" = field(default_factory=set)
    started: float = field(default_factory=time.perf_counter)
    # What the body has asked for. Behind a layer, each may take any number of `calls`.
    requests: int = 0
    calls: list[Call] = field(default_factory=list)
    grades: list[Grade] = field(default_factory=list)
    parity: Parity | None = None
    measurement: float | None = None
    # Its `facts` hold figures that no one score can stand for.
    is_measured: bool = False
    facts: JsonObject = field(default_factory=dict)
    # What the contention guard found before the case's first call.
    contention: Contention | None = None
    # How often each step of a layer was taken.
    steps: dict[str, int] = field(default_factory=dict)
    # The first call that brought no answer. It stands even if the body catches the exception.
    fault: Exception | None = None
    # The oracle's answer to the next decision, where only the body can know it, as in a game.
    gold: str | None = None
    # Waiting for another case to end, so no batch waits for it.
    is_queued: bool = False
    # In work that ends by itself, so a batch waits for it however long that takes.
    is_working: bool = False


class Running:
    """A body started ahead has a context of its own; whatever else runs is pytest's current test.

    The second needs no context, so threads and other plugins' event loops find it too.
    """

    def __init__(self) -> None:
        self.ahead: ContextVar[Attempt | None] = ContextVar("benchproof_attempt", default=None)
        self.in_turn: Attempt | None = None

    def attempt(self) -> Attempt | None:
        return self.ahead.get() or self.in_turn


running = Running()
