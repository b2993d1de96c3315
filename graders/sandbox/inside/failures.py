"""The ways in which a grading fails, as the judge and the process outside both name them."""

from benchproof.graders.sandbox.inside.wire import READY, Channel, TooLarge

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


def await_start(cell: Channel) -> None:
    """A cell greets before it is sent any code, so no solution can pose as a broken sandbox."""
    try:
        greeting = cell.receive()
    except ConnectionError:
        greeting = "it ended at once"
    if greeting != READY:
        raise Failed("sandbox", f"a process did not start: {greeting}")
