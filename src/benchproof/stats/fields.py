"""The figures of rows that were graded field by field. Intervals cluster by document."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from benchproof.core.json_types import JsonObject
from benchproof.core.terminal import percent_range
from benchproof.stats.intervals import proportion
from benchproof.stats.metric import Metric, Metrics
from benchproof.stats.rows import GRADED, Item

VERDICTS = ("right", "empty", "wrong", "missed", "invented")
FIELD_SHARES = ("field_accuracy", "filled_field_accuracy")
FIELD_METRICS = (*FIELD_SHARES, *(f"fields_{verdict}" for verdict in VERDICTS))
_EARNED = ("right", "empty")
_WEAKEST_SHOWN = 3


class Graded(NamedTuple):
    """One field of one reply."""

    document: str
    name: str
    verdict: str
    # Whether the document has a value for it.
    is_filled: bool
    # Whether it is wrong only in that its text could not be read as its type.
    is_unread: bool = False


def read_fields(rows: Iterable[JsonObject]) -> list[Graded]:
    return [
        Graded(
            str(row.get("group") or row["id"]),
            sys.intern(name),
            sys.intern(verdict),
            grade["gold"].get(name) not in (None, []),
            name in grade.get("unread", ()),
        )
        for row in rows
        if row["outcome"] in GRADED
        for grade in row.get("grades") or ()
        if grade.get("grader") == "fields"
        for name, verdict in grade["fields"].items()
    ]


def accuracy(fields: Sequence[Graded]) -> Metric:
    """The share of fields that are right, or rightly null."""
    return proportion(
        [(Item(each.name, each.document, None), each.verdict in _EARNED) for each in fields]
    )


def field_metrics(fields: Sequence[Graded]) -> Metrics:
    """`filled_field_accuracy` leaves out the nulls, which a model that reads nothing gets right."""
    counts = Counter(each.verdict for each in fields)
    return {
        "field_accuracy": accuracy(fields),
        "filled_field_accuracy": accuracy([each for each in fields if each.is_filled]),
        **{
            f"fields_{verdict}": {"value": counts[verdict] if fields else None, "n": len(fields)}
            for verdict in VERDICTS
        },
    }


def with_fields(figures: JsonObject, fields: Sequence[Graded]) -> JsonObject:
    """A suite's figures, and those of its fields if it has any."""
    if not fields:
        return figures
    metrics = figures["metrics"] | field_metrics(fields)
    return figures | {"metrics": metrics, "findings": field_findings(fields)}


def field_findings(fields: Sequence[Graded]) -> list[str]:
    if not fields:
        return []
    score, counts = accuracy(fields), Counter(each.verdict for each in fields)
    lines = [
        f"field accuracy {score['value']:.1%} ({percent_range(score['low'], score['high'])}) "
        f"of {len(fields)} fields: {counts['right']} right, {counts['empty']} rightly null, "
        f"{counts['wrong']} wrong, {counts['missed']} missed, {counts['invented']} invented"
    ]
    if unread := Counter(each.name for each in fields if each.is_unread):
        lines.append(
            f"UNREAD {unread.total() / len(fields):.1%}: {unread.total()} of the wrong values "
            f"could not be read as their type, most of them in {unread.most_common(1)[0][0]}"
        )
    asked = Counter(each.name for each in fields)
    lost = Counter(each.name for each in fields if each.verdict not in _EARNED)
    weakest = sorted(lost, key=lambda name: (-lost[name] / asked[name], name))[:_WEAKEST_SHOWN]
    shares = [f"{name} {1 - lost[name] / asked[name]:.0%}" for name in weakest]
    return lines + [f"weakest fields: {', '.join(shares)}"] * bool(shares)
