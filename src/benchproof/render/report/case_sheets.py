"""A grade's fields and cells, each with its verdict, its gold and its answer.

Values become text here, as a browser would round a number of over 15 digits.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject, as_text, encodable
from benchproof.graders.table import judged_cells
from benchproof.loaders.gold_names import by_names
from benchproof.records import Grade

# As in `items[2].price`. A row that is no object has no column.
_IN_A_ROW = re.compile(r"(.+)\[(\d+)\](?:\.(.+))?", re.DOTALL)


def sheets_of(grade: Grade) -> JsonObject | None:
    """`fields` by name, and `tables`. None if the grade has no such parts."""
    # A grader of one's own may have the same name, and keep other facts.
    with suppress(LookupError, TypeError, ValueError, AttributeError, WrongAnswer):
        if grade.grader == "table":
            return _of_table(grade, json.loads(grade.answer))
        if "fields" in grade.facts:
            return _of_fields(grade, json.loads(grade.answer))
    return None


def _of_table(grade: Grade, answer: JsonObject) -> JsonObject | None:
    judged = judged_cells(grade.gold, answer)
    counts = Counter(verdict for row in judged for verdict, _, _ in row if verdict)
    # An earlier version may have judged by other rules.
    if counts != Counter(grade.facts["cells"]):
        return None
    header, *body = ([_cell(*each) for each in row] for row in judged)
    return {"fields": [], "tables": [{"header": header, "rows": body}]}


def _of_fields(grade: Grade, answer: JsonObject) -> JsonObject:
    fields = []
    lists: dict[str, dict[int, JsonObject]] = defaultdict(lambda: defaultdict(dict))
    for place, column, cell in _fields(grade, answer):
        if place != column and (found := _IN_A_ROW.fullmatch(place)):
            lists[found[1]][int(found[2])][found[3] or "(the whole row)"] = cell
        else:
            fields.append([place, cell])
    tables = []
    for name, rows in lists.items():
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        body = [[row.get(column) for column in columns] for row in rows.values()]
        tables.append({"name": name, "columns": columns, "rows": body})
    return {"fields": fields, "tables": tables}


def _fields(grade: Grade, answer: JsonObject) -> Iterator[tuple[str, str, list[str | None]]]:
    verdicts, compared = grade.facts["fields"], grade.facts.get("compared")
    given = by_names(answer, verdicts)
    for place, verdict in verdicts.items():
        column, gold, said = (
            compared[place] if compared else (place, grade.gold[place], given.get(place))
        )
        yield place, column, _cell(verdict, gold, said)


def _cell(*values: Json) -> list[str | None]:
    return [None if value is None else encodable(as_text(value)) for value in values]
