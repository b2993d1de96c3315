"""Grades the tool calls of one reply."""

from collections.abc import Sequence

from benchproof.core.chat import Reply, ToolCall
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.thinking import split_thinking
from benchproof.graders.json_reply import as_json, difference, shown
from benchproof.graders.reply import answer_text, clip, finished, grading
from benchproof.parsing.call_markup import find_call_markup
from benchproof.parsing.json_value import parse_json

_Call = tuple[str, JsonObject | None]
_MOST_SHOWN = 20


def assert_tool_calls(
    reply: Reply | str, expected: Sequence[_Call], *, ordered: bool = False
) -> None:
    """The reply must make exactly these calls, each a name and its arguments, or None for any.

    They are matched one to one, in any order unless `ordered`. With none expected it must answer
    in words, so that silence earns nothing. A call that was left in the text is `invalid`: the
    server did not parse it, which says little about the model. The grade's `faulty_call` is the
    call that was not expected or has wrong arguments.
    """
    __tracebackhide__ = True
    wanted = [(name, as_json(arguments)) for name, arguments in expected]
    listed = ", ".join(
        name if given is None else f"{name}({shown(given)})" for name, given in wanted
    )
    with grading("tool_calls", listed or "no call") as facts:
        reply = finished(reply)
        if reply.tool_calls:
            calls = reply.tool_calls[:_MOST_SHOWN]
            facts["answer"] = clip(", ".join(f"{call.name}({call.arguments})" for call in calls))
        made = [(call.name, _arguments(call)) for call in reply.tool_calls]
        fault, place = _in_any_order(wanted, made)
        if place is not None:
            faulty = reply.tool_calls[place]
            facts["faulty_call"] = clip(f"{faulty.name}({faulty.arguments})")
        if ordered and not fault and any(map(_differs, wanted, made)):
            fault = "the calls are in the wrong order"
        text, names = split_thinking(reply.text)[1], [name for name, _ in wanted]
        if (fault or not made) and (markup := find_call_markup(text, names)):
            raise WrongAnswer(
                "invalid",
                f"parsing fault: a call was left in the text, as {markup!r}. Check the server's "
                "chat template and tool-call parser before you blame the model",
            )
        if not made:
            answer_text(reply)
        if fault:
            raise WrongAnswer("mismatch", fault)


def _arguments(call: ToolCall) -> Json:
    try:
        # Servers send nothing for a tool that takes nothing.
        arguments = parse_json(call.arguments.strip() or "{}")
    except WrongAnswer as fault:
        raise WrongAnswer("invalid", f"in the arguments of {call.name}, {fault}") from None
    if not isinstance(arguments, dict):
        raise WrongAnswer("invalid", f"the arguments of {call.name} are not a JSON object")
    return arguments


def _in_any_order(wanted: list[_Call], made: list[_Call]) -> tuple[str | None, int | None]:
    """The first fault, and the place of the call that has it, unless that call is missing."""
    spare, missing = dict(enumerate(made)), []
    # Or a call with any arguments could take the one that a stricter call needs.
    for call in sorted(wanted, key=lambda call: call[1] is None):
        matches = (n for n, other in spare.items() if not _differs(call, other))
        if (match := next(matches, None)) is None:
            missing.append(call)
        else:
            del spare[match]
    if missing:
        name = missing[0][0]
        near = next((n for n, other in spare.items() if other[0] == name), None)
        if near is None:
            return f"a call of {name} is missing", None
        return _differs(missing[0], made[near]), near
    if (first := min(spare, default=None)) is None:
        return None, None
    return f"a call of {made[first][0]} was not expected", first


def _differs(wanted: _Call, made: _Call) -> str | None:
    if wanted[0] != made[0]:
        return "another tool"
    return None if wanted[1] is None else difference(wanted[1], made[1], wanted[0])
