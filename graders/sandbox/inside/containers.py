"""Containers that can change in place. A subclass's own methods are never called here."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple

# Filling a set is quadratic in the number of keys that share a hash.
_MAX_KEYS_A_HASH = 1000
_FACTORY, _MAXLEN = vars(defaultdict)["default_factory"], vars(deque)["maxlen"]
_flat = chain.from_iterable


class _Kind(NamedTuple):
    members: Callable[[Any], Iterable[object]]
    refill: Callable[[Any, list[Any]], object]


def keys(found: list[Any]) -> list[Any]:
    if len(found) > _MAX_KEYS_A_HASH and max(Counter(map(hash, found)).values()) > _MAX_KEYS_A_HASH:
        raise ValueError("too many keys share one hash")
    return found


def _pairs(parts: list[Any]) -> Iterator[tuple[Any, Any]]:
    return zip(keys(parts[::2]), parts[1::2], strict=True)


def _items(container: Any) -> Iterable[object]:
    return _flat(dict.items(container))


def _fill_dict(container: Any, parts: list[Any]) -> None:
    dict.clear(container)
    dict.update(container, _pairs(parts))


def _fill_ordered(container: Any, parts: list[Any]) -> None:
    OrderedDict.clear(container)
    for key, value in _pairs(parts):
        OrderedDict.__setitem__(container, key, value)


def _fill_default(container: Any, parts: list[Any]) -> None:
    _FACTORY.__set__(container, parts[0])
    _fill_dict(container, parts[1:])


def _attributes(namespace: object) -> Any:
    return object.__getattribute__(namespace, "__dict__")


KINDS: dict[Any, _Kind] = {
    list: _Kind(list.__iter__, list.__init__),
    dict: _Kind(_items, _fill_dict),
    set: _Kind(set.__iter__, lambda c, parts: set.__init__(c, keys(parts))),
    bytearray: _Kind(bytearray.__iter__, bytearray.__init__),
    Counter: _Kind(_items, _fill_dict),
    OrderedDict: _Kind(lambda c: _flat(OrderedDict.items(c)), _fill_ordered),
    defaultdict: _Kind(lambda c: chain([_FACTORY.__get__(c)], _items(c)), _fill_default),
    deque: _Kind(
        lambda c: chain([_MAXLEN.__get__(c)], deque.__iter__(c)),
        lambda c, parts: deque.__init__(c, parts[1:], parts[0]),
    ),
    SimpleNamespace: _Kind(
        lambda c: _items(_attributes(c)), lambda c, parts: _fill_dict(_attributes(c), parts)
    ),
}
BY_NAME = {kind.__name__: kind for kind in KINDS}


def _inherited(container: object) -> _Kind:
    return next(KINDS[base] for base in type(container).__mro__ if base in KINDS)


def members(container: object) -> list[object]:
    return list((KINDS.get(type(container)) or _inherited(container)).members(container))


def refill(container: object, parts: list[Any]) -> None:
    (KINDS.get(type(container)) or _inherited(container)).refill(container, parts)
