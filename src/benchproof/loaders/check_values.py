"""What a row's checks and tools hold. A check that could not fail, or not pass, is refused."""

import json
import re

from benchproof.core.chat import Tool
from benchproof.core.errors import BadInput, WrongAnswer, suggestion
from benchproof.core.json_schema import describe, first_breach, keys_used, keywords
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.patterns import compiled
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.row_values import check_plain
from benchproof.loaders.unread import is_filled
from benchproof.parsing.json_value import parse_json
from benchproof.parsing.words import normalised

# These check nothing by themselves, and nobody takes them for a check. Pydantic writes the last.
_ANNOTATIONS = (
    *("title", "description", "default", "examples", "example", "definitions", "then", "else"),
    *("minContains", "maxContains", "deprecated", "readOnly", "writeOnly", "discriminator"),
    *("contentEncoding", "contentMediaType", "contentSchema"),
)


def read_texts(row: JsonObject, key: str) -> list[str]:
    texts = row[key] if isinstance(row[key], list) else [row[key]]
    for text in texts:
        if type(text) not in (str, int) or not normalised(str(text)):
            raise BadInput(
                f"`{key}` takes a text or a list of texts, none blank, not {text!r:.80}"
                + r". A `regex` finds space as \s or \n" * isinstance(text, str)
            )
    return list(map(str, texts))


def read_patterns(row: JsonObject) -> list[str]:
    patterns = read_texts(row, "regex")
    for pattern in patterns:
        if "\b" in pattern:
            raise BadInput(r"`regex` holds a backspace: in JSON, write a word's edge as \\b")
        if re.fullmatch(r"/.+/[gimsu]{0,3}", pattern):
            raise BadInput(
                f"`regex` is {pattern!r:.80}: leave off the slashes and write a flag as in (?i). "
                r"If the slashes are meant, begin with \/"
            )
        compiled(pattern)
    return patterns


def read_json(file: CaseFile, key: str, value: Json) -> Json:
    """As it is, or from a text: that of a cell, or of the .json file that the cell names."""
    if not isinstance(value, str):
        return value
    is_file = value.strip().lower().endswith(".json")
    try:
        value = parse_json(str(file.documents.read(value.strip()).text) if is_file else value)
    except WrongAnswer as why:
        raise BadInput(f"`{key}` is {value!r:.60}, and {why}") from None
    check_plain(value)
    return value


def read_schema(schema: Json) -> JsonObject:
    if not isinstance(schema, dict):
        raise BadInput(f"`schema` must be a JSON Schema, as an object, not {schema!r:.80}")
    first_breach(schema, None)
    for key in sorted(keys_used(schema) - {*keywords(), *_ANNOTATIONS}):
        if key == "nullable":
            raise BadInput('JSON Schema would ignore `nullable`: add "null" to the list in `type`')
        if not key.startswith(("$", "x-", "_")):
            raise BadInput(
                f"`schema` has `{key}`, which JSON Schema would ignore. "
                f"{suggestion(key, keywords())}An object's keys belong under `properties`"
            )
    source = json.dumps({key: part for key, part in schema.items() if key != "$schema"})
    # With either, the library would match patterns by itself, with no time limit.
    for pattern, beside in (("pattern", "$schema"), ("patternProperties", "unevaluatedProperties")):
        if f'"{pattern}' in source and f'"{beside}"' in source:
            raise BadInput(
                f"`schema` has `{pattern}` beside `{beside}`, so it may hang: leave one out"
            )
    return schema


def read_tools(given: Json) -> tuple[Tool, ...]:
    tools = []
    for tool in _functions("tools", given, ("name", "description", "parameters", "input_schema")):
        parameters = tool.get("parameters") or tool.get("input_schema") or {"type": "object"}
        if not isinstance(parameters, dict):
            raise BadInput(f"the `parameters` of {tool['name']} must be a JSON Schema")
        first_breach(parameters, None)
        tools.append(Tool(tool["name"], str(tool.get("description") or ""), parameters))
    if len({tool.name for tool in tools}) < len(tools):
        raise BadInput("two of `tools` have one name: rename one")
    return tuple(tools)


def read_calls(file: CaseFile, given: Json, tools: tuple[Tool, ...]) -> list[list[Json]]:
    """Each is a name and its arguments, which are None where any will do."""
    offered, calls = {tool.name: tool for tool in tools}, []
    if not tools:
        raise BadInput("`tool_calls` needs `tools`, or the model has nothing to call")
    for call in _functions("tool_calls", given, ("name", "arguments", "id")):
        name, arguments = call["name"], read_json(file, "arguments", call.get("arguments"))
        if name not in offered:
            raise BadInput(f"`tool_calls` has {name}, but `tools` has only {', '.join(offered)}")
        if not isinstance(arguments, dict | None):
            raise BadInput(f"the `arguments` of {name} must be an object, not {arguments!r:.80}")
        if arguments is not None and (fault := first_breach(offered[name].parameters, arguments)):
            raise BadInput(f"the `arguments` of {name} break its `parameters`: {describe(fault)}")
        calls.append([name, arguments])
    return calls


def _functions(key: str, given: Json, keys: tuple[str, ...]) -> list[JsonObject]:
    """Each as an object with a name, whether or not it came in OpenAI's wrapper."""
    found = []
    for each in given if isinstance(given, list) else [given]:
        each = {"name": each} if isinstance(each, str) and key == "tool_calls" else each
        if isinstance(each, dict) and isinstance(inner := each.get("function"), dict):
            each = each | {"function": None} | inner
        if not isinstance(each, dict) or not isinstance(each.get("name"), str):
            raise BadInput(f"each of `{key}` is an object with a `name`, not {each!r:.80}")
        for other, value in each.items():
            is_wrapper = (other, value) == ("type", "function")
            if other not in keys and is_filled(value) and value is not False and not is_wrapper:
                raise BadInput(f"each of `{key}` takes {', '.join(keys[:3])}, not `{other}`")
        found.append(each)
    return found
