"""What a baseline keeps of a row: its answers and how sure they were, and no case text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated, Literal

import msgspec

from benchproof.core.json_types import Json, JsonObject, digest
from benchproof.records.calls import own_calls
from benchproof.stats.timings import is_timing

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

HASHED = "sha256:"
# A hash would hide nothing of these. Any other answer may quote the case or the reply.
_PLAIN = re.compile(r"yes|no|[-./0-9]{1,4}|sha256:[0-9a-f]{16}")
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
    # A hash of all that the model wrote, if it wrote anything.
    text: str | None = None

    @property
    def is_unread(self) -> bool:
        """Whether its answers fail to say what a reply was."""
        blanks = [each.answer is None for each in self.answers]
        return any(blanks) and (all(blanks) or self.outcome != "correct")


# A suite's items by id, each with its samples in order.
Items = dict[str, list[Record]]


def record_of(row: JsonObject) -> Record:
    # A timing's prompts begin at random, and nothing reads the replies.
    calls = [] if is_timing(row) else own_calls(row)
    answers = tuple(_answers(calls, row.get("grades", ())))
    facts = (row["suite"], row["id"], row["sample"], row["outcome"], row["score"])
    return Record(*facts, answers, row["item_sha256"], row.get("group"), _text(calls))


@lru_cache(maxsize=4096)
def concealed(answer: str) -> str:
    return answer if _PLAIN.fullmatch(answer) else hashed(answer)


def concealed_answer(plain: Answer) -> Answer:
    odds = plain.probabilities and {concealed(o): p for o, p in plain.probabilities.items()}
    return Answer(None if plain.answer is None else concealed(plain.answer), odds)


def hashed(value: Json) -> str:
    return HASHED + digest(value)[:16]


def by_suite(records: Iterable[Record]) -> dict[str, Items]:
    """Sorted throughout, whatever the order in which the cases ended."""
    suites: dict[str, Items] = defaultdict(dict)
    for record in sorted(records, key=lambda each: (each.suite, each.id, each.sample)):
        suites[record.suite].setdefault(record.id, []).append(record)
    return dict(suites)


def _answers(calls: Sequence[JsonObject], grades: Sequence[JsonObject]) -> list[Answer]:
    answers = [_decision(call) for call in calls if call["verb"] == "decide"]
    if len(answers) > _MOST_DECISIONS:
        answers = [Answer(hashed([each.answer for each in answers]))]
    if replies := [call for call in calls if call["verb"] == "chat"]:
        answers += _written(replies, grades)
    return list(map(concealed_answer, answers))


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
        if grade["grader"] in ("number", "option") or grade["answer"] is None
        else Answer(hashed(grade["answer"]))
        for grade in grades
        if "answer" in grade and grade["grader"] != "choice"
    ]
    return extracted or [Answer(hashed(list(map(_said, replies))))]


def _said(reply: JsonObject) -> Json:
    # A server makes up a new id for each tool call.
    calls = [[call["name"], call["arguments"]] for call in reply.get("tool_calls", ())]
    return [reply["reply"], calls]


def _text(calls: Sequence[JsonObject]) -> str | None:
    written = []
    for call in calls:
        # A decision that was read from a reply keeps it among its extras.
        reply = call if call["verb"] == "chat" else call.get("extra", {})
        if "reply" in reply:
            written.append([*_said(reply), reply.get("reasoning") or ""])
        elif call.get("answer") is None:
            written.append([call.get("choice"), sorted(call.get("probabilities") or ())])
    return hashed(written) if written else None
