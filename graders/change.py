"""Grades a report of the one value that changed: what it was, and what it is."""

from collections.abc import Sequence

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.graders.short_answer import judge_answer, required, texts_schema
from benchproof.graders.structured import grading_object, read_object

CHANGE_SCHEMA = texts_schema("old_value", "new_value")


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
            verdicts[name] = judge_answer(required(given, name), [value], [old, new, *rivals], "")
        if faults := [f"{name} is {v}" for name, v in verdicts.items() if v != "right"]:
            raise WrongAnswer("mismatch", ", ".join(faults))
