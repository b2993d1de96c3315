"""What a baseline keeps of a row: its answers and how sure they were, and no case text."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

import msgspec

from benchproof.core.json_types import Json, digest
from benchproof.gates.packing import DIGITS
from benchproof.records import Call, Grade, Outcome, Row
from benchproof.records.record import Share
from benchproof.stats.timings import is_timing

HASHED = "sha256:"
# A hash would hide nothing of these. Any other answer may quote the case or the reply.
_PLAIN = re.compile(r"yes|no|[-./0-9]{1,4}|sha256:[0-9a-f]{16}")
# An episode's hundreds of steps become one hash.
_MOST_DECISIONS = 16
_WRITE = ("chat", "complete")
# These compare one answer with one label, so a stored answer can be graded again.
_BY_LABEL = ("choice", "option", "number")
ITEM_DIGITS = 12

# One option or number, or the several labels that apply, as `concealed` gives them.
Label = str | tuple[str, ...]


class Answer(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    answer: str | None
    probabilities: dict[str, Share] | None = None


class BaselineRow(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    suite: str
    id: str
    sample: int
    outcome: Outcome
    score: float | None
    answers: tuple[Answer, ...]
    item_sha256: str
    group: str | None = None
    # A hash of all that the model wrote, if it wrote anything.
    text: str | None = None
    # Formats 1 and 2 have none of the rest.
    subject: str | None = None
    label: Label | None = None
    # Where several labels can apply, those that were given, if each had its yes or no.
    chosen: tuple[str, ...] | None = None
    # Known only of a run's own rows.
    has_tolerance: bool = False
    options: frozenset[str] | None = None

    @property
    def item(self) -> str:
        return self.item_sha256[:ITEM_DIGITS]

    @property
    def said(self) -> Label | None:
        """Its answer, or its several answers."""
        if self.chosen is not None:
            return self.chosen
        if len(self.answers) > 1:
            return tuple(each.answer or "-" for each in self.answers)
        return self.answers[0].answer if self.answers else None

    @property
    def is_unread(self) -> bool:
        """Whether its answers fail to say what a reply was."""
        blanks = [each.answer is None for each in self.answers]
        return any(blanks) and (all(blanks) or self.outcome != "correct")


# A suite's items by id, each with its samples in order.
Items = dict[str, list[BaselineRow]]


def baseline_row(row: Row) -> BaselineRow:
    # A timing's prompts begin at random, and nothing reads the replies.
    calls = [] if is_timing(row) else row.own_calls
    answers = _answers(calls, row.grades)
    label, chosen, has_tolerance, options = _graded(row.grades, answers)
    return BaselineRow(
        *(row.suite, row.id, row.sample, row.outcome, row.score, answers, row.item_sha256),
        group=row.group,
        text=_text(calls),
        subject=row.subject,
        label=label,
        chosen=chosen,
        has_tolerance=has_tolerance,
        options=options,
    )


def _graded(
    grades: Sequence[Grade], answers: Sequence[Answer]
) -> tuple[Label | None, tuple[str, ...] | None, bool, frozenset[str] | None]:
    """A row's `label`, `chosen`, `has_tolerance` and `options`."""
    grade = grades[0] if len(grades) == 1 else None
    if grade and grade.grader == "label_set":
        gold, chosen = (tuple(sorted(map(concealed, each))) for each in (grade.gold, grade.answer))
        is_read = grade.reason in (None, "mismatch")
        return gold, chosen if is_read else None, False, _concealed_options(*grade.facts["among"])
    if grade and grade.grader in _BY_LABEL and isinstance(grade.gold, str):
        graded = concealed(grade.answer) if isinstance(grade.answer, str) else None
        if [each.answer for each in answers] == [graded]:
            options = _concealed_options(*grade.options) if grade.options else None
            return concealed(grade.gold), None, grade.facts.get("tolerance", "0") != "0", options
    return None, None, False, None


@lru_cache(maxsize=1024)
def _concealed_options(*options: str) -> frozenset[str]:
    return frozenset(map(concealed, options))


@lru_cache(maxsize=4096)
def concealed(answer: str) -> str:
    return answer if _PLAIN.fullmatch(answer) else hashed(answer)


def concealed_answer(plain: Answer) -> Answer:
    odds = plain.probabilities and {concealed(o): p for o, p in plain.probabilities.items()}
    return Answer(None if plain.answer is None else concealed(plain.answer), odds)


def hashed(value: Json) -> str:
    return HASHED + digest(value)[:16]


def by_suite(records: Iterable[BaselineRow]) -> dict[str, Items]:
    """Sorted throughout, whatever the order in which the cases ended."""
    suites: dict[str, Items] = defaultdict(dict)
    for record in sorted(records, key=lambda each: (each.suite, each.id, each.sample)):
        suites[record.suite].setdefault(record.id, []).append(record)
    return dict(suites)


def _answers(calls: Sequence[Call], grades: Sequence[Grade]) -> tuple[Answer, ...]:
    answers = [_decision(call) for call in calls if call.verb == "decide"]
    answers += [_likeliest(call.likelihoods) for call in calls if call.likelihoods]
    if len(answers) > _MOST_DECISIONS:
        answers = [Answer(hashed([each.answer for each in answers]))]
    if replies := [_said(call.reply, call.tool_calls) for call in calls if call.verb in _WRITE]:
        answers += _extracted(grades) or [Answer(hashed(replies))]
    return tuple(map(concealed_answer, answers))


def _decision(call: Call) -> Answer:
    if (answer := call.chosen) is None:
        return Answer(None)
    given = call.probabilities or {answer: call.confidence}
    if not all(isinstance(p, int | float) and 0 <= p <= 1 for p in given.values()):
        return Answer(answer)
    return Answer(answer, {option: round(float(p), DIGITS) for option, p in sorted(given.items())})


def _likeliest(rated: Sequence[Json]) -> Answer:
    """Continuations by their places, with their shares. A lone one has its mean token's chance."""
    logprobs = [each["logprob"] for each in rated]
    weights = [math.exp(each - max(logprobs)) for each in logprobs]
    shares = [each / sum(weights) for each in weights]
    if len(rated) == 1:
        shares = [math.exp(min(logprobs[0], 0) / max(rated[0]["tokens"], 1))]
    odds = {str(place): round(share, DIGITS) for place, share in enumerate(shares)}
    return Answer(str(logprobs.index(max(logprobs))), odds)


def _extracted(grades: Sequence[Grade]) -> list[Answer]:
    """What the graders read from the replies, so that rewording is no change."""
    return [
        Answer(grade.answer)
        if grade.grader in ("number", "option") or grade.answer is None
        else Answer(hashed(grade.answer))
        for grade in grades
        # A grader that read nothing gives a null answer, which `facts` keeps.
        if grade.grader != "choice" and (grade.answer is not None or "answer" in grade.facts)
    ]


def _said(reply: str | None, tool_calls: Iterable[Json]) -> list[Json]:
    # A server makes up a new id for each tool call.
    return [reply, [[call["name"], call["arguments"]] for call in tool_calls]]


def _text(calls: Sequence[Call]) -> str | None:
    written = []
    for call in calls:
        if call.verb in _WRITE:
            written.append([*_said(call.reply, call.tool_calls), call.reasoning or ""])
        elif "reply" in (extra := call.extra or {}):
            # A decision that was read from a reply keeps it among its extras.
            said = _said(extra["reply"], extra.get("tool_calls", ()))
            written.append([*said, extra.get("reasoning") or ""])
        elif call.chosen is None:
            written.append([call.choice, sorted(call.probabilities or ())])
    return hashed(written) if written else None
