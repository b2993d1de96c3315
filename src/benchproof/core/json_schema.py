"""The one check of a value against a JSON Schema."""

import json
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator


def first_breach(schema: JsonObject, value: Json) -> "ValidationError | None":
    """Raises `BadInput` if the schema itself is at fault. A `$ref` is never fetched."""
    from referencing.exceptions import Unresolvable

    try:
        return next(_validator(json.dumps(schema)).iter_errors(value), None)
    except Unresolvable as fault:
        raise BadInput(
            f"the schema is not valid: it does not hold {fault.ref}, and nothing is fetched. "
            "Copy that part into its `$defs`"
        ) from None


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
    exact = extend(draft, {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]
    return exact(schema, registry=Registry())  # type: ignore[no-any-return]


def _multiple_of(
    validator: "Validator", step: float, value: Json, schema: JsonObject
) -> Iterator["ValidationError"]:
    """In decimals, as both were written: in floats, 19.99 is no multiple of 0.01."""
    from jsonschema import ValidationError

    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")
