"""The standard library's values that cross as copies. The receiver builds each from its parts.

Only the classes listed here are ever built, and a module is imported only once its value is met.
"""

import sys
from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from operator import attrgetter
from types import MappingProxyType
from typing import Any, NamedTuple

from benchproof.graders.sandbox.inside import containers

# Reducing a fraction, or compiling a pattern, takes more than linear time.
_MAX_FRACTION_BITS, _MAX_PATTERN = 1 << 20, 1 << 16
_DAY, _CLOCK = ("year", "month", "day"), ("hour", "minute", "second", "microsecond", "tzinfo")

# What JSON carries itself, and how to get it out of an instance of a subclass.
BARE: dict[Any, Callable[[Any], object]] = {
    int: int.__index__,
    float: float.__float__,
    str: str.__str__,
    tuple: lambda value: tuple(tuple.__iter__(value)),
}


class _Value(NamedTuple):
    parts: Callable[[Any], Iterable[object]]
    # It gets the class, and then the parts.
    build: Callable[..., object] = lambda kind, *parts: kind(*parts)


def _fraction(kind: Any, numerator: int, denominator: int) -> object:
    if min(numerator.bit_length(), denominator.bit_length()) > _MAX_FRACTION_BITS:
        raise ValueError("the fraction is too long")
    return kind(numerator, denominator)


def _pattern(_: object, text: str, flags: int) -> object:
    re = import_module("re")
    if len(text) > _MAX_PATTERN:
        raise ValueError("the pattern is too long")
    try:
        return re.compile(text, flags & ~re.DEBUG)
    except re.error as fault:
        raise ValueError(fault) from None


def _zone(kind: Any, key: str) -> object:
    try:
        return kind(key)
    except OSError as fault:
        raise ValueError(fault) from None


def _with_fold(kind: Any, fold: int, *parts: object) -> object:
    return kind(*parts, fold=fold)


_TEXT = _Value(lambda value: [str(value)], lambda kind, text: kind(str.__str__(text)))
_SPAN = _Value(attrgetter("start", "stop", "step"))
_ONLY_ONE = _Value(lambda _: (), lambda kind: kind())
_VIEWS = {
    "keys": _Value(lambda view: [dict.fromkeys(view)], lambda _, held: dict.keys(held)),
    "values": _Value(lambda view: [dict(enumerate(view))], lambda _, held: dict.values(held)),
    "items": _Value(lambda view: [dict(view)], lambda _, held: dict.items(held)),
}
_VALUES = {
    "builtins.bytes": _Value(lambda v: [bytes.hex(v)], lambda _, digits: bytes.fromhex(digits)),
    "builtins.complex": _Value(attrgetter("real", "imag")),
    "builtins.frozenset": _Value(
        frozenset.__iter__, lambda kind, *parts: kind(containers.keys(list(parts)))
    ),
    "builtins.range": _SPAN,
    "builtins.slice": _SPAN,
    "builtins.ellipsis": _ONLY_ONE,
    "builtins.NotImplementedType": _ONLY_ONE,
    "builtins.mappingproxy": _Value(lambda view: [dict(view)]),
    **{f"builtins.{o}dict_{name}": view for name, view in _VIEWS.items() for o in ("", "o")},
    "array.array": _Value(lambda array: (array.typecode, array.tobytes())),
    "collections.ChainMap": _Value(attrgetter("maps")),
    "datetime.date": _Value(attrgetter(*_DAY)),
    "datetime.time": _Value(attrgetter("fold", *_CLOCK), _with_fold),
    "datetime.datetime": _Value(attrgetter("fold", *_DAY, *_CLOCK), _with_fold),
    "datetime.timedelta": _Value(attrgetter("days", "seconds", "microseconds")),
    "datetime.tzinfo": _ONLY_ONE,
    "datetime.timezone": _Value(lambda zone: zone.__getinitargs__()),
    "decimal.Decimal": _TEXT._replace(parts=lambda v: [sys.modules["decimal"].Decimal.__str__(v)]),
    "fractions.Fraction": _Value(attrgetter("numerator", "denominator"), _fraction),
    **{f"ipaddress.IPv{v}{k}": _TEXT for v in "46" for k in ("Address", "Network", "Interface")},
    **{f"pathlib.{name}Path": _TEXT for name in ("Posix", "PurePosix", "PureWindows")},
    "re.Pattern": _Value(attrgetter("pattern", "flags"), _pattern),
    "time.struct_time": _Value(lambda moment: [tuple(moment)]),
    "uuid.UUID": _TEXT,
    "zoneinfo.ZoneInfo": _Value(lambda zone: [zone.key], _zone),
}
# Classes that their module has no name for.
_UNNAMED = {
    f"builtins.{kind.__name__}": kind
    for empty in (dict[str, str](), OrderedDict[str, str]())
    for kind in (
        *map(type, (None, ..., NotImplemented, empty.keys(), empty.values(), empty.items())),
        MappingProxyType,
    )
}
_SIMPLE = {f"{k.__module__}.{k.__name__}": k for k in (bool, object, *BARE, *containers.KINDS)}
# Values whose subclasses cross with a copy of the value in them.
_EXTENDED = {"builtins.bytes", "builtins.complex", "builtins.frozenset", "decimal.Decimal"}
_EXTENDED |= {
    "fractions.Fraction",
    *(f"datetime.{n}" for n in ("date", "datetime", "timedelta", "tzinfo")),
}
_classes = {**_UNNAMED, **_SIMPLE}


def name_of(kind: type) -> str:
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}"


def class_named(name: str) -> type | None:
    """The class of data with this name, if there is one."""
    if name not in _classes and name in _VALUES:
        module, _, own = name.partition(".")
        found = getattr(import_module(module), own)
        # The tests may have put a class of their own in its place, or a mock.
        if isinstance(found, type):
            _classes[name] = next((k for k in found.__mro__ if name_of(k) == name), found)
        else:
            _classes[name] = getattr(import_module(f"_{module}"), own)
    return _classes.get(name)


@cache
def is_value(kind: Any) -> bool:
    name = name_of(kind)
    return name in _VALUES and class_named(name) is kind


def core_of(kind: type) -> Any:
    """The class of data that this one extends, if any."""
    for base in kind.__mro__[:-1]:
        if base in BARE or base in containers.KINDS:
            return base
        if name_of(base) in _EXTENDED and is_value(base):
            return base
    return None


def take_apart(kind: type, value: object) -> tuple[str, Iterable[object]]:
    name = name_of(kind)
    return name, _VALUES[name].parts(value)


def put_together(name: str, parts: list[Any]) -> object:
    return _VALUES[name].build(class_named(name), *parts)
