"""BFCL's rows as cases, with the tools written as its own harness sends them to a server."""

import json
from dataclasses import dataclass

import msgspec

from benchproof.core.chat import ChatRequest, Message, Reply, Tool, ToolCall
from benchproof.core.chat_cases import ChatCase
from benchproof.core.downloads import DataFile
from benchproof.core.json_types import Json, JsonObject
from benchproof.records import Remark
from benchproof.suite import Loaded
from benchproof.suites.bfcl.accepted import Call, made_calls, nearest_calls
from benchproof.suites.bfcl.suite import ANSWERS, NAME, QUESTIONS

_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
_DECLINING = Reply("None of the tools can do that.")


@dataclass(frozen=True, kw_only=True, slots=True)
class CallCase(ChatCase):
    tools: tuple[Tool, ...]
    # None where any call will do.
    accepted: tuple[Call, ...] | None

    def first_request(self) -> ChatRequest:
        return ChatRequest(self.messages, self.tools)

    def content(self) -> Json:
        return {"request": self.first_request().record(), "gold": self.accepted}

    def expected(self, reply: Reply) -> list[Call]:
        if self.accepted is None:
            return made_calls(reply) or made_calls(self.right[0])
        return nearest_calls(self.accepted, reply)


def load() -> Loaded:
    cases, faulty = [], []
    for category, file in QUESTIONS.items():
        answers = _rows(ANSWERS[category]) if category in ANSWERS else []
        gold = {row["id"]: row["ground_truth"] for row in answers}
        for row in _rows(file):
            tools = {tool.name: tool for tool in map(_tool, row["function"])}
            calls = [call for each in gold[row["id"]] for call in each.items()] if gold else []
            accepted = [_accepted(tools[_name(name)], choices) for name, choices in calls]
            if all(values for _, choices in accepted for values in choices.values()):
                cases.append(_case(row, category, tuple(tools.values()), accepted))
            else:
                faulty.append(row["id"])
    note = Remark(f"{len(faulty)} rows that no reply can pass are left out")
    return Loaded(cases, [note], facts={"left_out": faulty})


def _rows(file: DataFile) -> list[JsonObject]:
    return msgspec.json.Decoder().decode_lines(file.checked_path(NAME).read_bytes())


def _case(
    row: JsonObject, category: str, tools: tuple[Tool, ...], accepted: list[Call]
) -> CallCase:
    *earlier, asked = (Message(**message) for message in row["question"][0])
    is_live, takes_any = category.startswith("live"), category == "live_relevance"
    any_call = _calling([(tools[0].name if tools else "search", {})])
    if accepted:
        part, right = "live" if is_live else "non-live", _calling(nearest_calls(accepted, Reply()))
    else:
        part, right = category.removeprefix("live_"), any_call if takes_any else _DECLINING
    return CallCase(
        id=row["id"],
        suite=NAME,
        # A live row's id holds the number of its set of tools, which other rows share.
        group=f"{category}-{row['id'].split('-')[1]}" if is_live else None,
        slices={"task": category, "part": part},
        earlier=tuple(earlier),
        prompt=asked.content,
        tools=tools,
        accepted=None if takes_any else tuple(accepted),
        right=(right,),
        wrong=((_DECLINING if right.tool_calls else any_call,),),
    )


def _calling(calls: list[Call]) -> Reply:
    made = tuple(ToolCall(name, json.dumps(arguments)) for name, arguments in calls)
    return Reply(tool_calls=made, finish_reason="tool_calls")


def _accepted(tool: Tool, choices: JsonObject) -> Call:
    """The gold, held to the tool's own schema. An argument with no value left cannot be met."""
    declared, required = tool.parameters["properties"], tool.parameters.get("required", [])
    kept = {}
    for name in dict.fromkeys([*choices, *required]):
        values = choices.get(name, [])
        if name in declared:
            kept[name] = [each for each in values if each != "" or name not in required]
        elif "" not in values:
            kept[name] = []
    return tool.name, kept


def _name(name: str) -> str:
    """Servers refuse a dot in a tool's name."""
    return name.replace(".", "_")


def _tool(function: JsonObject) -> Tool:
    about = function["description"] + " Note that the provided function is in Python 3 syntax."
    return Tool(_name(function["name"]), about, _schema(function["parameters"]))


def _schema(given: JsonObject, *, is_argument: bool = False) -> JsonObject:
    schema = given | {"type": _TYPES.get(given["type"], given["type"])}
    if is_argument and given["type"] == "float":
        about = given.get("description", "") + " This is a float type value."
        schema |= {"format": "float", "description": about}
    if "properties" in given:
        each = given["properties"].items()
        schema["properties"] = {name: _schema(part, is_argument=True) for name, part in each}
    if "items" in given:
        schema["items"] = _schema(given["items"])
    return schema
