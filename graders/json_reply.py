"""Grades the JSON that a reply gives."""

import json
import reprlib
from collections.abc import Mapping

from benchproof.core.chat import Reply
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.core.json_schema import first_breach
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.reply import answer_text, clip, grading
from benchproof.parsing.json_value import read_json


def assert_json(reply: Reply | str, schema: JsonObject | None = None, expected: Json = ...) -> Json:
    """The reply must hold JSON that follows `schema` and equals `expected`, where they are given.

    It returns the value. Types count: `true` is not `1`, nor `"1"`; `1.0` is. `expected=None`
    expects `null`.
    """
    __tracebackhide__ = True
    breach(schema, None)  # A broken schema is an error whatever the reply.
    wanted = "JSON" if schema is None else "JSON that follows the schema"
    if expected is not ...:
        expected = as_json(expected)
        wanted = shown(expected)
        if fault := breach(schema, expected):
            raise BadInput(f"`expected` breaks the schema, so no reply could pass: {fault}")
    with grading("json", wanted) as facts:
        value = read_json(answer_text(reply))
        facts["answer"] = shown(value)
        if fault := breach(schema, value):
            raise WrongAnswer("invalid", fault)
        if expected is not ... and (fault := difference(expected, value)):
            raise WrongAnswer("mismatch", fault)
    return value


def difference(expected: Json, found: Json, path: str = "$") -> str | None:
    """The first place where two JSON values differ, in words."""
    if isinstance(expected, Mapping) and isinstance(found, dict):
        for key in [*expected, *found]:
            if key not in expected or key not in found:
                return f"{path}.{key} is {'missing' if key in expected else 'not expected'}"
        parts = ((expected[key], found[key], f"{path}.{key}") for key in expected)
    elif isinstance(expected, list) and isinstance(found, list):
        if len(expected) != len(found):
            return f"{path} has {len(found)} items, not {len(expected)}"
        parts = ((item, found[n], f"{path}[{n}]") for n, item in enumerate(expected))
    elif expected == found and isinstance(expected, bool) == isinstance(found, bool):
        return None
    else:
        return f"{path} is {shown(found)}, not {shown(expected)}"
    return next(filter(None, (difference(*part) for part in parts)), None)


def as_json(expected: object) -> Json:
    """An answer key as a reply could give it, with lists for tuples."""
    try:
        return json.loads(json.dumps(expected, allow_nan=False))
    except (TypeError, ValueError) as fault:
        raise BadInput(f"{reprlib.repr(expected)} must be plain JSON data: {fault}") from None


def shown(value: Json) -> str:
    return clip(json.dumps(value, ensure_ascii=False))


def breach(schema: JsonObject | None, value: Json) -> str | None:
    fault = None if schema is None else first_breach(schema, value)
    return None if fault is None else f"at {fault.json_path}, {clip(fault.message)}"
