"""Scores that the documents tests share. Every interval clusters by document."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from benchproof.records import Metric, Metrics, Remark, Row
from benchproof.stats.answers import Item
from benchproof.stats.fields import accuracy, field_findings, field_metrics, read_fields
from benchproof.stats.intervals import proportion, wilson
from benchproof.stats.rows import GRADED
from benchproof.suite import Report

T = TypeVar("T")
_RESAMPLES = 400


def graded(rows: Iterable[Row]) -> list[Row]:
    """Each of them has exactly one grade."""
    return [row for row in rows if row.outcome in GRADED]


def verdict_of(row: Row) -> str:
    return str(row.grades[0].facts["verdict"])


def share(rows: Iterable[Row], credit: Callable[[Row], float | None]) -> Metric:
    """The mean credit, from 0 to 1, of the graded rows."""
    return proportion(
        [
            (Item(f"{row.id}:{row.sample}", row.group or row.id, None), float(credit(row) or 0))
            for row in graded(rows)
        ]
    )


def mean_score(rows: Iterable[Row]) -> Metric:
    return share(rows, lambda row: row.score)


def field_accuracy(rows: Iterable[Row]) -> Metric:
    return accuracy(read_fields(rows))


def field_report(rows: Iterable[Row]) -> Report:
    """Of a test whose replies are graded by `assert_fields`."""
    fields = read_fields(rows)
    return Report(field_metrics(fields), field_findings(fields))


def over_classes(rows: Iterable[Row], name: str, score: Callable[[Sequence[Row]], float]) -> Metric:
    """A score of the label `name` that is no mean, such as macro-F1, with a bootstrap interval.

    A bootstrap's interval vanishes at 0 and 1, so it is never narrower than Wilson's.
    """
    documents = defaultdict(list)
    for row in graded(rows):
        documents[row.group or row.id].append(row)
    if not documents:
        return Metric(value=None, unit="share", n=0)
    clusters = list(documents.values())
    everything = [row for cluster in clusters for row in cluster]
    if len({gold for gold, _ in label_pairs(everything, name)}) == 1:
        why = "all its documents have one label, which a constant answer would get right"
        return Metric.of(value=None, unit="share", n=len(everything), why=why)
    rng = np.random.RandomState(0)  # The legacy generator's stream never changes.
    draws = (rng.randint(len(clusters), size=len(clusters)) for _ in range(_RESAMPLES))
    scores = [score([row for n in draw.tolist() for row in clusters[n]]) for draw in draws]
    value = score(everything)
    ends = [*np.quantile(scores, [0.025, 0.975]).tolist(), *wilson(value, len(clusters))]
    return Metric(value=value, unit="share", low=min(ends), high=max(ends), n=len(everything))


def label_pairs(rows: Iterable[Row], name: str) -> list[tuple[str, str | None]]:
    """The gold and the answer of each row that `assert_labels` graded."""
    return [(row.grades[0].gold[name], row.grades[0].facts["chosen"][name]) for row in rows]


def macro_f1(rows: Sequence[Row], name: str) -> float:
    """Over the gold's classes. An answer outside them is only a miss."""
    pairs = label_pairs(rows, name)
    golds, answers = Counter(gold for gold, _ in pairs), Counter(answer for _, answer in pairs)
    hits = Counter(gold for gold, answer in pairs if gold == answer)
    return sum(2 * hits[gold] / (n + answers[gold]) for gold, n in golds.items()) / len(golds)


def counted(count: int, rows: Sequence[Row]) -> Metric:
    return Metric(value=count if rows else None, unit="count", n=len(rows))


def faults_per(size: int, rows: Sequence[Row], passing: str, why_not: str | None = None) -> Metric:
    """How many of `size` such graded rows would have another verdict than `passing`."""
    if why_not:
        return Metric.of(value=None, unit="count", n=len(rows), why=why_not)
    part = share(rows, lambda row: verdict_of(row) != passing)
    if part.low is None or part.high is None:
        return counted(0, rows)
    # From whole numbers, so that no rounding lifts a count that is on the bar above it.
    value = size * sum(verdict_of(row) != passing for row in rows) / len(rows)
    return Metric(value=value, unit="count", low=part.low * size, high=part.high * size, n=part.n)


def caveats(metrics: Metrics, name: str, size: int = 0) -> list[Remark]:
    """Why a metric has no value, or that it rests on fewer replies than the `size` it names."""
    metric = metrics[name]
    if why := metric.facts.get("why"):
        return [Remark(f"{name} is not valid: {why}", "not valid")]
    if metric.n and metric.n < size:
        text = f"is scaled up from only {metric.n}: it takes {size} to see one fault in {size}"
        return [Remark(f"{name} {text}", "few cases")]
    return []
