"""What graders of a JSON answer share: the value to score, and whether its form was right."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_schema import first_breach
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.reply import answer_text, grading
from benchproof.parsing.json_value import parse_json, read_json

TEXT = {"type": ["string", "null"]}
_FENCED = re.compile(r"```(?:json)?\s*\n(.*)\n\s*```", re.DOTALL | re.IGNORECASE)


def object_schema(properties: JsonObject) -> JsonObject:
    """Of an object with all these keys and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@contextmanager
def grading_object(
    grader: str, reply: Reply | str, schema: JsonObject, gold: Json, **facts: Json
) -> Iterator[JsonObject]:
    """As `grading`, and the grade also keeps `gold` and `format_valid`.

    Give the `facts` that hold for a reply that cannot be read, then call `read_object` inside.
    """
    __tracebackhide__ = True
    expected, is_valid = json.dumps(gold, ensure_ascii=False), is_well_formed(reply, schema)
    with grading(grader, expected, gold=gold, format_valid=is_valid, **facts) as known:
        yield known


def read_object(reply: Reply | str, facts: JsonObject) -> JsonObject:
    """The reply's JSON object, also from within prose. Raises `WrongAnswer` if it has none."""
    __tracebackhide__ = True
    value = read_json(answer_text(reply))
    facts["answer"] = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict):
        raise WrongAnswer("invalid", "the reply is not a JSON object")
    return value


def required(given: JsonObject, name: str) -> Json:
    __tracebackhide__ = True
    if name not in given:
        raise WrongAnswer("invalid", f'the object has no "{name}"')
    return given[name]


def is_well_formed(reply: Reply | str, schema: JsonObject) -> bool:
    """Whether a program could use the reply as it is."""
    try:
        return first_breach(schema, whole_json(reply)) is None
    except (WrongAnswer, ValueError, RecursionError):
        return False


def whole_json(reply: Reply | str) -> Json:
    """Raises `WrongAnswer` unless the reply is valid JSON alone, or in one code fence."""
    __tracebackhide__ = True
    text = answer_text(reply).strip()
    fenced = _FENCED.fullmatch(text)
    return parse_json(fenced[1] if fenced else text)
