"""The verdicts of fields and of line items' cells, as tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, as_text
from benchproof.records import Row
from benchproof.render.table import Figures, Part, Table, figures
from benchproof.stats.fields import EARNED, VERDICTS, Compared, compared_fields

_FAULTS_SHOWN = 20
_WIDTH = 16


def verdict_table(rows: Iterable[Row]) -> Table:
    """A line for every field and cell, with its values whole."""
    table = Table(["suite", "id", Figures("sample"), "field", "place", "verdict", "gold", "answer"])
    for key, each in _verdicts(rows):
        table.add(*key, each.column, each.place, each.verdict, _text(each.gold), _text(each.answer))
    return table


def field_parts(rows: Iterable[Row]) -> Iterator[Part]:
    """For each suite the counts of each field, and then its first faults."""
    suites: dict[str, list[tuple[str, Compared]]] = defaultdict(list)
    for (suite, id, _), each in _verdicts(rows):
        suites[suite].append((id, each))
    for suite, found in suites.items():
        columns: dict[str, Counter[str]] = defaultdict(Counter)
        for _, each in found:
            columns[each.column][each.verdict] += 1
        yield from ("", count_table(f"{suite} by field", columns))
        if faults := [(id, each) for id, each in found if each.verdict not in EARNED]:
            table = Table(["id", "place", "verdict", "gold", "answer"])
            for id, each in faults[:_FAULTS_SHOWN]:
                table.add(id, each.place, each.verdict, _short(each.gold), _short(each.answer))
            yield from ("", table)
        if faults[_FAULTS_SHOWN:]:
            yield f"and {len(faults) - _FAULTS_SHOWN:,} more; --csv=FILE writes every verdict"


def count_table(heading: str, columns: Mapping[str, Counter[str]]) -> Table:
    """From each field's count of each verdict."""
    table = Table([heading, Figures("accuracy", ".1%"), *figures(*VERDICTS)])
    for name, counts in columns.items():
        share = sum(counts[verdict] for verdict in EARNED) / counts.total()
        table.add(name, share, *(counts[verdict] for verdict in VERDICTS))
    return table


def _verdicts(rows: Iterable[Row]) -> list[tuple[tuple[str, str, int], Compared]]:
    found = [(row.key, each) for row in rows for each in compared_fields(row)]
    if not found:
        raise BadInput("no case of this run was graded field by field: leave out --fields")
    return sorted(found, key=lambda each: each[0])


def _text(value: Json) -> str | float:
    """A number stays one, so that a spreadsheet can sum it."""
    return "" if value is None else value if type(value) in (int, float) else as_text(value)


def _short(value: Json) -> str | None:
    text = str(_text(value))
    return None if value is None else text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…"
