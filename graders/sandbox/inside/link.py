"""The line between the tests and a solution. Each side can use the objects of the other.

The sides take turns: one that waits for an answer serves the other's requests meanwhile. Every
message also brings the changes to containers that both hold, and to whatever else they share.
"""

import copy
import operator
import sys
import types
from _thread import RLock, get_ident
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from benchproof.graders.sandbox.inside.containers import members, refill
from benchproof.graders.sandbox.inside.objects import Objects
from benchproof.graders.sandbox.inside.proxy import SPECIAL, Cell
from benchproof.graders.sandbox.inside.wire import GARBLED, Channel, Packer, TooLarge, Unpacker

if TYPE_CHECKING:
    from benchproof.graders.sandbox.inside.awaiting import Loops

RETURNED, RAISED = "returned", "raised"
# How many members of lasting containers are compared, over all messages, before that is given up.
_MAX_COMPARED = 10_000_000
_FRAMES_A_CROSSING, _MAX_DEPTH = 16, 500
_BOX: list[object] = [[]]
_HELD_ONCE = sys.getrefcount(_BOX[0])
_references = sys.getrefcount
_UNNAMED = {kind.__name__: kind for kind in vars(types).values() if isinstance(kind, type)}


class Unsendable(Exception):
    """A value of this side could not be packed."""


class Part(Protocol):
    """Something of a process that the other one should have too."""

    def collect(self) -> object:
        """What has changed here, or None."""

    def apply(self, change: Any) -> None: ...


def _special(value: object, name: str, args: Any, *keywords: Any) -> object:
    """Calls a special method as Python does, by its class."""
    if name == "__call__":
        return value(*args, **dict(keywords))  # type: ignore[operator]
    if name == "__getitem__":
        return value[args[0]]  # type: ignore[index]
    kind = type(value)
    method = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
    if method is None or name not in SPECIAL:
        raise TypeError(f"a {kind.__name__} does not support {name}")
    if hasattr(type(method), "__get__"):
        method = type(method).__get__(method, value, kind)
    return method(*args, **dict(keywords))


class Link:
    def __init__(self, channel: Channel, max_bytes: int = 1 << 32) -> None:
        Cell.link = self
        self.objects = Objects(self)
        self.parts: dict[str, Part] = {}
        # Why a failure of the tests might not be the solution's doing.
        self.limit: str | None = None
        self.operations: dict[str, Callable[..., object]] = {
            "special": _special,
            "getattr": getattr,
            "setattr": setattr,
            "delattr": delattr,
            "copy": copy.copy,
            "deepcopy": copy.deepcopy,
            "fields": lambda kind: tuple(f.name for f in import_module("dataclasses").fields(kind)),
            "loop": lambda name, *args: self.loops().operations[name](*args),
        }
        # The last request as it was packed, and the containers that it could refer to.
        self._request: tuple[object, list[Any]] = (None, [])
        self.turn = RLock()
        self._channel = channel
        self._max_bytes = max_bytes
        self._known: list[Any] = []
        self._seen: list[list[object]] = []
        self._compared = self._depth = 0
        # The thread that is packing or unpacking a message.
        self._coder: int | None = None
        self._loops: Loops | None = None

    def broken(self, fault: Exception) -> NoReturn:
        raise NotImplementedError

    def own_class(self, name: str) -> type | None:
        """The class of this name that the code on this side defines."""
        raise NotImplementedError

    def standard_class(self, module: str, name: str) -> type | None:
        if module.partition(".")[0] not in sys.stdlib_module_names or module not in sys.modules:
            return None
        found = vars(sys.modules[module]).get(name)
        if found is None and module == "builtins":
            found = _UNNAMED.get(name)
        return found if isinstance(found, type) else None

    def name_for(self, value: object) -> object:
        """What to send for a value that the other side can look up for itself."""
        return None

    def named(self, packed: object) -> object:
        raise ValueError("not data")

    def note_limit(self, reason: str) -> None:
        self.limit = self.limit or reason

    def loops(self) -> "Loops":
        if self._loops is None:
            from benchproof.graders.sandbox.inside.awaiting import Loops

            self._loops = Loops(self)
        return self._loops

    def use(self, proxy: object, name: str, args: tuple[Any, ...], keywords: Any) -> Any:
        """Does to the other side's object what was done to its stand-in."""
        if self._coder is not None and self._coder == get_ident():
            return self._use_meanwhile(proxy, name, args)
        if name == "__await__":
            return self.loops().wait(proxy).__await__()
        return self.forward(proxy, name, args, keywords)

    def _use_meanwhile(self, proxy: object, name: str, args: tuple[Any, ...]) -> object:
        if name == "__hash__":
            return self.objects.hashes.get(id(proxy), id(proxy))
        if name == "__eq__":
            return proxy is args[0]
        raise TypeError("nothing can be asked in the middle of a message")

    def forward(self, proxy: object, name: str, args: tuple[Any, ...], keywords: Any) -> Any:
        if name in SPECIAL:
            return self.ask("special", proxy, name, args, *keywords.items())
        if args == ("__dataclass_fields__",):
            return self._fields(proxy)
        return self.ask(name, proxy, *args)

    def _fields(self, proxy: object) -> object:
        """`dataclasses` knows its fields by marks of its own process."""
        try:
            found = self.ask("fields", proxy)
        except Exception:
            raise AttributeError("__dataclass_fields__") from None
        return import_module("dataclasses").make_dataclass("_", found).__dataclass_fields__

    def outcome(self, awaitable: object, task: int) -> Any:
        return self.ask("loop", "result", task)

    def ask(self, operation: str, *args: object) -> Any:
        if not self.turn.acquire(blocking=False):
            self.note_limit("calls from several threads had to take turns")
            self.turn.acquire()
        try:
            message: list[Any] = [operation, args]
            while True:
                self.send(message)
                message = self.receive()
                if message[0] == RETURNED:
                    return message[1]
                if message[0] == RAISED:
                    raise message[1]
                message = self._answer_within(message)
        finally:
            self.turn.release()

    def _answer_within(self, request: list[Any]) -> list[Any]:
        """The frames of a crossing must not use up the depth to which code may recurse."""
        self._depth += 1
        allowance = _FRAMES_A_CROSSING if self._depth < _MAX_DEPTH else 0
        sys.setrecursionlimit(sys.getrecursionlimit() + allowance)
        try:
            return self.answer(*request)
        finally:
            self._depth -= 1
            sys.setrecursionlimit(sys.getrecursionlimit() - allowance)

    def answer(self, operation: str, args: Any) -> list[Any]:
        try:
            return [RETURNED, self.operations[operation](*args)]
        except BaseException as exception:
            return [RAISED, exception]

    def send(self, message: list[Any]) -> None:
        """It empties `message`, to see which containers nothing else holds."""
        try:
            shared = self._collect() if self.parts else ()
            self._coder = get_ident()
            known, before = self._known, len(self._known)
            packer = Packer(known, self.objects.pack)
            packed = [message[0], packer.pack(message.pop()), packer.pack(shared) if shared else 0]
            changes = self._changes(packer) if before else []
            self._seen = []
            if is_request := packed[0] not in (RETURNED, RAISED):
                self._request = (None, [])
            kept = self._keep(before) if known else []
            if is_request:
                self._request = (packed[1], known[:before])
            self._known = list(map(known.__getitem__, kept))
            self._channel.send([*packed, changes, kept, self.limit])
        except (ConnectionError, *GARBLED) as fault:
            self.broken(fault if isinstance(fault, ConnectionError) else Unsendable(fault))
        finally:
            self._coder = None

    def _collect(self) -> tuple[object, ...]:
        changes = ((name, part.collect()) for name, part in self.parts.items())
        return tuple(each for each in changes if each[1] is not None)

    def _changes(self, packer: Packer) -> list[object]:
        changes: list[object] = []
        for number, old in enumerate(self._seen):
            new = members(self._known[number])
            if len(old) != len(new) or any(map(operator.is_not, old, new)):
                changes.append([number, list(map(packer.pack, new))])
        return changes

    def _keep(self, before: int) -> list[int]:
        """A container comes before its members, so dropping it lets go of those in time."""
        known, kept = self._known, []
        for number in range(len(known)):
            if _references(known[number]) > _HELD_ONCE:
                kept.append(number)
            else:
                known[number] = None
        if not before:
            return kept
        lasting = [number for number in kept if number < before]
        self._compared += sum(20 + _size(known[number]) for number in lasting)
        if lasting and self._compared > _MAX_COMPARED:
            self.note_limit("the tests and the code hold too much data in common to keep it alike")
            return kept[len(lasting) :]
        return kept

    def receive(self) -> list[Any]:
        try:
            message = self._channel.receive(self._max_bytes)
            if isinstance(message, str):
                self.broken(Unsendable(message[:300]))
            verb, payload, shared, changes, kept, limit = message
            self._coder = get_ident()
            unpacker = Unpacker(self._known, self.objects.unpack)
            payload, shared = unpacker.unpack(payload), shared and unpacker.unpack(shared)
            for number, parts in changes:
                refill(self._known[number], list(map(unpacker.unpack, parts)))
            self._known = list(map(self._known.__getitem__, kept))
            self._seen = list(map(members, self._known))
            self._coder = None
            if limit:
                self.note_limit(str(limit)[:300])
            if verb == RAISED and not issubclass(type(payload), BaseException):
                raise ValueError("not an exception")
            for name, change in shared or ():
                self.parts[name].apply(change)
        except (ConnectionError, TooLarge, *GARBLED) as fault:
            self._coder = None
            self.broken(fault)
        return [verb, payload]


def _size(container: Any) -> int:
    return len(members(container)) if type(container) not in (list, dict, set) else len(container)
