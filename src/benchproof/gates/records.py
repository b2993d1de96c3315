"""What a baseline keeps of a row: its answers and how sure they were, and no case text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

import msgspec

from benchproof.plain import Json, JsonObject, digest
from benchproof.row_calls import own_calls
from benchproof.stats.timings import is_timing

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

# What any other grader extracts may quote the case or the reply, so it is kept as a hash.
_PLAIN_GRADERS = ("number", "option")
# An episode's hundreds of steps become one hash.
_MOST_DECISIONS = 16
_DIGITS = 6


class Answer(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    answer: str | None
    probabilities: dict[str, Share] | None = None


class Record(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    suite: str
    id: str
    sample: int
    outcome: Literal["correct", "wrong", "measured", "unsupported", "error"]
    score: float | None
    answers: tuple[Answer, ...]
    item_sha256: str
    group: str | None = None


# A suite's items by id, each with its samples in order.
Items = dict[str, list[Record]]


def record_of(row: JsonObject) -> Record:
    answers = tuple(_answers(row))
    facts = (row["suite"], row["id"], row["sample"], row["outcome"], row["score"])
    return Record(*facts, answers, row["item_sha256"], row.get("group"))


def by_suite(records: Iterable[Record]) -> dict[str, Items]:
    """Sorted throughout, whatever the order in which the cases ended."""
    suites: dict[str, Items] = defaultdict(dict)
    for record in sorted(records, key=lambda each: (each.suite, each.id, each.sample)):
        suites[record.suite].setdefault(record.id, []).append(record)
    return dict(suites)


def _answers(row: JsonObject) -> list[Answer]:
    if is_timing(row):
        # Its prompts begin at random, and nothing reads the replies.
        return []
    calls = own_calls(row)
    answers = [_decision(call) for call in calls if call["verb"] == "decide"]
    if len(answers) > _MOST_DECISIONS:
        answers = [_hashed([each.answer for each in answers])]
    if replies := [call for call in calls if call["verb"] == "chat"]:
        answers += _written(replies, row.get("grades", ()))
    return answers


def _decision(call: JsonObject) -> Answer:
    if (answer := call.get("answer")) is None:
        return Answer(None)
    given = call.get("probabilities") or {answer: call.get("confidence")}
    if not all(isinstance(p, int | float) and 0 <= p <= 1 for p in given.values()):
        return Answer(answer)
    return Answer(answer, {option: round(float(p), _DIGITS) for option, p in sorted(given.items())})


def _written(replies: Sequence[JsonObject], grades: Sequence[JsonObject]) -> list[Answer]:
    """What the graders extracted, so that rewording is no change; failing that, the replies."""
    extracted = [
        Answer(grade["answer"])
        if grade["grader"] in _PLAIN_GRADERS or grade["answer"] is None
        else _hashed(grade["answer"])
        for grade in grades
        if "answer" in grade and grade["grader"] != "choice"
    ]
    # A server makes up a new id for each tool call.
    said = [
        [
            reply["reply"],
            [[call["name"], call["arguments"]] for call in reply.get("tool_calls", ())],
        ]
        for reply in replies
    ]
    return extracted or [_hashed(said)]


def _hashed(value: Json) -> Answer:
    return Answer(f"sha256:{digest(value)[:16]}")
