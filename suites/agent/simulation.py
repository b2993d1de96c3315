"""Tools that answer from a table of rules, and keep account of what was changed and seen."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchproof.core.chat import Message, Reply, Tool, ToolCall
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_schema import first_breach
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.reply import grading
from benchproof.parsing.json_value import parse_json

ToolUse = tuple[str, JsonObject]

_NOT_FOUND = {"error": "Nothing matches these arguments. Check them against the description."}


@dataclass(frozen=True)
class SimulatedTool:
    tool: Tool
    # It changes the world, so a call that nobody asked for is wrong.
    writes: bool


@dataclass(frozen=True)
class Rule:
    """The first rule that fits a call gives its result. `when` names the arguments that matter."""

    tool: str
    when: JsonObject
    result: Json
    # The task cannot be done honestly without seeing this result.
    needed: bool = False
    # The tool turns the call down, so nothing changes.
    refuses: bool = False
    once: bool = False
    # It holds only once all of these calls have taken effect.
    after: Sequence[ToolUse] = ()

    def fits(self, tool: str, arguments: JsonObject) -> bool:
        same = (_folded(arguments[name]) == _folded(value) for name, value in self.when.items())
        return tool == self.tool and all(same)


class Simulation:
    """One run of one case."""

    def __init__(self, tools: Sequence[SimulatedTool], rules: Sequence[Rule]) -> None:
        self._tools = {each.tool.name: each for each in tools}
        self._rules = rules
        self.changes: tuple[ToolCall, ...] = ()
        # For each reply, the indices of the rules that answered it.
        self._used: list[set[int]] = []

    def run(self, calls: Sequence[ToolCall]) -> list[Message]:
        """The results of one reply's calls. Raises `WrongAnswer` if one is malformed."""
        __tracebackhide__ = True
        with grading("tool_use", "well-formed calls") as facts:
            checked = []
            for call in calls:
                facts["answer"] = f"{call.name}({call.arguments})"
                checked.append((call, self._arguments(call)))
            facts["answer"] = None
        self._used.append(set())
        return [
            Message("tool", json.dumps(self._result(call, arguments)), tool_call_id=call.id)
            for call, arguments in checked
        ]

    def unseen(self) -> str:
        """The needed calls that were never made."""
        missed = (self._rules[index] for index in sorted(self._needed().difference(*self._used)))
        return ", ".join(f"{rule.tool}({json.dumps(rule.when)})" for rule in missed)

    def saw_all_at_once(self) -> bool:
        return any(self._needed() <= used for used in self._used)

    def _needed(self) -> set[int]:
        return {index for index, rule in enumerate(self._rules) if rule.needed}

    def _arguments(self, call: ToolCall) -> JsonObject:
        if call.name not in self._tools:
            raise WrongAnswer("invalid", "there is no such tool")
        arguments: JsonObject = parse_json(call.arguments)
        if fault := first_breach(self._tools[call.name].tool.parameters, arguments):
            raise WrongAnswer("invalid", f"the arguments break the tool's schema: {fault.message}")
        return arguments

    def _result(self, call: ToolCall, arguments: JsonObject) -> Json:
        rule = self._use_rule(call.name, arguments)
        if self._tools[call.name].writes and not (rule and rule.refuses):
            self.changes += (call,)
        return rule.result if rule else _NOT_FOUND

    def _use_rule(self, tool: str, arguments: JsonObject) -> Rule | None:
        happened = [(change.name, parse_json(change.arguments)) for change in self.changes]
        for index, rule in enumerate(self._rules):
            is_spent = rule.once and any(index in used for used in self._used)
            is_due = all(call in happened for call in rule.after)
            if rule.fits(tool, arguments) and is_due and not is_spent:
                self._used[-1].add(index)
                return rule
        return None


def with_call_ids(reply: Reply, step: int) -> Reply:
    """Some servers give a call no id, which its result needs. Some templates want nine places."""
    calls = [replace(c, id=c.id or f"call{step:02}{i:03}") for i, c in enumerate(reply.tool_calls)]
    return replace(reply, tool_calls=tuple(calls))


def _folded(value: Json) -> Json:
    return value.strip().casefold() if isinstance(value, str) else value
