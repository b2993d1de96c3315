"""Grades a short answer together with the id of the passage that states it."""

import re
from collections.abc import Sequence

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, as_text
from benchproof.graders.short_answer import PASSES, judge_answer, required, texts_schema
from benchproof.graders.structured import grading_object, read_object

CITED_SCHEMA = texts_schema("answer", "passage")
_ANSWER_WEIGHT, _PASSAGE_WEIGHT = 0.7, 0.3


def assert_cited_answer(
    reply: Reply | str,
    answer: str | None,
    passage: str | None,
    *,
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
        golds = [] if answer is None else [answer]
        facts["verdict"] = verdict = judge_answer(required(given, "answer"), golds, rivals, asked)
        facts["cited"] = is_cited = verdict != "missed" and _is_same_id(
            given.get("passage"), passage
        )
        if verdict not in PASSES:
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
