"""Rows without their texts and distributions, so that a large run's fit in memory together."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import structs

from benchproof.core.json_types import JsonObject
from benchproof.records import Call, Row
from benchproof.stats.answers import Answer, Item, answers_of
from benchproof.stats.timings import is_noisy, is_timing

GRADED = ("correct", "wrong")
ATTEMPTED = (*GRADED, "measured")

_AnyRow = TypeVar("_AnyRow", bound=Row)
_EMPTY_IN_ROW: JsonObject = {"suite": "", "item_sha256": "", "message": None, "grades": []}
_EMPTY_IN_ROW |= {"slices": {}, "facts": {}}
_EMPTY_IN_CALL: JsonObject = {"request": {}, "tool_calls": []}
_EMPTY_IN_CALL |= dict.fromkeys(("probabilities", "answer", "reply", "reasoning", "prompt", "sent"))


class LeanRow(Row, kw_only=True):
    """A row with what its grades came to in their place, and only the calls that count.

    Those are the calls that succeeded and were no rotation.
    """

    item: Item
    answers: tuple[Answer, ...]
    chance: float | None
    # How each answer in free text was found: marked, inferred or unread.
    readings: tuple[str, ...]
    # For each rotated decision, whether its answer changed.
    flips: tuple[bool, ...]


def lean(row: Row) -> LeanRow:
    only_times = is_timing(row)
    calls = [
        structs.replace(call, **_EMPTY_IN_CALL, extra=call.extra if only_times else None)
        for call in row.calls
        if call.error is None and not call.rotation
    ]
    score = None if only_times and is_noisy(row) else row.score
    kept: JsonObject = structs.asdict(row) | _EMPTY_IN_ROW | {"calls": calls, "score": score}
    return LeanRow(
        **kept,
        item=Item.of(row),
        answers=answers_of(row),
        chance=_chance(row),
        readings=tuple(grade.reading for grade in row.grades if grade.reading),
        flips=_flips(row.calls),
    )


def graded(rows: Sequence[LeanRow]) -> list[LeanRow]:
    return [row for row in rows if row.outcome in GRADED]


def attempted(rows: Sequence[_AnyRow]) -> list[_AnyRow]:
    return [row for row in rows if row.outcome in ATTEMPTED]


def _chance(row: Row) -> float | None:
    # A case stops at its first wrong answer, so of several grades some may be missing.
    if len(row.grades) != 1:
        return None
    [grade] = row.grades
    return 1 / len(grade.options) if grade.options else grade.chance


def _flips(calls: Sequence[Call]) -> tuple[bool, ...]:
    decisions: list[list[str | None]] = []
    for call in calls:
        if not call.rotation:
            decisions.append([call.chosen] if call.error is None else [])
        elif decisions and decisions[-1] and call.error is None:
            decisions[-1].append(call.chosen)
    # A model that answers in no order at all has not shown that it is steady.
    return tuple(len(set(answers)) > 1 for answers in decisions if answers[1:] and any(answers))
