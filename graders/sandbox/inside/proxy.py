"""What one process holds in place of the other's function, class or instance.

Each class of the other side gets a mirror here, with the same name, bases and special methods, so
that `isinstance`, `except`, `with` and the operators choose as they would in one process.
"""

from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from benchproof.graders.sandbox.inside.values import core_of

if TYPE_CHECKING:
    from benchproof.graders.sandbox.inside.link import Link


def _dunders(names: str, *prefixes: str) -> frozenset[str]:
    return frozenset(f"__{p}{name}__" for name in names.split() for p in ("", *prefixes))


ORDER = _dunders("lt le gt ge")
ARITHMETIC = _dunders(
    "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor", "r", "i"
)
_SHOWING = _dunders("str repr format dir")
SPECIAL = (ORDER | ARITHMETIC | _SHOWING) | _dunders(
    "eq hash bool call len iter next reversed contains getitem setitem delitem missing "
    "enter exit aenter aexit aiter anext await get set delete set_name fspath bytes "
    "neg pos abs invert int float complex index round trunc floor ceil"
)
_ALWAYS_HERE = _dunders("class ne copy deepcopy reduce_ex")
_NEVER_HERE = _dunders("doc dict module init")


class Origin(NamedTuple):
    """What is known of a mirrored class."""

    is_standard: bool
    # The class here that it stands for: the same standard one, or one of the same name.
    twin: type | None
    # The names that it and its bases define, apart from the class of data that it extends.
    own: frozenset[str]
    # The attributes of an instance that are read without asking the other side.
    here: frozenset[str]


class Cell:
    """A process has one line to one other."""

    link: "Link"


ORIGINS: dict[type, Origin] = {}


def is_proxy(value: object) -> bool:
    return type(value) in ORIGINS or type(value) is Mirror


def _special(name: str) -> Callable[..., Any]:
    def method(proxy: object, /, *args: object, **keywords: object) -> Any:
        return Cell.link.use(proxy, name, args, keywords)

    return method


def _differs(proxy: object, other: object) -> object:
    same = Cell.link.use(proxy, "__eq__", (other,), {})
    return same if same is NotImplemented else not same


def _bound(function: Any, instance: object, _: object = None) -> object:
    return function if instance is None else MethodType(function, instance)


_METHODS: dict[str, Any] = {name: _special(name) for name in SPECIAL}


class Mirror(type):
    """The class of mirrors. What is done to a mirror is done to the class that it shows."""

    def __new__(cls, name: str, bases: tuple[type, ...], names: dict[str, Any]) -> "Mirror":
        reason = f"the class `{name}` extends a class of the other process"
        Cell.link.note_limit(reason)
        raise TypeError(reason)

    def mro(cls) -> list[type]:
        *found, last = type.mro(cls)
        also = (each for base in found for each in vars(base).get("_also_", ()))
        return [*dict.fromkeys([*found, *also]), last]

    def __getattribute__(cls, name: str) -> Any:
        # It may replace a method of the class of data that it extends.
        if name[:2] != "__" and cls in ORIGINS and name in ORIGINS[cls].own:
            raise AttributeError(name)
        return type.__getattribute__(cls, name)

    def __getattr__(cls, name: str) -> Any:
        if cls not in ORIGINS:
            raise AttributeError(name)
        return Cell.link.use(cls, "getattr", (name,), {})

    def __instancecheck__(cls, value: object) -> bool:
        if type.__instancecheck__(cls, value):
            return True
        # A protocol, or a class with which others are registered.
        is_abstract = "_abc_impl" in ORIGINS[cls].own
        return is_abstract and bool(cls.__getattr__("__instancecheck__")(value))

    def __bool__(cls) -> bool:
        return True

    __doc__ = property(lambda cls: cls.__getattr__("__doc__"))
    __setattr__, __delattr__ = _special("setattr"), _special("delattr")
    __call__, __iter__, __len__ = map(_special, ("__call__", "__iter__", "__len__"))
    __getitem__, __contains__ = _special("__getitem__"), _special("__contains__")
    __reversed__ = _special("__reversed__")


def _get(proxy: object, name: str) -> Any:
    origin = ORIGINS[type(proxy)]
    if name in origin.here:
        return object.__getattribute__(proxy, name)
    return Cell.link.use(proxy, "getattr", (name,), {})


def _set(proxy: object, name: str, value: object) -> None:
    origin = ORIGINS[type(proxy)]
    if name in origin.here:
        object.__setattr__(proxy, name, value)
    else:
        Cell.link.use(proxy, "setattr", (name, value), {})


def _refuse_pickling(proxy: object, _: int) -> None:
    reason = f"a {type(proxy).__name__} of the other process cannot be pickled"
    Cell.link.note_limit(reason)
    raise TypeError(reason)


_EVERY_PROXY = {
    "__getattribute__": _get,
    "__setattr__": _set,
    "__delattr__": _special("delattr"),
    "__class__": property(lambda proxy: ORIGINS[type(proxy)].twin or type(proxy)),
    "__copy__": _special("copy"),
    "__deepcopy__": lambda proxy, _: Cell.link.use(proxy, "deepcopy", (), {}),
    "__reduce_ex__": _refuse_pickling,
    "__init_subclass__": classmethod(lambda _: None),
}


def mirror(
    module: str,
    name: str,
    bases: tuple[type, ...],
    defined: list[str],
    twin: type | None,
    is_standard: bool,
) -> type:
    """`defined` names what the class itself defines."""
    names = {each: _METHODS[each] for each in SPECIAL.intersection(defined)}
    if bases == (object,):
        names |= {each: _METHODS[each] for each in ("__repr__", "__dir__")}
    if "__eq__" in names:
        names["__ne__"] = _differs
    if twin is FunctionType:
        names["__get__"] = _bound
    names |= {**_EVERY_PROXY, "__module__": module}
    kind = None
    # So that `isinstance(x, Enum)` holds, and `except` catches a class of the same name.
    is_marker = is_standard and module in ("enum", "abc", "collections.abc", "numbers")
    if twin and (is_marker or issubclass(twin, Exception)) and not core_of(twin):
        # Python refuses a twin whose instances have slots of their own.
        with suppress(TypeError):
            kind = type.__new__(Mirror, name, bases, {**names, "_also_": (twin,)})
    kind = kind or type.__new__(Mirror, name, bases, names)
    own = frozenset(defined).union(*(ORIGINS[base].own for base in bases if base in ORIGINS))
    real = (base for base in kind.__mro__[:-1] if core_of(base) or issubclass(base, BaseException))
    inherited = {each for base in real if type(base) is not Mirror for each in vars(base)}
    here = (inherited - own - _NEVER_HERE) | (own & SPECIAL) | _ALWAYS_HERE
    ORIGINS[kind] = Origin(is_standard, twin, own, frozenset(here))
    return kind


# Every sample has a function, so this one is made before the cells are forked.
FUNCTION = mirror("builtins", "function", (object,), ["__call__", "__get__"], FunctionType, True)
