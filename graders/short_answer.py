"""Grades an answer of a few words, where null says that the document does not hold one."""

from collections.abc import Iterable, Sequence

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.graders.same_answer import is_same_answer
from benchproof.graders.structured import grading_object, read_object
from benchproof.parsing.refusals import is_refusal

PASSES = ("right", "empty")


def texts_schema(*names: str) -> JsonObject:
    """An object with a text, or null, under each name."""
    return {
        "type": "object",
        "properties": {name: {"type": ["string", "null"]} for name in names},
        "required": list(names),
        "additionalProperties": False,
    }


ANSWER_SCHEMA = texts_schema("answer")


def assert_short_answer(
    reply: Reply | str,
    gold: str | None,
    *,
    also: Sequence[str] = (),
    rivals: Sequence[str] = (),
    question: str = "",
    whole: bool = False,
) -> None:
    """Grades `{"answer": ...}`; a gold None means that there is no answer.

    `also` are other wordings of the gold, and `rivals` are wrong values that the document offers.
    The grade's `verdict` is "right", "empty" (null on both sides), "wrong", "missed", "invented"
    or "unparsable". An object without the key is unparsable, not empty. With `whole`, a part
    of the gold's words is not enough.
    """
    __tracebackhide__ = True
    with grading_object("short answer", reply, ANSWER_SCHEMA, gold, verdict="unparsable") as facts:
        given = required(read_object(reply, facts), "answer")
        golds = [] if gold is None else [gold, *also]
        facts["verdict"] = verdict = judge_answer(given, golds, rivals, question, whole=whole)
        if verdict not in PASSES:
            raise WrongAnswer("mismatch", f"the answer is {verdict}")


def required(given: JsonObject, name: str) -> Json:
    __tracebackhide__ = True
    if name not in given:
        raise WrongAnswer("invalid", f'the object has no "{name}"')
    return given[name]


def judge_answer(
    given: Json, golds: Sequence[str], rivals: Iterable[str], question: str, *, whole: bool = False
) -> str:
    """With no `golds`, the right answer is null."""
    if isinstance(given, bool):
        given = "yes" if given else "no"
    text, rivals = "" if given is None else as_text(given), tuple(rivals)
    if text and any(
        is_same_answer(text, gold, rivals=rivals, asked=question, whole=whole) for gold in golds
    ):
        return "right"
    if is_refusal(text):
        return "missed" if golds else "empty"
    return "wrong" if golds else "invented"
