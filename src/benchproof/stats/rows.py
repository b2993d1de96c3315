"""The little that the figures need from a row. Prompts, replies and distributions are let go."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.verdicts import OUTCOMES
from benchproof.stats.timings import is_timing, is_unrepresentative

GRADED = ("correct", "wrong")
ATTEMPTED = (*GRADED, "measured")


class Item(NamedTuple):
    """What the samples of one case share. A tuple, because every interval hashes it."""

    id: str
    group: str | None
    task: str | None


@dataclass(frozen=True, slots=True)
class Answer:
    """A graded decision. Figures that need a distribution are None without one."""

    type: str | None
    options: frozenset[str]
    gold: str
    chosen: str | None
    correct: bool
    confidence: float | None
    brier: float | None = None
    probability_of_gold: float | None = None
    probability_of_yes: float | None = None
    expected_level: float | None = None
    gold_distance: float | None = None


@dataclass(frozen=True, slots=True)
class Call:
    """A call that the case itself made, and that succeeded."""

    is_chat: bool
    cut_off: bool
    # False where its timings hold a wait for a batch or a retry.
    timed: bool
    concurrency: int | None
    latency_ms: float | None
    ttft_ms: float | None
    first_answer_ms: float | None
    decode_tokens_per_s: float | None
    prompt_tokens: float | None
    output_tokens: float | None
    reasoning_tokens: float | None
    option_mass: float | None


@dataclass(frozen=True, slots=True)
class Contention:
    noisy: bool
    waited_s: float | None
    # The sources that were busy, and those that could not be read.
    busy: tuple[str, ...]
    unknown: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Row:
    item: Item
    sample: int
    outcome: str
    reason: str | None
    score: float | None
    chance: float | None
    # How each answer in free text was found: marked, inferred or unread.
    readings: tuple[str, ...]
    matches_parity: bool | None
    answers: tuple[Answer, ...]
    calls: tuple[Call, ...]
    # For each rotated decision, whether its answer changed.
    flips: tuple[bool, ...]
    wall_ms: float | None
    cost: float | None
    # A price was set, whether or not the cost could be worked out.
    is_priced: bool
    contention: Contention | None
    steps: tuple[tuple[str, int], ...]

    @property
    def is_noisy(self) -> bool:
        return self.contention is not None and self.contention.noisy


def graded(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.outcome in GRADED]


def attempted(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.outcome in ATTEMPTED]


def undisturbed(rows: Sequence[Row]) -> list[Row]:
    """The attempted rows whose timings count: all but those that the guard called noisy."""
    return [row for row in attempted(rows) if not row.is_noisy]


def graded_answers(rows: Sequence[Row]) -> list[Answer]:
    return [answer for row in graded(rows) for answer in row.answers]


def read_slices(row: JsonObject) -> dict[str, str]:
    """Values as text, which is what they become as keys in JSON."""
    given = row.get("slices") or {}
    return {name: sys.intern(str(value)) for name, value in given.items() if value is not None}


def read_row(row: JsonObject, task: str | None, option_sets: dict[Json, Json]) -> Row:
    """`option_sets` lets rows with the same options share one copy of them."""
    if row.get("outcome") not in OUTCOMES:
        raise BadInput(
            f"the row for {row.get('id')!r} has the outcome {row.get('outcome')!r}; "
            f"it must be one of {', '.join(OUTCOMES)}"
        )
    grades, parity = row.get("grades") or (), row.get("parity")
    calls, contention = row.get("calls") or (), _read_contention(row.get("contention"))
    only_times = is_timing(row)
    is_spoilt = only_times and contention and contention.noisy
    return Row(
        item=Item(row["id"], row.get("group") or None, task),
        sample=row.get("sample") or 0,
        outcome=sys.intern(row["outcome"]),
        reason=row.get("reason"),
        score=None if is_spoilt else _finite(row.get("score")),
        chance=_chance(grades),
        readings=tuple(sys.intern(grade["reading"]) for grade in grades if "reading" in grade),
        matches_parity=bool(parity["matches"]) if parity else None,
        answers=tuple(_read_answer(grade, option_sets) for grade in grades if _is_decision(grade)),
        calls=tuple(_read_call(c, only_times) for c in calls if not (_failed(c) or _rotated(c))),
        flips=_flips(calls),
        wall_ms=_finite(row.get("wall_ms")),
        cost=_finite(row.get("cost")),
        is_priced="cost" in row,
        contention=contention,
        steps=tuple(row["steps"].items()) if "steps" in row else (),
    )


def _read_contention(found: JsonObject | None) -> Contention | None:
    if not found:
        return None
    busy, unknown = (
        tuple(sys.intern(r["source"]) for r in found.get("readings", ()) if r["state"] == state)
        for state in ("busy", "unknown")
    )
    return Contention(found["noisy"], _finite(found.get("waited_s")), busy, unknown)


def _finite(value: Json) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _chance(grades: Sequence[JsonObject]) -> float | None:
    # A case stops at its first wrong answer, so of several grades some may be missing.
    if len(grades) != 1:
        return None
    options = grades[0].get("options")
    return 1 / len(options) if options else _finite(grades[0].get("chance"))


def _is_decision(grade: JsonObject) -> bool:
    return bool(grade.get("options")) and grade.get("gold") is not None


def _read_answer(grade: JsonObject, option_sets: dict[Json, Json]) -> Answer:
    kind, gold, options = grade.get("type"), grade["gold"], frozenset(grade["options"])
    options = option_sets.setdefault(options, options)
    confidence = _finite(grade.get("confidence"))
    verdict = (kind, options, gold, grade.get("answer"), bool(grade["correct"]), confidence)
    given, wanted = grade.get("probabilities"), grade.get("gold_probabilities")
    if not given:
        return Answer(*verdict)
    return Answer(
        *verdict,
        brier=math.fsum([(p - (option == gold)) ** 2 for option, p in given.items()]),
        probability_of_gold=given[gold],
        probability_of_yes=given["yes"] if kind == "noul" else None,
        expected_level=_expected_level(given) if kind == "score" else None,
        gold_distance=_total_variation(given, wanted) if wanted else None,
    )


def _expected_level(given: Mapping[str, float]) -> float:
    return math.fsum(int(level) * p for level, p in given.items())


def _total_variation(given: Mapping[str, float], wanted: Mapping[str, float]) -> float:
    return math.fsum(abs(given.get(o, 0) - wanted.get(o, 0)) for o in {*given, *wanted}) / 2


def _failed(call: JsonObject) -> bool:
    return call.get("error") is not None


def _rotated(call: JsonObject) -> bool:
    return call.get("rotation") is not None


def _read_call(call: JsonObject, only_times: bool) -> Call:
    return Call(
        is_chat=call.get("verb") == "chat",
        cut_off=call.get("finish_reason") == "length",
        timed=not call.get("batched")
        and (call.get("attempts") or 1) == 1
        and not (only_times and is_unrepresentative(call)),
        concurrency=call.get("concurrency"),
        latency_ms=_finite(call.get("latency_ms")),
        ttft_ms=_finite(call.get("ttft_ms")),
        first_answer_ms=_finite(call.get("first_answer_ms")),
        decode_tokens_per_s=_finite(call.get("decode_tokens_per_s")),
        prompt_tokens=_finite(call.get("prompt_tokens")),
        output_tokens=_finite(call.get("output_tokens")),
        reasoning_tokens=_finite(call.get("reasoning_tokens")),
        option_mass=_finite(call.get("option_mass")),
    )


def _flips(calls: Sequence[JsonObject]) -> tuple[bool, ...]:
    decisions: list[list[str | None]] = []
    for call in calls:
        if not _rotated(call):
            decisions.append([] if _failed(call) else [call.get("answer")])
        elif decisions and decisions[-1] and not _failed(call):
            decisions[-1].append(call.get("answer"))
    # A model that answers in no order at all has not shown that it is steady.
    return tuple(len(set(answers)) > 1 for answers in decisions if answers[1:] and any(answers))
