"""Grades answers of a few words, where null says that the document or image does not hold one.

A grade's `verdict` is "right", "empty" (null on both sides), "wrong", "missed", "invented" or
"unparsable". An object without the key is unparsable, not empty.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.graders.same_answer import is_same_answer
from benchproof.graders.structured import TEXT, grading_object, object_schema, read_object, required
from benchproof.parsing.refusals import is_refusal
from benchproof.parsing.words import normalised

ANSWER_SCHEMA = object_schema({"answer": TEXT})
PRESENCE_SCHEMA = object_schema({"answer": {"enum": ["yes", "no"]}})
CITED_SCHEMA = object_schema({"answer": TEXT, "passage": TEXT})
CHANGE_SCHEMA = object_schema({"old_value": TEXT, "new_value": TEXT})
_PASSES = ("right", "empty")
_ANSWER_WEIGHT, _PASSAGE_WEIGHT = 0.7, 0.3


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
    With `whole`, a part of the gold's words is not enough.
    """
    __tracebackhide__ = True
    golds = [] if gold is None else [gold, *also]
    judge = partial(_judge, golds=golds, rivals=rivals, question=question, whole=whole)
    _grade_answer("short answer", reply, ANSWER_SCHEMA, gold, judge)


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
    would be red", is a guess like any other. The grade's `is_there` says whether the thing is.
    """
    __tracebackhide__ = True
    golds = [] if gold is None else [gold, *also]
    judge = partial(_judge, golds=golds, rivals=rivals, question=question, of_a_thing=True)
    _grade_answer("sighting", reply, ANSWER_SCHEMA, gold, judge, is_there=bool(golds))


def assert_presence(reply: Reply | str, is_there: bool) -> None:
    """Grades `{"answer": "yes"}` or `"no"`. True is yes; false and null are no."""
    __tracebackhide__ = True

    def judge(given: Json) -> str:
        said = normalised(as_text(given)).rstrip(".!")
        if said in ("yes", "true"):
            return "right" if is_there else "invented"
        if said in ("no", "false", "null"):
            return "missed" if is_there else "empty"
        raise WrongAnswer("invalid", "the answer is neither yes nor no")

    gold = "yes" if is_there else "no"
    _grade_answer("presence", reply, PRESENCE_SCHEMA, gold, judge, is_there=is_there)


def assert_change(reply: Reply | str, old: str, new: str, *, rivals: Sequence[str] = ()) -> None:
    """Grades `{"old_value": ..., "new_value": ...}`. Each must name its one value and no other.

    Half a change earns nothing. The grade's `values` says for each "right", "wrong", "missed" or
    "unparsable".
    """
    __tracebackhide__ = True
    gold = {"old_value": old, "new_value": new}
    verdicts = dict.fromkeys(gold, "unparsable")
    with grading_object("change", reply, CHANGE_SCHEMA, gold, values=verdicts) as facts:
        given = read_object(reply, facts)
        for name, value in gold.items():
            verdicts[name] = _judge(required(given, name), [value], [old, new, *rivals], "")
        if faults := [f"{name} is {v}" for name, v in verdicts.items() if v != "right"]:
            raise WrongAnswer("mismatch", ", ".join(faults))


def assert_cited_answer(
    reply: Reply | str,
    answer: str | None,
    passage: str | None,
    *,
    also: Sequence[str] = (),
    rivals: Sequence[str] = (),
    question: str = "",
) -> None:
    """Grades `{"answer": ..., "passage": ...}`: 70% for the answer and 30% for the one passage.

    The grade has a `verdict`, as `assert_short_answer`'s has, and `cited`. A passage earns nothing
    beside a null answer. Where there is no answer, only the answer is looked at.
    """
    __tracebackhide__ = True
    if (answer is None) != (passage is None):
        raise ValueError("give both the answer and its passage, or None for both")
    gold = {"answer": answer, "passage": passage}
    with grading_object(
        "cited answer", reply, CITED_SCHEMA, gold, verdict="unparsable", cited=False
    ) as facts:
        given = read_object(reply, facts)
        # The answer may mention its passage, unless that id could pass for a second number.
        asked = f"{question} {passage}" if passage and passage[0].isalpha() else question
        golds = [] if answer is None else [answer, *also]
        facts["verdict"] = verdict = _judge(required(given, "answer"), golds, rivals, asked)
        is_cited = verdict != "missed" and _is_same_id(given.get("passage"), passage)
        facts["cited"] = is_cited
        if verdict not in _PASSES:
            raise WrongAnswer("mismatch", f"the answer is {verdict}", _PASSAGE_WEIGHT * is_cited)
        if passage is not None and not is_cited:
            raise WrongAnswer(
                "mismatch", "the answer is right, but not its passage", _ANSWER_WEIGHT
            )


def _is_same_id(given: Json, passage: str | None) -> bool:
    """P3 may be written "[P3]", "passage p3" or 3."""
    if given is None or passage is None:
        return False
    said, wanted = (re.findall(r"[^\W\d_]+|\d+", t.casefold()) for t in (as_text(given), passage))
    if said != wanted and said[:1] == ["passage"]:
        said = said[1:]
    return said == wanted or (wanted[:1] == ["p"] and said == wanted[1:])


def _grade_answer(
    grader: str,
    reply: Reply | str,
    schema: JsonObject,
    gold: str | None,
    judge: Callable[[Json], str],
    **more: Json,
) -> None:
    __tracebackhide__ = True
    with grading_object(grader, reply, schema, gold, verdict="unparsable", **more) as facts:
        facts["verdict"] = verdict = judge(required(read_object(reply, facts), "answer"))
        if verdict not in _PASSES:
            raise WrongAnswer("mismatch", f"the answer is {verdict}")


def _judge(
    given: Json,
    golds: Sequence[str],
    rivals: Sequence[str],
    question: str,
    whole: bool = False,
    of_a_thing: bool = False,
) -> str:
    """With no `golds`, the right answer is null."""
    if isinstance(given, bool):
        given = "yes" if given else "no"
    text = "" if given is None else as_text(given)
    if text and any(
        is_same_answer(text, gold, rivals=rivals, asked=question, whole=whole) for gold in golds
    ):
        return "right"
    if is_refusal(text, of_a_thing=of_a_thing):
        return "missed" if golds else "empty"
    return "wrong" if golds else "invented"
