"""The one check of a value against a JSON Schema."""

import json
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.patterns import search

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator


def first_breach(schema: JsonObject, value: Json) -> "ValidationError | None":
    """Raises `BadInput` if the schema itself is at fault, or too slow. It fetches no `$ref`."""
    from referencing.exceptions import Unresolvable

    try:
        return next(_validator(json.dumps(schema)).iter_errors(value), None)
    except RecursionError:
        raise BadInput("the schema refers to itself without end, or too deeply") from None
    except Unresolvable as fault:
        raise BadInput(
            f"the schema is not valid: it does not hold {fault.ref}, and nothing is fetched. "
            "Copy that part into its `$defs`"
        ) from None


def keywords() -> list[str]:
    """Those that check something, in any draft that is still in use."""
    from jsonschema import Draft7Validator, Draft202012Validator

    return [*Draft202012Validator.VALIDATORS, *Draft7Validator.VALIDATORS]


def keys_used(schema: JsonObject) -> set[str]:
    """Those that stand where a keyword would, at any depth of a valid schema."""
    from referencing.jsonschema import DRAFT202012, specification_with

    draft = specification_with(schema.get("$schema", ""), default=DRAFT202012)
    keys, waiting = set[str](), [schema]
    while waiting:
        if isinstance(part := waiting.pop(), dict):
            keys |= part.keys()
            waiting += draft.subresources_of(part)
    return keys


def describe(breach: "ValidationError") -> str:
    return f"at /{'/'.join(map(str, breach.absolute_path))}, {breach.message:.200}"


@lru_cache(maxsize=256)
def _validator(source: str) -> "Validator":
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import extend, validator_for
    from referencing import Registry

    schema = json.loads(source)
    draft = validator_for(schema, default=Draft202012Validator)
    try:
        draft.check_schema(schema)
    except SchemaError as fault:
        raise BadInput(f"the schema is not valid at {fault.json_path}: {fault.message}") from None
    if isinstance(schema, dict):
        # Or a `$ref` back to the root would bring back the draft's own `multipleOf`.
        schema.pop("$schema", None)
    own = {
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": partial(_others, draft.VALIDATORS["additionalProperties"]),
    }
    exact = extend(draft, own)  # type: ignore[no-untyped-call]
    return exact(schema, registry=Registry())  # type: ignore[no-any-return]


def _multiple_of(
    validator: "Validator", step: float, value: Json, schema: JsonObject
) -> Iterator["ValidationError"]:
    """In decimals, as both were written: in floats, 19.99 is no multiple of 0.01."""
    from jsonschema import ValidationError

    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


# The library's own three match with no time limit.
def _pattern(
    validator: "Validator", pattern: str, value: Json, schema: JsonObject
) -> Iterator["ValidationError"]:
    from jsonschema import ValidationError

    if isinstance(value, str) and search(pattern, value) is None:
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(
    validator: Any, schemas: JsonObject, value: Json, schema: JsonObject
) -> Iterator["ValidationError"]:
    for pattern, each in schemas.items():
        for key in _keys_like(pattern, value):
            yield from validator.descend(value[key], each, path=key, schema_path=pattern)


def _others(
    check: Any, validator: "Validator", allowed: Json, value: Json, schema: JsonObject
) -> Iterator["ValidationError"]:
    named = dict(schema.get("properties", {}))
    for pattern in schema.get("patternProperties", ()):
        named |= dict.fromkeys(_keys_like(pattern, value))
    yield from check(validator, allowed, value, {"properties": named})


def _keys_like(pattern: str, value: Json) -> list[str]:
    keys = value if isinstance(value, dict) else ()
    return [key for key in keys if search(pattern, key) is not None]
