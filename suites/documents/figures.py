"""Scores that the documents tests share. Every interval clusters by document."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from benchproof.core.json_types import JsonObject
from benchproof.stats.intervals import proportion, wilson
from benchproof.stats.metric import Metric
from benchproof.stats.rows import GRADED, Item

T = TypeVar("T")
_RESAMPLES = 400


def graded(rows: Iterable[JsonObject]) -> list[JsonObject]:
    return [row for row in rows if row["outcome"] in GRADED]


def grade_of(row: JsonObject) -> JsonObject:
    grade: JsonObject = row["grades"][0]
    return grade


def document_of(row: JsonObject) -> str:
    return str(row.get("group") or row["id"])


def share(rows: Iterable[JsonObject], parts: Callable[[JsonObject], Iterable[float]]) -> Metric:
    """The mean over all parts of the graded rows, such as their fields. Each is from 0 to 1."""
    return proportion(
        [
            (Item(f"{row['id']}:{row['sample']}:{n}", document_of(row), None), float(part))
            for row in graded(rows)
            for n, part in enumerate(parts(row))
        ]
    )


def resampled(
    rows: Iterable[JsonObject], read: Callable[[JsonObject], T], score: Callable[[list[T]], float]
) -> Metric:
    """A score from 0 to 1 that is no mean, such as macro-F1, with a bootstrap interval.

    A bootstrap's interval vanishes at 0 and 1, so it is never narrower than Wilson's.
    """
    documents = defaultdict(list)
    for row in graded(rows):
        documents[document_of(row)].append(read(row))
    if not documents:
        return {"value": None, "n": 0}
    clusters = list(documents.values())
    everything = [each for cluster in clusters for each in cluster]
    dice = np.random.RandomState(0)  # The legacy generator's stream never changes.
    draws = (dice.randint(len(clusters), size=len(clusters)) for _ in range(_RESAMPLES))
    scores = [score([each for n in draw.tolist() for each in clusters[n]]) for draw in draws]
    value = score(everything)
    ends = [*np.quantile(scores, [0.025, 0.975]).tolist(), *wilson(value, len(clusters))]
    return {"value": value, "low": min(ends), "high": max(ends), "n": len(everything)}


def macro_f1(pairs: Sequence[tuple[str, str | None]]) -> float:
    """Of (gold, answer) pairs, over the gold's classes. An answer outside them is only a miss."""
    hits: dict[str | None, int] = defaultdict(int)
    mentions: dict[str | None, int] = defaultdict(int)
    for gold, answer in pairs:
        hits[gold] += gold == answer
        mentions[gold] += 1
        mentions[answer] += 1
    return sum(2 * hits[gold] / mentions[gold] for gold in hits) / len(hits)


def of_several_classes(score: Metric, golds: Iterable[str]) -> Metric:
    """With one class in the gold, a constant answer has a macro-F1 of 1."""
    if len(set(golds)) != 1:
        return score
    why = "all its documents have one label, which a constant answer would get right"
    return {"value": None, "n": score["n"], "why": why}


def counted(count: int, rows: Sequence[JsonObject]) -> Metric:
    return {"value": count if rows else None, "n": len(rows)}


def scaled(rows: Sequence[JsonObject], is_fault: Callable[[JsonObject], bool], size: int) -> Metric:
    """The count of faults that `size` of these graded rows would have."""
    if not rows:
        return {"value": None, "n": 0}
    part = share(rows, lambda row: [is_fault(row)])
    # From whole numbers, so that no rounding lifts a count that is on the bar above it.
    value = size * sum(map(is_fault, rows)) / len(rows)
    return {"value": value, "low": part["low"] * size, "high": part["high"] * size, "n": len(rows)}


def verdict_of(row: JsonObject) -> str:
    return str(grade_of(row)["verdict"])


def not_valid(name: str, metric: Metric) -> list[str]:
    """The finding, if there is one, that says why a metric has no value."""
    return [f"{name} is not valid: {metric['why']}"] if "why" in metric else []


def too_few(name: str, metric: Metric, size: int) -> list[str]:
    """The finding, if there is one, that a scaled count rests on fewer replies than it names."""
    if metric["value"] is None or metric["n"] >= size:
        return []
    return [
        f"{name} is scaled up from only {metric['n']}: it takes {size} to see one fault in {size}"
    ]


def format_valid(rows: Iterable[JsonObject]) -> Metric:
    return share(rows, lambda row: [grade_of(row)["format_valid"]])
