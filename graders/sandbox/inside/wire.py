"""Data as JSON, and messages of it on a socket. Reading one runs nothing of the sender's."""

import json
import socket
from collections.abc import Callable
from typing import Any

from benchproof.graders.sandbox.inside import containers, values

NOBODY = 65534
# The orders that a server takes, and the word by which it and its cells report for work.
SOLUTION, CHECKED, JUDGE, CLEAR, INQUEST = b"s", b"k", b"j", b"c", b"i"
READY, KILLED = "ready", "killed"
# Where a program finds its input and output by name, and the files that hold them.
STREAMS = {"/dev/stdin": "/tmp/.stdin", "/dev/stdout": "/tmp/.stdout"}
GARBLED = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError)
_AS_THEY_ARE = frozenset({type(None), bool, float, str})
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode


class TooLarge(Exception):
    pass


class Channel:
    """`tick` is called before each use of the socket, with whether the last timed out."""

    def __init__(self, end: socket.socket, tick: Callable[[bool], None] = lambda _: None) -> None:
        self._end = end
        self._tick = tick
        self._buffer = bytearray()

    def send(self, message: object) -> None:
        body = _encode(message).encode(errors="surrogatepass")
        left = memoryview(len(body).to_bytes(4) + body)
        while left:
            left = left[self._patiently(self._end.send, left) :]

    def receive(self, max_bytes: int = 1 << 32) -> Any:
        self._fill(4)
        size = int.from_bytes(self._buffer[:4])
        if size > max_bytes:
            raise TooLarge
        self._fill(4 + size)
        body = self._buffer[4 : 4 + size]
        del self._buffer[: 4 + size]
        return _decode(body.decode(errors="surrogatepass"))[0]

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            chunk = self._patiently(self._end.recv, 1 << 16)
            if not chunk:
                raise ConnectionResetError
            self._buffer += chunk

    def _patiently(self, use: Callable[[Any], Any], argument: object) -> Any:
        self._tick(False)
        while True:
            try:
                return use(argument)
            except TimeoutError:
                self._tick(True)


class Packer:
    """Containers that can change are numbered as they are met, so sharing and cycles survive.

    `known` holds them by number. `other` packs whatever is not exactly of a type of data.
    """

    def __init__(self, known: list[Any], other: Callable[["Packer", Any], object]) -> None:
        self._known = known
        self._numbers = {id(each): number for number, each in enumerate(known)} if known else {}
        self._other = other

    def pack(self, value: Any) -> object:
        kind: Any = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            # Python refuses long numbers in decimal.
            return value if value.bit_length() < 64 else ["int", hex(value)]
        if kind is tuple:
            return ["tuple", *map(self.pack, value)]
        if kind in containers.KINDS or values.is_value(kind):
            return self.pack_as(kind, value)
        return self._other(self, value)

    def pack_as(self, kind: Any, value: Any) -> object:
        """The data that `value` holds as an instance of `kind`, whatever its own class adds."""
        if kind in containers.KINDS:
            if id(value) in self._numbers:
                return ["known", self._numbers[id(value)]]
            self._numbers[id(value)] = len(self._known)
            self._known.append(value)
            return [kind.__name__, *map(self.pack, containers.KINDS[kind].members(value))]
        if kind in values.BARE:
            return self.pack(values.BARE[kind](value))
        name, parts = values.take_apart(kind, value)
        return ["value", name, *map(self.pack, parts)]


class Unpacker:
    """The reverse of `Packer`. `other` unpacks what the packer's `other` packed."""

    def __init__(self, known: list[Any], other: Callable[["Unpacker", Any], object]) -> None:
        self._known = known
        self._other = other

    def unpack(self, packed: Any) -> Any:
        if type(packed) is int or type(packed) in _AS_THEY_ARE:
            return packed
        match packed:
            case ["tuple", *parts]:
                return tuple(map(self.unpack, parts))
            case [str(name), *parts] if name in containers.BY_NAME:
                return self.fill(containers.BY_NAME[name](), parts)
            case ["known", int(number)]:
                return self._known[number]
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["value", str(name), *parts]:
                return values.put_together(name, list(map(self.unpack, parts)))
        return self._other(self, packed)

    def fill(self, container: Any, parts: list[Any]) -> Any:
        self._known.append(container)
        containers.refill(container, list(map(self.unpack, parts)))
        return container
