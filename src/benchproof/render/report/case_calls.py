"""A row's calls as the page shows them: without repeats, each with its gold and its fault."""

from collections.abc import Iterator, Sequence

from benchproof.core.json_types import JsonObject, as_text
from benchproof.graders.reply import clip
from benchproof.records import Call, Grade, Row
from benchproof.render.report.image_store import images_in
from benchproof.render.report.privacy import shareable

# `sent` repeats the request, and `extra` is the backend's own.
_LEFT_OUT = ("request", "sent", "extra")


def calls_of(row: Row) -> JsonObject:
    """`calls` are the model's. Behind layers, a `conversation` is what the test asked and got."""
    found = {"calls": _marked(row, row.calls)}
    if row.steps and len(asked := row.asked_calls) > 1:
        shown = _marked(row, asked)
        if any("continues" in call for call in shown):
            found["conversation"] = shown
    return found


def _marked(row: Row, calls: Sequence[Call]) -> list[JsonObject]:
    shown = list(_without_repeats(calls))
    own = [n for n, call in enumerate(calls) if call.error is None and not call.rotation]
    for number, grade in _graded(row.grades, calls, own):
        if grade.grader == "choice":
            shown[number]["gold"] = grade.gold
        if not grade.correct and len(own) > 1:
            shown[number]["fault"] = grade.message or "it is wrong"
    for grade in row.grades:
        if grade.grader == "label_set" and len(among := grade.facts.get("among", ())) == len(own):
            for number, label in zip(own, among, strict=True):
                gold = shown[number]["gold"] = "yes" if label in grade.gold else "no"
                if calls[number].chosen != gold:
                    shown[number]["fault"] = f"the gold for {label!r} is {gold}"
    return shown


def _graded(
    grades: Sequence[Grade], calls: Sequence[Call], own: Sequence[int]
) -> Iterator[tuple[int, Grade]]:
    """Each grade with the call that it is about, where the row shows which that is."""
    turns = (grade for grade in grades if grade.grader == "turn")
    if all(calls[number].step is None for number in own):
        yield from zip(own, turns, strict=False)
    decisions = [number for number in own if calls[number].verb == "decide"]
    choices = [grade for grade in grades if grade.grader == "choice"]
    for grade in choices:
        fitting = [number for number in decisions if _is_about(grade, calls[number])]
        # Of like calls, the first is taken only if every call was graded in its turn.
        if len(fitting) == 1 or (fitting and len(decisions) == len(choices)):
            yield fitting[0], grade
            decisions, choices = [n for n in decisions if n != fitting[0]], choices[1:]
    for grade in grades:
        if faulty := grade.facts.get("faulty_call"):
            # Of equal calls, it is the repeat that was not expected.
            yield from [(n, grade) for n in own if faulty in _tool_calls(calls[n])][-1:]


def _is_about(grade: Grade, call: Call) -> bool:
    question = call.request.get("question", {})
    is_asked = question.get("type") != "choice" or grade.gold in question.get("criteria", ())
    return is_asked and call.chosen == grade.answer


def _tool_calls(call: Call) -> list[str]:
    return [clip(f"{each['name']}({each['arguments']})") for each in call.tool_calls]


def _without_repeats(calls: Sequence[Call]) -> Iterator[JsonObject]:
    """Each with only what is new, or a conversation would grow quadratically."""
    last = None
    for call in calls:
        request = dict(call.request)
        shown = {key: value for key, value in call.to_json().items() if key not in _LEFT_OUT}
        if "state" in request:
            request["state"] = as_text(request["state"])
        if messages := request.get("messages"):
            earlier = last.request["messages"] if last else []
            if last and len(earlier) < len(messages) and messages[: len(earlier)] == earlier:
                request = {k: v for k, v in request.items() if v != last.request.get(k)}
                start = len(earlier) + _is_reply_of(last, messages[len(earlier)])
                request["messages"], shown["continues"] = messages[start:], True
                shown.pop("prompt", None)
            last = call
        if call.error:
            shown["error"] = shareable(call.error)
        yield shown | {"request": request, "images": images_in(request)}


def _is_reply_of(call: Call, message: JsonObject) -> bool:
    """A test may go on from another reply than the model's, which must then be shown."""
    functions = (each.get("function", {}) for each in message.get("tool_calls", ()))
    sent = [(each.get("name"), each.get("arguments")) for each in functions]
    made = [(each["name"], each["arguments"]) for each in call.tool_calls]
    return (message["role"], message["content"], sent) == ("assistant", call.reply, made)
