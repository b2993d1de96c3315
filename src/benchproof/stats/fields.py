"""The figures of rows that were graded field by field. Intervals cluster by document."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from benchproof.core.terminal import percent_range
from benchproof.records import Metric, Metrics, Remark, Row
from benchproof.stats.answers import Item
from benchproof.stats.intervals import proportion
from benchproof.stats.rows import GRADED

VERDICTS = ("right", "empty", "wrong", "missed", "invented")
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


def read_fields(rows: Iterable[Row]) -> list[Graded]:
    return [
        Graded(
            row.group or row.id,
            sys.intern(name),
            sys.intern(verdict),
            grade.gold.get(name) not in (None, []),
            name in grade.facts.get("unread", ()),
        )
        for row in rows
        if row.outcome in GRADED
        for grade in row.grades
        if grade.grader == "fields"
        for name, verdict in grade.facts["fields"].items()
    ]


def accuracy(fields: Sequence[Graded]) -> Metric:
    """The share of fields that are right, or rightly null."""
    return proportion(
        [(Item(each.name, each.document, None), each.verdict in _EARNED) for each in fields]
    )


def field_metrics(fields: Sequence[Graded]) -> Metrics:
    """`filled_field_accuracy` leaves out the nulls, which a model that reads nothing gets right."""
    counts, n = Counter(each.verdict for each in fields), len(fields)
    return {
        "field_accuracy": accuracy(fields),
        "filled_field_accuracy": accuracy([each for each in fields if each.is_filled]),
        **{
            f"fields_{verdict}": Metric(value=counts[verdict] if n else None, unit="count", n=n)
            for verdict in VERDICTS
        },
    }


def field_findings(fields: Sequence[Graded]) -> list[Remark]:
    score, counts = accuracy(fields), Counter(each.verdict for each in fields)
    if score.low is None or score.high is None:
        return []
    said = (
        f"field accuracy {score.value:.1%} ({percent_range(score.low, score.high)}) "
        f"of {len(fields)} fields: {counts['right']} right, {counts['empty']} rightly null, "
        f"{counts['wrong']} wrong, {counts['missed']} missed, {counts['invented']} invented"
    )
    lines = [Remark(said)]
    if unread := Counter(each.name for each in fields if each.is_unread):
        said = (
            f"UNREAD {unread.total() / len(fields):.1%}: {unread.total()} of the wrong values "
            f"could not be read as their type, most of them in {unread.most_common(1)[0][0]}"
        )
        lines.append(Remark.warning(said, "unread"))
    asked = Counter(each.name for each in fields)
    lost = Counter(each.name for each in fields if each.verdict not in _EARNED)
    weakest = sorted(lost, key=lambda name: (-lost[name] / asked[name], name))[:_WEAKEST_SHOWN]
    shares = [f"{name} {1 - lost[name] / asked[name]:.0%}" for name in weakest]
    return lines + [Remark(f"weakest fields: {', '.join(shares)}")] * bool(shares)
