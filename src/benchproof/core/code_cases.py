"""Items that are answered with Python code."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchproof.core.chat_cases import ChatCase
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json

# Code may take this many times as long as its case's own solution, which is EvalPlus's factor.
# That solution may itself take this many times the limit.
SLACK = 4


class SuspectFailure(WrongAnswer):
    """One that the case may cause for any solution: its tests raised, or a limit was passed."""


@dataclass(frozen=True, slots=True)
class Check:
    """One call of the entry point. It returns what equals `expected`, or else it `raises`."""

    args: tuple[object, ...]
    expected: object = None
    # The name of a built-in exception. Its subclasses count too.
    raises: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.args, tuple):
            raise TypeError(f"`args` must be a tuple of the arguments, not {self.args!r}")
        if self.raises is not None:
            kind = getattr(builtins, self.raises, None)
            if not (isinstance(kind, type) and issubclass(kind, Exception)):
                raise ValueError(f"`raises` must name a built-in exception, not {self.raises!r}")


@dataclass(frozen=True, slots=True)
class ProgramRun:
    """What a program is given on standard input, and what it must then print."""

    input: str
    output: str


@dataclass(frozen=True, kw_only=True, slots=True)
class CodeCase(ChatCase):
    """A solution must pass both `tests` and `checks`, or else be a program that passes `runs`."""

    entry_point: str | None = None
    # Python asserts, or `unittest` classes.
    tests: str = ""
    # Called only when a reply is graded, since making them is costly.
    checks: Callable[[], Sequence[Check]] | None = None
    # Stands for the checks in `content`, so it must change whenever they do.
    checks_id: str = ""
    # Code that ends in the head of the entry point, as a HumanEval prompt does. A reply may be
    # just the body. The solution and the tests each get a copy of its imports and helpers.
    starter: str = ""
    runs: tuple[ProgramRun, ...] = ()

    def content(self) -> Json:
        runs = [[run.input, run.output] for run in self.runs]
        return {
            "prompt": self.prompt,
            "starter": self.starter,
            "gold": [self.entry_point, self.tests, self.checks_id, *runs],
        } | self.framing()
