"""The objects that stay in their process, and the numbers by which the other one knows them."""

import sys
import types
from contextlib import suppress
from enum import Enum
from typing import TYPE_CHECKING, Any

from benchproof.graders.sandbox.inside import containers, values
from benchproof.graders.sandbox.inside.proxy import FUNCTION, ORIGINS, SPECIAL, mirror
from benchproof.graders.sandbox.inside.wire import Packer, Unpacker

if TYPE_CHECKING:
    from benchproof.graders.sandbox.inside.link import Link


class Objects:
    def __init__(self, link: "Link") -> None:
        self._link = link
        self.lent: dict[int, Any] = {}
        self.borrowed: dict[int, Any] = {}
        # By the `id` of a stand-in: its number, and its hash when it came.
        self.numbers: dict[int, int] = {}
        self.hashes: dict[int, int] = {}

    def pack(self, packer: Packer, value: Any) -> object:
        number, kind = id(value), type(value)
        if number in self.numbers:
            return ["yours", self.numbers[number]]
        if number in self.lent:
            return ["mine", number]
        if kind is types.TracebackType:
            return None
        is_class = issubclass(kind, type)
        if is_class and values.class_named(own := values.name_of(value)) is value:
            return ["data class", own]
        if (name := self._link.name_for(value)) is not None:
            return name
        if is_class:
            return self._pack_class(value)
        if kind is types.FunctionType or kind is types.CoroutineType:
            self.lent[number] = value
            return [kind.__name__, number]
        described = self._pack_class(kind)
        if issubclass(kind, BaseException):
            return self._pack_exception(packer, value, described)
        self.lent[number] = value
        core = values.core_of(kind)
        member = value._name_ if issubclass(kind, Enum) else None
        held = packer.pack_as(core, value) if core else None
        return ["object", number, described, _hash_of(value), member, held]

    def _pack_class(self, kind: type) -> object:
        if id(kind) in self.numbers:
            return ["yours", self.numbers[id(kind)]]
        if id(kind) in self.lent:
            return ["mine", id(kind)]
        if kind is object or values.core_of(kind) is kind:
            return ["data class", values.name_of(kind)]
        if _is_built_in_exception(kind):
            return ["exception class", kind.__name__]
        bases = [self._pack_class(base) for base in kind.__bases__ if base is not type]
        self.lent[id(kind)] = kind
        is_built_in = kind.__module__ == "builtins"
        defined = [
            name
            for name, held in vars(kind).items()
            if type(name) is str and (held is not None or name == "__hash__")
            if name in SPECIAL or not is_built_in
        ]
        return ["class", id(kind), str(kind.__module__), kind.__name__, bases, defined]

    def _pack_exception(self, packer: Packer, error: BaseException, described: object) -> object:
        base = _built_in_base(type(error))
        # Unlike `args`, this has the file name of an OSError.
        args = base.__reduce__(error)[1]
        attributes = tuple(each for each in vars(error).items() if each[1] is not error)
        cause = None if error.__cause__ is error else error.__cause__
        held = packer.pack((args, attributes, cause))
        self.lent[id(error)] = error
        return ["exception", id(error), described, held]

    def unpack(self, unpacker: Unpacker, packed: Any) -> object:
        match packed:
            case ["function", int(number)]:
                return self._keep(number, object.__new__(FUNCTION))
            case ["mine", int(number)]:
                return self.borrowed[number]
            case ["yours", int(number)]:
                return self.lent[number]
            case ["data class", str(name)] if kind := values.class_named(name):
                return kind
            case ["exception class", str(name)]:
                return _exception_class(self._link.standard_class("builtins", name))
            case ["class", int(number), str(module), str(name), list(bases), list(defined)]:
                parents = tuple(map(unpacker.unpack, bases)) or (object,)
                return self._keep(number, self._class(module, name, parents, defined))
            case ["coroutine", int(number)]:
                return self._keep(number, self._link.loops().coroutine(number))
            case ["exception", int(number), kind, held]:
                kind = _exception_class(unpacker.unpack(kind))
                return self._keep(number, _exception(kind, *unpacker.unpack(held)))
            case ["object", int(number), kind, hashed, member, held]:
                proxy = self._object(unpacker, number, unpacker.unpack(kind), member, held)
                if type(hashed) is int:
                    self.hashes[id(proxy)] = hashed
                return proxy
        return self._link.named(packed)

    def _class(self, module: str, name: str, bases: tuple[type, ...], defined: list[str]) -> type:
        standard = self._link.standard_class(module, name)
        if standard and issubclass(standard, BaseException):
            return standard
        if not all(map(_may_be_extended, bases)):
            raise ValueError("not a base of a mirror")
        if "__del__" in defined and not standard:
            self._link.note_limit(f"the sandbox keeps each {name} alive, so `__del__` never runs")
        twin = standard or self._link.own_class(name)
        return mirror(module, name, bases, defined, twin, standard is not None)

    def _object(self, unpacker: Unpacker, number: int, kind: Any, member: Any, held: Any) -> Any:
        if kind is object:
            return self._keep(number, object())
        origin, core = ORIGINS[kind], values.core_of(kind)
        if core in containers.KINDS:
            return unpacker.fill(self._keep(number, core.__new__(kind)), held[1:])
        value = unpacker.unpack(held)
        if origin.twin and issubclass(origin.twin, Enum) and member in origin.twin.__members__:
            self.borrowed[number] = origin.twin[member]
            return self.borrowed[number]
        if core is None:
            return self._keep(number, object.__new__(kind))
        args = [value] if core.__module__ == "builtins" else value.__reduce__()[1]
        return self._keep(number, core.__new__(kind, *args))

    def _keep(self, number: int, stand_in: object) -> Any:
        self.borrowed[number] = stand_in
        self.numbers[id(stand_in)] = number
        return stand_in


def _hash_of(value: object) -> int | None:
    """A set is filled while its message is read, when nothing can be asked."""
    if type(value).__hash__ is not object.__hash__:
        with suppress(Exception):
            return hash(value)
    return None


def _may_be_extended(base: Any) -> bool:
    is_data = base is object or values.core_of(base) is base
    return is_data or base in ORIGINS or issubclass(base, BaseException)


def _is_built_in_exception(kind: type) -> bool:
    found = vars(sys.modules["builtins"]).get(kind.__name__)
    return found is kind and issubclass(kind, BaseException)


def _built_in_base(kind: type) -> Any:
    return next(filter(_is_built_in_exception, kind.__mro__))


def _exception_class(kind: Any) -> Any:
    if not issubclass(kind, BaseException):
        raise ValueError("not an exception")
    return kind


def _exception(kind: type, args: Any, attributes: Any, cause: Any) -> BaseException:
    base = _built_in_base(kind)
    error: BaseException = base.__new__(kind, *args)
    # A subclass may keep other arguments than its base wants.
    with suppress(TypeError):
        base.__init__(error, *args)
    if kind not in ORIGINS:
        vars(error).update(attributes)
    if cause is not None:
        error.__cause__ = cause
    return error
