"""Grades answers about a thing that may not be in the image at all.

The grade's `verdict` is "right", "empty" (rightly not there), "wrong", "missed", "invented" or
"unparsable", and its `is_there` says whether the thing is.
"""

from collections.abc import Sequence

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import as_text
from benchproof.graders.labels import labels_schema
from benchproof.graders.short_answer import ANSWER_SCHEMA, PASSES, judge_answer, required
from benchproof.graders.structured import grading_object, read_object
from benchproof.parsing.refusals import is_refusal
from benchproof.parsing.words import normalised

PRESENCE_SCHEMA = labels_schema({"answer": ("yes", "no")})


def assert_sighting(
    reply: Reply | str,
    gold: str | None,
    *,
    also: Sequence[str] = (),
    rivals: Sequence[str] = (),
    question: str = "",
) -> None:
    """As `assert_short_answer`, but a denial of the thing counts as null too.

    "There is no mug in the image" invents nothing. A denial that goes on, as in "no mug, but it
    would be red", is a guess like any other.
    """
    __tracebackhide__ = True
    golds = [] if gold is None else [gold, *also]
    with grading_object(
        "sighting", reply, ANSWER_SCHEMA, gold, verdict="unparsable", is_there=bool(golds)
    ) as facts:
        given = required(read_object(reply, facts), "answer")
        verdict = judge_answer(given, golds, rivals, question)
        if verdict not in PASSES and (
            given is False or is_refusal(as_text(given), of_a_thing=True)
        ):
            verdict = "missed" if golds else "empty"
        facts["verdict"] = verdict
        _require_pass(verdict)


def assert_presence(reply: Reply | str, is_there: bool) -> None:
    """Grades `{"answer": "yes"}` or `"no"`. True is yes; false and null are no."""
    __tracebackhide__ = True
    gold = "yes" if is_there else "no"
    with grading_object(
        "presence", reply, PRESENCE_SCHEMA, gold, verdict="unparsable", is_there=is_there
    ) as facts:
        said = normalised(as_text(required(read_object(reply, facts), "answer"))).rstrip(".!")
        if said in ("yes", "true"):
            facts["verdict"] = "right" if is_there else "invented"
        elif said in ("no", "false", "null"):
            facts["verdict"] = "missed" if is_there else "empty"
        else:
            raise WrongAnswer("invalid", "the answer is neither yes nor no")
        _require_pass(facts["verdict"])


def _require_pass(verdict: str) -> None:
    __tracebackhide__ = True
    if verdict not in PASSES:
        raise WrongAnswer("mismatch", f"the answer is {verdict}")
