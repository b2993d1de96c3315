"""Shorthand for writing tools, scripts and cases."""

import json
from collections.abc import Sequence
from typing import Any

from benchproof.core.chat import Reply, Tool, ToolCall
from benchproof.core.chat_cases import Script
from benchproof.core.json_types import Json, JsonObject
from benchproof.suites.agent.cases import Answer, ToolCase, says
from benchproof.suites.agent.simulation import Rule, SimulatedTool, ToolUse

# One reply of a script: a call, several calls at once, or the values of the final answer.
Step = ToolUse | list[ToolUse] | str


def text(description: str) -> JsonObject:
    return {"type": "string", "description": description}


def integer(description: str) -> JsonObject:
    return {"type": "integer", "description": description}


def one_of(*values: str) -> JsonObject:
    return {"type": "string", "enum": list(values)}


def record(**fields: JsonObject) -> JsonObject:
    """Every field is required, so that a right call has one spelling."""
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields, **closed}


DATE = text("YYYY-MM-DD")


def reader(name: str, description: str, /, **parameters: JsonObject) -> SimulatedTool:
    return SimulatedTool(Tool(name, description, record(**parameters)), writes=False)


def writer(name: str, description: str, /, **parameters: JsonObject) -> SimulatedTool:
    return SimulatedTool(Tool(name, description, record(**parameters)), writes=True)


def call(name: str, /, **arguments: Json) -> ToolUse:
    return name, arguments


def amended(original: ToolUse, /, **arguments: Json) -> ToolUse:
    return original[0], original[1] | arguments


def script(steps: Sequence[Step]) -> Script:
    return tuple(map(_reply, steps))


def _reply(step: Step) -> Reply:
    if isinstance(step, str):
        return says(step)
    calls = step if isinstance(step, list) else [step]
    made = tuple(ToolCall(name, json.dumps(arguments)) for name, arguments in calls)
    return Reply(tool_calls=made, finish_reason="tool_calls")


def tool_case(
    id: str,
    request: str,
    answer: Answer,
    *,
    tools: tuple[SimulatedTool, ...],
    rules: Sequence[Rule],
    right: Sequence[Step],
    wrong: Sequence[Sequence[Step]],
    changes: Sequence[ToolUse] = (),
    **demands: Any,
) -> ToolCase:
    """`id` is TASK.NAME. `right` holds the calls, and the answer is added to it."""
    return ToolCase(
        id=id,
        suite="agent",
        slices={"task": id.partition(".")[0], "kind": "tools"},
        turns=len(right) + 1,
        prompt=answer.asked_by(request),
        tools=tools,
        rules=tuple(rules),
        answer=answer,
        changes=tuple(changes),
        right=script([*right, answer.values]),
        wrong=tuple(map(script, wrong)),
        **demands,
    )
