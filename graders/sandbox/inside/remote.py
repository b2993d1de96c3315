"""The trusted side of the line to a solution. Whatever comes down it may be forged."""

import builtins
from typing import Any

from benchproof.graders.sandbox.inside.showing import show_exception
from benchproof.graders.sandbox.inside.wire import (
    GARBLED,
    KILLED,
    READY,
    Channel,
    Packer,
    TooLarge,
    Unpacker,
)

# A process closed its line. Whether it chose to or was killed is for the server to say.
ENDED = "ended"
# The tests raised something other than a failed assert, as tests with a bug of their own would.
STUMBLED = "stumbled"
# Too much memory, or too large a result.
OVERSIZED = "oversized"


class Failed(Exception):
    """The end of a grading. `reason` is that of a wrong answer, one above, or one of an error.

    Those are "tests" and "sandbox" for what is at fault, and "limit" for what it cannot judge.
    """

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Raised(Exception):
    """The solution raised: the names of the class and of its built-in base, and its arguments."""

    def __init__(self, name: str, base: str, arguments: tuple[object, ...]) -> None:
        super().__init__(show_exception(name, arguments))
        built_in = getattr(builtins, base, None)
        if not (isinstance(built_in, type) and issubclass(built_in, BaseException)):
            raise Failed("invalid", "the code sent an exception that cannot be read")
        self.built_in = built_in


def killed() -> Failed:
    return Failed("sandbox", "a process was killed from outside, perhaps for lack of memory")


def unreadable(fault: Exception, max_bytes: int) -> Failed:
    if isinstance(fault, ConnectionError):
        return Failed(ENDED, "the code ended its process without an answer")
    if isinstance(fault, TooLarge):
        return Failed(OVERSIZED, f"the code sent more than {max_bytes >> 20} MiB as a result")
    return Failed("invalid", "the code sent something that is not data")


def fatal(kind: type, shown: str) -> Failed | None:
    """No test may take these for the exception that it expects."""
    if issubclass(kind, MemoryError):
        return Failed(OVERSIZED, "the code ran out of memory")
    if not issubclass(kind, Exception):
        return Failed("invalid", f"the code tried to exit with {shown}")
    return None


def not_loaded(kind: type, shown: str) -> Failed:
    hint = ": only the standard library is there" if issubclass(kind, ModuleNotFoundError) else ""
    return fatal(kind, shown) or Failed("invalid", f"loading the code raised {shown}{hint}")


def not_defined(name: str) -> Failed:
    return Failed("invalid", f"the code does not define `{name}`")


def refuse_handle(_: Unpacker, packed: object) -> object:
    match packed:
        case ["handle", str(kind)]:
            raise Failed("invalid", f"got an object of type {kind[:80]}, and only data counts")
    raise ValueError("not data")


def refuse_argument(_: Packer, value: object) -> object:
    kind = type(value).__name__
    raise Failed("tests", f"a check passes a {kind} to the solution, and can pass only data")


def await_start(cell: Channel) -> None:
    """A cell greets before it is sent any code, so no solution can pose as a broken sandbox."""
    try:
        greeting = cell.receive()
    except ConnectionError:
        greeting = "it ended at once"
    if greeting != READY:
        raise Failed("sandbox", f"a process did not start: {greeting}")


class Remote:
    """For checks and programs. Only data crosses, and changes to it stay in the sandbox."""

    def __init__(self, channel: Channel, max_bytes: int) -> None:
        self._channel = channel
        self._max_bytes = max_bytes

    def ask(self, operation: str, *arguments: object) -> Any:
        try:
            packed = Packer([], refuse_argument).pack(arguments)
        except RecursionError:
            raise Failed("tests", "they pass an argument that is nested too deeply") from None
        try:
            self._channel.send([operation, packed])
            ending, packed = self._channel.receive(self._max_bytes)
            result = Unpacker([], refuse_handle).unpack(packed)
        except (ConnectionError, TooLarge, *GARBLED) as fault:
            raise unreadable(fault, self._max_bytes) from None
        match ending, result:
            case "returned", _:
                return result
            case "raised", (str(name), str(base), tuple(details)):
                raised = Raised(name, base, details)
                raise fatal(raised.built_in, str(raised)) or raised
            case "denied", str(reason):
                raise Failed("limit", reason[:300])
        raise killed() if ending == KILLED else unreadable(ValueError(), self._max_bytes)
