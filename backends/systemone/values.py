"""Reads a reply that is JSON data, or an in-process model's objects, in one way."""

import math
from collections.abc import Mapping
from enum import Enum
from numbers import Real

from benchproof.core.json_types import Json


def part(whole: object, *path: str) -> Json:
    """What lies under these keys or attributes; None if anything on the way is missing."""
    for name in path:
        whole = whole.get(name) if isinstance(whole, Mapping) else getattr(whole, name, None)
    return whole


def as_json(value: Json) -> Json:
    """Data that evidence can hold, out of arrays, tensors, their scalars and enums."""
    if isinstance(value, Enum):
        return as_json(value.value)
    if isinstance(value, Mapping):
        return {as_key(key): as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    if value is None or isinstance(value, str | int):
        return value
    return float(value) if hasattr(value, "__float__") else repr(value)


def number(value: Json) -> float | None:
    """None for anything but a finite number."""
    value = as_json(value)
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return float(value) if is_number and math.isfinite(value) else None


def as_key(key: object) -> str:
    name = as_json(key)
    return str(int(name) if isinstance(name, float) and name.is_integer() else name)
