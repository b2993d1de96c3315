"""What the graders of free text share: the part of a reply that counts, and how it is quoted."""

from collections.abc import Iterator
from contextlib import contextmanager

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import JsonObject
from benchproof.core.thinking import split_thinking
from benchproof.graders.verdict import conclude

_SHOWN = 200


def answer_text(reply: Reply | str) -> str:
    """What follows the thinking. Raises `WrongAnswer` if that is nothing, or was cut off.

    A cut-off reply earns nothing even if it holds an answer, which it might have taken back.
    """
    __tracebackhide__ = True
    reply = finished(reply)
    thinking, text = split_thinking(reply.text)
    if text.strip():
        return text
    if thinking or reply.reasoning:
        raise WrongAnswer("no answer", "the reply holds only thinking")
    if reply.tool_calls:
        raise WrongAnswer("no answer", "the reply holds only tool calls")
    raise WrongAnswer("no answer", "the reply is empty")


def finished(reply: Reply | str) -> Reply:
    """Raises `WrongAnswer` if the reply ran into its token limit, or could not be parsed."""
    __tracebackhide__ = True
    if isinstance(reply, str):
        return Reply(reply)
    if not isinstance(reply, Reply):
        raise TypeError(
            f"grade text, or the Reply of `await bench_model.chat(...)`, not {type(reply).__name__}"
        )
    if reply.cut_off:
        raise WrongAnswer("cut off", "the reply ran into its token limit")
    if reply.finish_reason == "malformed":
        raise WrongAnswer(
            "invalid", "the server rejected the model's tool call or JSON as malformed"
        )
    return reply


@contextmanager
def grading(grader: str, expected: str, **facts: object) -> Iterator[JsonObject]:
    """Concludes a grade: wrong if the block raises `WrongAnswer`, whose message is the why.

    The block adds to the facts. What it stores as `answer` is shown as what was extracted.
    """
    __tracebackhide__ = True
    known: JsonObject = {"answer": None, **facts}
    wrong = None
    try:
        yield known
    except WrongAnswer as why:
        extracted = "nothing" if known["answer"] is None else clip(known["answer"])
        message = f"expected {clip(expected)}, extracted {extracted}: {clip(str(why), 3 * _SHOWN)}"
        wrong = WrongAnswer(why.reason, message, why.score)
    conclude(grader, wrong, **known)


def clip(text: str, length: int = _SHOWN) -> str:
    """Its start and its end, if it is longer than `length`."""
    half = length // 2 - 2
    shown = text if len(text) <= length else f"{text[:half]} … {text[-half:]}"
    # Half of a surrogate pair could be neither printed nor stored.
    return shown.encode(errors="backslashreplace").decode()


def ending(text: str) -> str:
    """The reply's last words, where its answer would be."""
    return f"it ends {text.rstrip()[-120:]!r}"
