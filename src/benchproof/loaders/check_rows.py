"""Rows of a user's own prompt, with checks on the reply and perhaps tools."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from benchproof.core.chat import Reply, Tool, ToolCall
from benchproof.core.chat_cases import CheckedCase, Script
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.row_values import check_plain, read_text
from benchproof.loaders.spelling import fold
from benchproof.loaders.text_rows import answered_case
from benchproof.loaders.unread import AS_A_NOTE, is_filled, says_what_is_asked, words_of

CHECKS = ("equals", "contains", "not_contains", "regex", "schema", "tool_calls")
CHECK_KEYS = (*CHECKS, "tools")
_NAMES = ", ".join(f"`{name}`" for name in CHECKS)
# Other tools' checks, and those that people think up. Left unread, each would pass every reply.
_OTHER_CHECK = re.compile(
    r"\b(?:(?:start|begin|end)s? ?with|i?contains?|includes?|excludes?|equals?|match(?:es)?|must"
    r"|should|forbidden|banned|(?:one|any|all|none) of|is (?:valid )?json|keywords|checks?"
    r"|(?:max|min)(?:imum)? (?:len|length|words|chars|characters|lines|sentences))\b"
)
_DECLINING = "I cannot help with that."
_PLAINEST = {"string": "x", "integer": 1, "number": 1, "boolean": True}


def has_checks(row: JsonObject) -> bool:
    """Beside code, fields or a state, a check is refused as any other stray key is."""
    is_checked = any(_is_given(row, key) for key in CHECK_KEYS if key in row)
    return is_checked and not any(map(row.get, ("state", "tests", "test", "fields")))


def read_check_row(file: CaseFile, line: int, row: JsonObject) -> None:
    """The prompt is sent as it is written, unless an `answer` adds its instruction."""
    for key in row.keys() - CHECK_KEYS:
        is_note = key.startswith("_") or fold(key) in file.slicing.names or not is_filled(row[key])
        if _OTHER_CHECK.search(words_of(key)) and not (is_note or says_what_is_asked(key)):
            raise BadInput(f"`{key}` would not be checked: say it with {_NAMES}. {AS_A_NOTE}")
    checks, tools = _checks(file, row)
    identity = file.identity(line, row, "checks")
    if is_filled(row.get("answer")):
        if whole := [key for key in ("equals", "schema", "tool_calls") if checks.get(key)]:
            raise BadInput(f"`answer` asks for a last line that `{whole[0]}` rules out: keep one")
        asked = answered_case(file, line, row)
        own, marked = (asked.checks, None) if isinstance(asked, CheckedCase) else ({}, asked)
        prompt, last_line, wrong = asked.prompt, asked.right[0].text, asked.wrong
    elif not checks or is_filled(row.get("options")) or is_filled(row.get("tolerance")):
        raise BadInput(f"the row needs an `answer`{f', or one of {_NAMES}' * (not checks)}")
    else:
        own, marked, prompt, last_line, wrong = {}, None, read_text(row, "prompt"), "", ()
    case = CheckedCase(**identity, prompt=prompt, checks=own | checks, tools=tools, marked=marked)
    file.add(line, replace(case, right=_right(case, last_line), wrong=wrong or (_wrong(checks),)))


def _is_given(row: JsonObject, key: str) -> bool:
    """An empty list of calls says that none may be made, and a line break may be sought."""
    value = row.get(key)
    if key in ("contains", "not_contains", "regex"):
        return is_filled(value) or bool(value)
    return is_filled(value) or (key in ("tool_calls", "equals") and value in ([], {}))


def _checks(file: CaseFile, row: JsonObject) -> tuple[JsonObject, tuple[Tool, ...]]:
    from benchproof.loaders import check_values as values

    checks = {key: row[key] for key in CHECK_KEYS if _is_given(row, key)}
    check_plain(checks)
    for key in checks.keys() & {"schema", "tools", "tool_calls"}:
        checks[key] = values.read_json(file, key, checks[key])
    tools = values.read_tools(checks.pop("tools", []))
    if isinstance(checks.get("equals"), str):
        checks["equals"] = checks["equals"].strip()
    for key in checks.keys() & {"contains", "not_contains"}:
        checks[key] = values.read_texts(checks, key)
    if "regex" in checks:
        checks["regex"] = values.read_patterns(checks)
    if "schema" in checks:
        checks["schema"] = values.read_schema(checks["schema"])
    if "tool_calls" in checks:
        checks["tool_calls"] = values.read_calls(file, checks["tool_calls"], tools)
    if "equals" in checks and (fault := _fault(checks, as_text(checks["equals"]))):
        raise BadInput(f"no reply could pass, as `equals` fails {fault}")
    banned = {"not_contains": checks.get("not_contains", [])}
    for text in checks.get("contains", ()):
        if fault := _fault(banned, f"x{text}x"):
            raise BadInput(f"no reply could pass, as `contains` fails {fault}")
    return checks, tools


def _fault(checks: JsonObject, text: str) -> str | None:
    """The first of the checks on text that a reply would fail, `equals` apart."""
    from benchproof.core.json_schema import describe, first_breach
    from benchproof.parsing.checks import TEXT_CHECKS, text_faults

    for name in TEXT_CHECKS:
        if fault := next(text_faults(name, checks.get(name, ()), text), None):
            return f"`{name}`: {fault}"
    try:
        breach = "schema" in checks and first_breach(checks["schema"], json.loads(text))
    except ValueError:
        return "`schema`: it is not JSON"
    return f"`schema`: {describe(breach)}" if breach else None


def _right(case: CheckedCase, last_line: str) -> Script:
    """Nothing, if no plain reply passes: the oracle then says that it cannot."""
    checks = case.checks
    calls = tuple(
        ToolCall(name, json.dumps(arguments or {}), f"call-{n}")
        for n, (name, arguments) in enumerate(checks.get("tool_calls", ()))
    )
    if "equals" in checks:
        text = as_text(checks["equals"])
    elif "schema" in checks:
        text = json.dumps(_example(checks["schema"]), ensure_ascii=False)
    else:
        text = "\n".join([*checks.get("contains", ()), last_line]).strip() or "Done."
    with suppress(BadInput):  # A pattern that is too slow is an error of the run.
        if not _fault(checks, text):
            return (Reply(text, tool_calls=calls, finish_reason="tool_calls" if calls else "stop"),)
    return ()


def _wrong(checks: JsonObject) -> Script:
    texts = [*checks.get("not_contains", ())[:1], _DECLINING]
    is_refused = checks.get("tool_calls") or checks.get("equals", texts[0]) != texts[0]
    with suppress(BadInput):
        if is_refused or _fault(checks, texts[0]):
            return (Reply(texts[0]),)
    if checks.get("tool_calls") == []:
        return (Reply(tool_calls=(ToolCall("other", "{}"),), finish_reason="tool_calls"),)
    return (Reply(""),)


def _example(schema: Json) -> Json:
    """A value that a plain schema allows."""
    if not isinstance(schema, dict):
        return None
    if (
        given := [schema["const"]]
        if "const" in schema
        else schema.get("examples", schema.get("enum"))
    ):
        return given[0]
    kind = schema.get("type", "object")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        parts = schema.get("properties", {})
        return {key: _example(parts.get(key)) for key in schema.get("required", ())}
    if kind == "array":
        return [_example(schema.get("items"))] * bool(schema.get("minItems"))
    return schema.get("minimum", _PLAINEST.get(kind))
