"""Plain data as JSON, and messages of it on a socket. Reading one runs nothing of the sender's."""

import json
import socket
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

NOBODY = 65534
# The orders that a server takes, and the word by which it and its cells report for work.
SOLUTION, JUDGE, CLEAR = b"s", b"j", b"c"
READY = "ready"
# Filling a set is quadratic in the number of keys that share a hash.
_MAX_KEYS_A_HASH = 1000
_AS_THEY_ARE = frozenset({type(None), bool, float, str})
_MUTABLE = {"list": list, "set": set, "dict": dict}
_PLAIN = frozenset({int, complex, bytes, tuple, frozenset, *_MUTABLE.values()})
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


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
        return json.loads(body.decode(errors="surrogatepass"))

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


def members(container: Any) -> Iterable[object]:
    return chain.from_iterable(container.items()) if isinstance(container, dict) else container


class Packer:
    """Lists, sets and dicts are numbered as they are met, so sharing and cycles survive.

    `known` holds them by number. `other` packs whatever is not exactly of a plain type.
    """

    def __init__(self, known: list[Any], other: Callable[["Packer", Any], object]) -> None:
        self._known = known
        self._numbers = {id(container): number for number, container in enumerate(known)}
        self._other = other

    def pack(self, value: Any) -> object:
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            # Python refuses long numbers in decimal.
            return value if value.bit_length() < 64 else ["int", hex(value)]
        if kind not in _PLAIN:
            return self._other(self, value)
        if kind is bytes:
            return ["bytes", value.hex()]
        if kind is complex:
            return ["complex", value.real, value.imag]
        return self.pack_as(kind, value)

    def pack_as(self, kind: type, container: Any) -> object:
        if kind.__name__ in _MUTABLE:
            if id(container) in self._numbers:
                return ["known", self._numbers[id(container)]]
            self._numbers[id(container)] = len(self._known)
            self._known.append(container)
        return [kind.__name__, *map(self.pack, members(container))]


class Unpacker:
    """The reverse of `Packer`. `handle` makes a stand-in for an object that was left behind."""

    def __init__(self, known: list[Any], handle: Callable[[int, str], object]) -> None:
        self._known = known
        self._handle = handle

    def unpack(self, packed: Any) -> Any:
        if type(packed) is int or type(packed) in _AS_THEY_ARE:
            return packed
        match packed:
            case ["list" | "set" | "dict" as kind, *parts]:
                container = _MUTABLE[kind]()
                self._known.append(container)
                self.refill(container, parts)
                return container
            case ["tuple", *parts]:
                return tuple(map(self.unpack, parts))
            case ["frozenset", *parts]:
                return frozenset(_keys(list(map(self.unpack, parts))))
            case ["known", int(number)]:
                return self._known[number]
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["bytes", str(digits)]:
                return bytes.fromhex(digits)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["handle", int(number), str(kind)]:
                return self._handle(number, kind)
        raise ValueError("not plain data")

    def refill(self, container: Any, parts: list[Any]) -> None:
        values = list(map(self.unpack, parts))
        container.clear()
        if isinstance(container, list):
            container.extend(values)
        elif isinstance(container, set):
            container.update(_keys(values))
        else:
            container.update(zip(_keys(values[::2]), values[1::2], strict=True))


def _keys(keys: list[Any]) -> list[Any]:
    if len(keys) > _MAX_KEYS_A_HASH and max(Counter(map(hash, keys)).values()) > _MAX_KEYS_A_HASH:
        raise ValueError("too many keys share one hash")
    return keys
