"""The process that holds the model's code. It can rewrite all of this, so none of it is trusted."""

import builtins
import operator
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from benchproof.graders.sandbox.inside.wire import Channel, Packer, Unpacker, members

_SCALARS: dict[type, Callable[[Any], object]] = {
    int: int.__index__,
    float: float.__float__,
    complex: complex.__complex__,
    str: str.__str__,
    bytes: bytes,
    bytearray: bytes,
}
_CONTAINERS = (list, tuple, dict, set, frozenset)


class Host:
    def __init__(self) -> None:
        self.names = vars(sys.modules.setdefault("solution", ModuleType("solution")))
        self.handles: dict[int, object] = {}
        self.operations: dict[str, Callable[..., object]] = {
            "load": self.load,
            "defines": self.names.__contains__,
            "name": self.names.__getitem__,
            "lineage": lineage,
            "run": lambda name, args: self.names[name](*args),
            "call": lambda function, args, keywords: function(*args, **keywords),
            **{f.__name__: f for f in (iter, next, len, bool, str, repr)},
            **{f.__name__: f for f in (getattr, setattr, isinstance)},
            **{n: getattr(operator, n) for n in ("getitem", "setitem", "delitem", "contains")},
        }

    def load(self, *sources: str) -> None:
        for source in sources:
            exec(compile(source, "solution.py", "exec"), self.names)

    def answer(self, operation: str, packed: object) -> object:
        """How the operation ended, the arguments that it changed in place, and its result."""
        known: list[Any] = []
        arguments = Unpacker(known, lambda number, _: self.handles[number]).unpack(packed)
        if operation == "run":
            known = []
        before = [list(members(container)) for container in known]
        try:
            ending, result = "returned", self.operations[operation](*arguments)
        except BaseException as exception:
            ending, result = "raised", _describe(exception)
        packer = Packer(known, self.pack_other)
        try:
            changes = [
                [number, list(map(packer.pack, members(known[number])))]
                for number, old in enumerate(before)
                if _differ(old, list(members(known[number])))
            ]
            return [ending, changes, packer.pack(result)]
        except RecursionError:
            return ["too deep", [], None]

    def pack_other(self, packer: Packer, value: Any) -> object:
        """A subclass of a plain type goes as that type. Anything else stays here."""
        for kind, reduce in _SCALARS.items():
            if isinstance(value, kind):
                return packer.pack(reduce(value))
        for kind in _CONTAINERS:
            if isinstance(value, kind):
                return packer.pack_as(kind, value)
        self.handles[id(value)] = value
        is_exception = isinstance(value, type) and issubclass(value, Exception)
        return ["handle", id(value), "exception class" if is_exception else type(value).__name__]


def lineage(kind: type) -> tuple[str, ...]:
    """The names of an exception class and of its bases, up to the first built-in one."""
    names = []
    for base in kind.__mro__:
        if issubclass(base, BaseException):
            names.append(base.__name__)
            if getattr(builtins, base.__name__, None) is base:
                break
    return tuple(names)


def _describe(exception: BaseException) -> object:
    """What rebuilds an exception with the same text, and with those attributes that are plain."""
    text, args = str(exception), exception.args
    args_give_text = isinstance(exception, KeyError) or text == BaseException.__str__(exception)
    return (
        lineage(type(exception)),
        args if args_give_text and _is_plain(args) else (text,),
        {name: value for name, value in vars(exception).items() if _is_plain(value)},
    )


def _is_plain(value: object) -> bool:
    others: list[object] = []
    Packer([], lambda _, other: others.append(other)).pack(value)
    return not others


def _differ(old: list[object], new: list[object]) -> bool:
    return len(old) != len(new) or any(map(operator.is_not, old, new))


def serve(channel: Channel) -> None:
    host, pid = Host(), os.getpid()
    while True:
        answer = host.answer(*channel.receive())
        # A child that the code forked comes back here too.
        if os.getpid() != pid:
            return
        channel.send(answer)
