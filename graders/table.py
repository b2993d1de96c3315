"""Grades the transcription of a table, cell by cell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.graders.pairing import best_pairs
from benchproof.graders.structured import TEXT, grading_object, object_schema, read_object
from benchproof.parsing.numerals import digit_readings
from benchproof.parsing.words import normalised

Row = Sequence[str | None]
_ROW_SCHEMA = {"type": "array", "items": TEXT}
TABLE_SCHEMA = object_schema(
    {"columns": _ROW_SCHEMA, "rows": {"type": "array", "items": _ROW_SCHEMA}}
)
CELL_VERDICTS = ("right", "wrong", "missed", "invented", "extra")
MAX_ROWS = 1000
_SPACE_BY_A_SIGN = re.compile(r" (?!\w)|(?<!\w) |(?<=\d) (?=[^\W\d])")

# A cell as it is compared. A blank one is None.
_Cell = str | Decimal | None
# A verdict, the gold and the answer. A cell that is rightly blank has no verdict.
JudgedCell = tuple[str | None, Json, Json]


def assert_table(reply: Reply | str, columns: Row, rows: Sequence[Row]) -> None:
    """Grades `{"columns": [...], "rows": [[...], ...]}`, where null or "" is a blank cell.

    Rows are matched one to one in any order, and a row's cells by position. Cells are compared as
    text, but for case and spaces beside a sign or unit; a JSON number is compared by value.
    The grade's `cells` counts those that are right, wrong, missed, invented (in a blank) and
    extra (outside the table), and the partial credit is the share of these that is right. A cell
    that is blank on both sides earns nothing, or a sparse table would be passed without reading.
    """
    __tracebackhide__ = True
    header, body = _cells(columns), [_cells(row) for row in rows]
    filled = sum(cell is not None for row in (header, *body) for cell in row)
    if not filled or len(body) > MAX_ROWS or any(len(row) != len(header) for row in body):
        raise ValueError(
            f"a gold table has some text, at most {MAX_ROWS} rows, and in each a cell a column"
        )
    gold = {"columns": list(columns), "rows": [list(row) for row in rows]}
    unread = dict.fromkeys(CELL_VERDICTS, 0) | {"missed": filled}
    with grading_object("table", reply, TABLE_SCHEMA, gold, cells=unread) as facts:
        judged = judged_cells(gold, read_object(reply, facts))
        counts = Counter(verdict for row in judged for verdict, _, _ in row if verdict)
        facts["cells"] = {verdict: counts[verdict] for verdict in CELL_VERDICTS}
        if counts["right"] < counts.total():
            message = ", ".join(f"{n} {verdict}" for verdict, n in facts["cells"].items() if n)
            raise WrongAnswer("mismatch", f"cells: {message}", counts["right"] / counts.total())


def judged_cells(gold: JsonObject, answer: JsonObject) -> list[list[JudgedCell]]:
    """The header, the gold's rows each with its partner, and then the answer's other rows."""
    __tracebackhide__ = True
    header, body = _table(answer)
    # A row with no partner is set against an empty one.
    size = max(len(body), len(gold["rows"]))
    blank: list[list[Json]] = [[]] * size
    given, wanted = (body + blank)[:size], (gold["rows"] + blank)[:size]
    partners = _partners([*map(_cells, given)], [*map(_cells, wanted)])
    pairs = [(header, gold["columns"]), *((given[partners[n]], wanted[n]) for n in range(size))]
    return [
        list(zip_longest(_verdicts(_cells(said), _cells(row)), row, said)) for said, row in pairs
    ]


def _table(given: JsonObject) -> tuple[list[Json], list[list[Json]]]:
    __tracebackhide__ = True
    columns, rows = given.get("columns") or [], given.get("rows")
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in (columns, *rows)):
        raise WrongAnswer("invalid", '"columns" must be a list, and "rows" a list of lists')
    if len(rows) > MAX_ROWS:
        raise WrongAnswer("invalid", f"the table has over {MAX_ROWS} rows")
    return columns, rows


def _cells(row: Sequence[Json]) -> list[_Cell]:
    return [_cell(value) for value in row]


def _cell(value: Json) -> _Cell:
    if type(value) in (int, float):
        return Decimal(str(value))
    return None if value is None else _SPACE_BY_A_SIGN.sub("", normalised(as_text(value))) or None


def _verdicts(given: list[_Cell], gold: list[_Cell]) -> Iterator[str | None]:
    for place, (said, wanted) in enumerate(zip_longest(given, gold)):
        if wanted is not None:
            yield "missed" if said is None else "right" if _same(said, wanted) else "wrong"
        else:
            yield None if said is None else "invented" if place < len(gold) else "extra"


def _same(said: str | Decimal, wanted: str | Decimal) -> bool:
    if isinstance(said, Decimal) and isinstance(wanted, str) and not re.match(r"-?0\d", wanted):
        size = digit_readings(wanted.removeprefix("-")).get(".") if wanted[-1].isdigit() else None
        return size is not None and said == (-size if wanted[0] == "-" else size)
    return said == wanted


def _partners(given: list[list[_Cell]], gold: list[list[_Cell]]) -> dict[int, int]:
    """The given row for each of the gold's: the most right cells, and then the fewest faults."""
    if given == gold:
        return {n: n for n in range(len(gold))}
    heavy = 1 + sum(map(len, (*given, *gold)))
    compared = ((Counter(filter(None, _verdicts(said, row))) for row in gold) for said in given)
    worth = [[heavy * counts["right"] - counts.total() for counts in row] for row in compared]
    return {row: said for said, row in best_pairs(worth).items()}
