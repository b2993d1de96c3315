"""The figures of rows that were graded field by field. Intervals cluster by document."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from benchproof.core.json_types import Json, JsonObject
from benchproof.core.terminal import percent_range
from benchproof.records import Grade, Metric, Metrics, Remark, Row
from benchproof.stats.answers import Item
from benchproof.stats.intervals import proportion
from benchproof.stats.rows import GRADED

VERDICTS = ("right", "empty", "wrong", "missed", "invented")
EARNED = ("right", "empty")
ROW_VERDICTS = ("right", "partly_right", "missed", "invented")
_WEAKEST_SHOWN = 3


class Graded(NamedTuple):
    """One field of one reply, or one of its line items as a whole."""

    document: str
    name: str
    verdict: str
    # Whether the document has a value for it.
    is_filled: bool
    # Whether it is wrong only in that its text could not be read as its type.
    is_unread: bool = False
    # As in `items.price`, where the name is `items[2].price`. None for a whole line item.
    column: str | None = ""


class Compared(NamedTuple):
    place: str
    column: str
    verdict: str
    gold: Json
    answer: Json


def read_fields(rows: Iterable[Row]) -> list[Graded]:
    found = []
    for row in rows:
        for grade in _grades(row):
            document, unread = row.group or row.id, grade.facts.get("unread", ())
            for place, column, verdict, gold, _ in _compared(grade, {}):
                place, verdict, column = map(sys.intern, (place, verdict, column))
                is_filled = gold not in (None, [])
                found.append(Graded(document, place, verdict, is_filled, place in unread, column))
            items = Counter[str](grade.facts["rows"]).elements() if "rows" in grade.facts else ()
            found += [Graded(document, f"{n}", v, True, column=None) for n, v in enumerate(items)]
    return found


def compared_fields(row: Row) -> Iterator[Compared]:
    """Each field and cell of a row, with both of its values."""
    from benchproof.loaders.gold_names import by_names

    for grade in _grades(row):
        try:
            answer = json.loads(grade.answer or "{}")
        except ValueError:
            answer = None
        yield from _compared(grade, by_names(answer, grade.gold) if type(answer) is dict else {})


def _grades(row: Row) -> list[Grade]:
    return [grade for grade in row.grades if grade.grader == "fields" and row.outcome in GRADED]


def _compared(grade: Grade, answer: JsonObject) -> Iterator[Compared]:
    nested = grade.facts.get("compared", {})
    for place, verdict in grade.facts["fields"].items():
        column, gold, said = nested.get(place) or (place, grade.gold.get(place), answer.get(place))
        yield Compared(place, column, verdict, gold, said)


def _apart(graded: Sequence[Graded]) -> tuple[list[Graded], list[Graded]]:
    """The fields, and the line items."""
    return [g for g in graded if g.column is not None], [g for g in graded if g.column is None]


def accuracy(graded: Sequence[Graded]) -> Metric:
    """The share of fields that are right, or rightly null."""
    return _share(_apart(graded)[0])


def _share(fields: Sequence[Graded]) -> Metric:
    return proportion(
        [(Item(each.name, each.document, None), each.verdict in EARNED) for each in fields]
    )


def field_metrics(graded: Sequence[Graded]) -> Metrics:
    """`filled_field_accuracy` leaves out the nulls, which a model that reads nothing gets right."""
    fields, rows = _apart(graded)
    metrics = {
        "field_accuracy": _share(fields),
        "filled_field_accuracy": _share([each for each in fields if each.is_filled]),
        **_counts("fields", fields, VERDICTS),
    }
    # With nothing graded, this lists every name.
    return metrics | _row_metrics(rows) if rows or not fields else metrics


def _row_metrics(rows: Sequence[Graded]) -> Metrics:
    """A row counts only if every cell is right, so no threshold of likeness moves these."""
    return {
        "row_precision": _share([each for each in rows if each.verdict != "missed"]),
        "row_recall": _share([each for each in rows if each.verdict != "invented"]),
        **_counts("rows", rows, ROW_VERDICTS),
    }


def _counts(name: str, graded: Sequence[Graded], verdicts: Sequence[str]) -> Metrics:
    counts, n = Counter(each.verdict for each in graded), len(graded)
    return {
        f"{name}_{verdict}": Metric(value=counts[verdict] if n else None, unit="count", n=n)
        for verdict in verdicts
    }


def _row_findings(rows: Sequence[Graded]) -> Iterator[Remark]:
    if rows:
        metrics, counts = _row_metrics(rows), Counter(each.verdict for each in rows)
        said = ", ".join(f"{counts[each]} {each.replace('_', ' ')}" for each in ROW_VERDICTS)
        yield Remark(f"rows: {said}")
        shares = (
            f"{name} {share.value:.1%} ({percent_range(share.low, share.high)})"
            for name in ("precision", "recall")
            if (share := metrics[f"row_{name}"]).low is not None and share.high is not None
        )
        yield Remark(f"row {', '.join(shares)}")


def field_findings(graded: Sequence[Graded]) -> list[Remark]:
    fields, rows = _apart(graded)
    score, counts = _share(fields), Counter(each.verdict for each in fields)
    if score.low is None or score.high is None:
        return []
    said = (
        f"field accuracy {score.value:.1%} ({percent_range(score.low, score.high)}) "
        f"of {len(fields)} fields: {counts['right']} right, {counts['empty']} rightly null, "
        f"{counts['wrong']} wrong, {counts['missed']} missed, {counts['invented']} invented"
    )
    lines = [Remark(said), *_row_findings(rows)]
    if unread := Counter(each.column or each.name for each in fields if each.is_unread):
        said = (
            f"UNREAD {unread.total() / len(fields):.1%}: {unread.total()} of the wrong values "
            f"could not be read as their type, most of them in {unread.most_common(1)[0][0]}"
        )
        lines.append(Remark.warning(said, "unread"))
    asked = Counter(each.column or each.name for each in fields)
    lost = Counter(each.column or each.name for each in fields if each.verdict not in EARNED)
    weakest = sorted(lost, key=lambda name: (-lost[name] / asked[name], name))[:_WEAKEST_SHOWN]
    shares = [f"{name} {1 - lost[name] / asked[name]:.0%}" for name in weakest]
    return lines + [Remark(f"weakest fields: {', '.join(shares)}")] * bool(shares)
