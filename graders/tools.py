import json
from collections.abc import Sequence

from benchproof.chat import Reply
from benchproof.errors import WrongAnswer
from benchproof.graders.reply import answer_text, finished, grading
from benchproof.plain import JsonObject


def assert_tool_calls(
    reply: Reply | str, expected: Sequence[tuple[str, JsonObject]], *, ordered: bool = False
) -> None:
    with grading("tool_calls", repr(expected)):
        reply = finished(reply)
        if not reply.tool_calls and "<tool_call>" in answer_text(reply):
            raise WrongAnswer("invalid", "call markup was left in the text")
        try:
            made = [(call.name, json.loads(call.arguments)) for call in reply.tool_calls]
        except ValueError:
            raise WrongAnswer("invalid", "the arguments are not JSON") from None
        sides = [[json.dumps(call, sort_keys=True) for call in side] for side in (made, expected)]
        if sides[0] != sides[1] if ordered else sorted(sides[0]) != sorted(sides[1]):
            raise WrongAnswer("mismatch", "the calls differ")
