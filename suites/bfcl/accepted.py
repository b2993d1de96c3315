"""BFCL's gold lists the values that each argument may take, where "" lets it be left out."""

import re
from collections.abc import Sequence

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.json_reply import difference
from benchproof.parsing.json_value import parse_json

# A tool's name, with its arguments or with the values that they may take.
Call = tuple[str, JsonObject]
# What BFCL ignores in a text, besides case and the kind of quote.
_IGNORED = re.compile(r"[ ,./_*^-]")


def nearest_calls(accepted: Sequence[Call], reply: Reply) -> list[Call]:
    """The accepted calls that differ least from the reply's, and so equal them if it is right."""
    made = made_calls(reply)[: len(accepted)]
    if not made:
        return [(tool, _arguments(choices, {})) for tool, choices in accepted]
    import lap
    import numpy

    made += [("", {})] * (len(accepted) - len(made))
    fits = [[_fit(each, call) for call in made] for each in accepted]
    columns = lap.lapjv(numpy.array([[cost for cost, _ in row] for row in fits], dtype=float))[1]
    return [row[column][1] for row, column in zip(fits, columns, strict=True)]


def made_calls(reply: Reply) -> list[Call]:
    return [(call.name, _object(call.arguments)) for call in reply.tool_calls]


def _fit(accepted: Call, made: Call) -> tuple[int, Call]:
    (tool, choices), (name, given) = accepted, made
    if name != tool:
        return 2, (tool, _arguments(choices, {}))
    nearest = _arguments(choices, given)
    return bool(difference(nearest, given)), (tool, nearest)


def _object(arguments: str) -> JsonObject:
    try:
        given = parse_json(arguments)
    except WrongAnswer:
        return {}
    return given if isinstance(given, dict) else {}


def _arguments(choices: JsonObject, given: JsonObject) -> JsonObject:
    nearest = {}
    for name, values in choices.items():
        if name in given:
            fits = [_value(value, given[name]) for value in values]
            right = [fit for fit in fits if not difference(fit, given[name])]
            if shown := right or [fit for fit in fits if fit != ""]:
                nearest[name] = shown[0]
        elif "" not in values:
            nearest[name] = _value(values[0], None)
    return nearest


def _value(accepted: Json, given: Json) -> Json:
    if isinstance(accepted, dict) and all(isinstance(each, list) for each in accepted.values()):
        return _arguments(accepted, given if isinstance(given, dict) else {})
    if isinstance(accepted, list):
        items = given if isinstance(given, list) else []
        return [
            _value(each, items[n] if n < len(items) else None) for n, each in enumerate(accepted)
        ]
    if isinstance(accepted, str) and isinstance(given, str) and _plain(accepted) == _plain(given):
        return given
    # An empty list is one way to leave a list out.
    return given if (accepted, given) == ("", []) else accepted


def _plain(text: str) -> str:
    return _IGNORED.sub("", text).lower().replace("'", '"')
