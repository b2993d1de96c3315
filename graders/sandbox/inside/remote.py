"""The trusted side of the line to a solution. Whatever comes down it may be forged."""

import builtins
from collections.abc import Callable
from typing import Any

from benchproof.graders.sandbox.inside.showing import show
from benchproof.graders.sandbox.inside.wire import READY, Channel, Packer, TooLarge, Unpacker

_GARBLED = (ValueError, TypeError, LookupError, RecursionError)


class Failed(Exception):
    """The end of a grading. `reason` is that of a wrong answer, or "tests" or "sandbox"."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Raised(Exception):
    """The solution raised: the names of the class and its bases, and what the exception held."""

    def __init__(
        self, lineage: tuple[str, ...], arguments: tuple[object, ...], attributes: dict[str, object]
    ) -> None:
        self.attributes = attributes
        self.lineage = lineage
        self.arguments = arguments
        self.built_in = built_in_base(lineage)

    def __str__(self) -> str:
        return f"{self.lineage[0]}({', '.join(map(show, self.arguments[:5]))})"


def built_in_base(lineage: object) -> type[BaseException]:
    match lineage:
        case (*_, str(last)) if len(lineage) < 50 and all(map(_is_name, lineage)):
            base = getattr(builtins, last, None)
            if isinstance(base, type) and issubclass(base, BaseException):
                return base
    raise Failed("invalid", "the code sent an exception that cannot be read")


def _is_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and len(name) < 200


def not_plain(kind: str) -> Failed:
    return Failed("invalid", f"got an object of type {kind[:80]}, and only plain data counts")


def refuse_handle(_: int, kind: str) -> object:
    raise not_plain(kind)


def refuse_argument(_: Packer, value: object) -> object:
    kind = type(value).__name__
    raise Failed("tests", f"they pass a {kind} to the solution, which takes only plain data")


def await_start(cell: Channel) -> None:
    """A cell greets before it is sent any code, so no solution can pose as a broken sandbox."""
    try:
        greeting = cell.receive()
    except ConnectionError:
        greeting = "it ended at once"
    if greeting != READY:
        raise Failed("sandbox", f"a process did not start: {greeting}")


class Remote:
    def __init__(
        self,
        channel: Channel,
        max_bytes: int,
        handle: Callable[[int, str], object] = refuse_handle,
        other: Callable[[Packer, Any], object] = refuse_argument,
    ) -> None:
        self._channel = channel
        self._max_bytes = max_bytes
        self._handle = handle
        self._other = other

    def load(self, sources: list[str]) -> None:
        await_start(self._channel)
        try:
            self.ask("load", *sources)
        except Raised as raised:
            is_import = issubclass(raised.built_in, ModuleNotFoundError)
            hint = ": only the standard library is there" if is_import else ""
            raise Failed("invalid", f"loading the code raised {raised}{hint}") from None

    def require(self, name: str) -> None:
        if self.ask("defines", name) is not True:
            raise Failed("invalid", f"the code does not define `{name}`")

    def ask(self, operation: str, *arguments: object) -> Any:
        known: list[Any] = []
        return self.exchange(operation, self.pack(arguments, known), known)

    def run(self, name: str, args: tuple[object, ...]) -> Any:
        """A call whose changes to its arguments stay in the sandbox."""
        return self.exchange("run", self.pack((name, args), []), [])

    def pack(self, arguments: tuple[object, ...], known: list[Any]) -> object:
        try:
            return Packer(known, self._other).pack(arguments)
        except RecursionError:
            raise Failed("tests", "they pass an argument that is nested too deeply") from None

    def exchange(self, operation: str, arguments: object, known: list[Any]) -> Any:
        """The result. Arguments that the solution changed in place are changed here too."""
        unpacker = Unpacker(known, self._handle)
        try:
            self._channel.send([operation, arguments])
            ending, changes, packed = self._channel.receive(self._max_bytes)
            for number, parts in changes:
                unpacker.refill(known[number], parts)
            result = unpacker.unpack(packed)
        except ConnectionError:
            raise Failed("invalid", "the code ended its process without an answer") from None
        except TooLarge:
            limit = f"{self._max_bytes >> 20} MiB"
            raise Failed("invalid", f"the code sent more than {limit} as a result") from None
        except _GARBLED:
            raise Failed("invalid", "the code sent something that is not plain data") from None
        match ending, result:
            case "returned", _:
                return result
            case "raised", (tuple(lineage), tuple(details), dict(attributes)):
                raised = Raised(lineage, details, attributes)
                if raised.built_in is MemoryError:
                    raise Failed("invalid", "the code ran out of memory")
                if not issubclass(raised.built_in, Exception):
                    raise Failed("invalid", f"the code tried to exit with {raised}")
                raise raised
        raise Failed("invalid", "the result is nested too deeply, or is not plain data")
