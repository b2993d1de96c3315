"""Checks manifests and rows against their published schemas."""

import re
from functools import cache, reduce
from importlib.resources import files
from operator import getitem

import msgspec

from benchproof.core.json_schema import describe, first_breach
from benchproof.core.json_types import Json, JsonObject

# The keywords whose verdict `_shape` keeps. Under any other, a value's shape is all of it.
_SUMMARISED = frozenset(
    ("$schema", "title", "description", "type", "properties", "additionalProperties", "required")
) | {"items", "minimum", "maximum", "pattern"}
_MOST_SHAPES = 10_000
_valid_shapes: set[object] = set()


def schema_fault(name: str, value: Json) -> str | None:
    """Where a "manifest" or a "row" first breaks its schema.

    The validator would take minutes over 100,000 rows, so it sees each shape of row only once.
    """
    schema = _schema(name)
    shape = name, _shape(value, schema, schema)
    if shape in _valid_shapes:
        return None
    if breach := first_breach(schema, value):
        return describe(breach)
    if len(_valid_shapes) < _MOST_SHAPES:
        _valid_shapes.add(shape)
    return None


@cache
def _schema(name: str) -> JsonObject:
    source = files("benchproof.records") / "schemas" / f"{name}.schema.json"
    return msgspec.json.decode(source.read_bytes(), type=dict)


def _shape(value: Json, schema: JsonObject | bool, root: JsonObject) -> object:
    """All that the schema can tell of a value: two of one shape are both valid, or neither is."""
    if isinstance(schema, bool) or not schema:
        return None
    if not schema.keys() <= _SUMMARISED:
        if len(schema) == 1 and "$ref" in schema:
            return _shape(value, reduce(getitem, schema["$ref"].split("/")[1:], root), root)
        return repr(value)
    kind = type(value)
    if kind is dict:
        named, other = schema.get("properties", {}), schema.get("additionalProperties", True)
        required = schema.get("required", ())
        return kind, frozenset(
            (
                key if key in named or key in required else None,
                _shape(v, named.get(key, other), root),
            )
            for key, v in value.items()
        )
    if kind is list:
        return kind, frozenset(_shape(item, schema.get("items", True), root) for item in value)
    if kind is int or kind is float:
        low, high = schema.get("minimum", value), schema.get("maximum", value)
        return kind, value % 1 == 0, low <= value <= high
    return kind, kind is str and "pattern" in schema and bool(re.search(schema["pattern"], value))
