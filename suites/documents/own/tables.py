"""Tables: each image's gold is a spreadsheet of its own, or `columns` and `rows` in JSON."""

from itertools import pairwise

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.loaders.gold_tables import read_gold_table
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.own.rows import GoldRow, Layout, each_row
from benchproof.suites.documents.tables import make_case


def _table(row: GoldRow) -> DocumentCase:
    images, is_inline = row.images(), bool(row.cells.get("columns") or row.cells.get("rows"))
    if is_inline == bool(row.cell("table")):
        raise BadInput(
            "give the gold either as a spreadsheet in `table`, or as `columns` and `rows`"
        )
    gold = _inline(row) if is_inline else _from_file(row)
    if not any(cell for cells in gold["rows"] for cell in cells):
        raise BadInput("the gold table has no cell below its headings")
    return make_case(images, gold, id="")


def _inline(row: GoldRow) -> JsonObject:
    columns, rows = row.cells.get("columns"), row.cells.get("rows")
    if not isinstance(rows, list) or not all(isinstance(each, list) for each in (columns, *rows)):
        raise BadInput("`columns` must be a JSON list, and `rows` a list of lists")
    if odd := [
        c for each in (columns, *rows) for c in each or () if type(c) not in (str, int, type(None))
    ]:
        raise BadInput(f"write the cell {odd[0]!r:.40} in quotes, exactly as it is printed")
    header, *body = (
        [None if c in (None, "") else str(c) for c in each or ()] for each in (columns, *rows)
    )
    return {"columns": header, "rows": body}


def _from_file(row: GoldRow) -> JsonObject:
    name, stated = row.gold.documents.paths.name(row.cell("table")), row.name("header_rows")
    grid = read_gold_table(row.gold.path.parent / name)
    if stated not in ("", "1", "2"):
        raise BadInput(f"`header_rows` is {stated!r:.40}: give 1 or 2")
    top = grid[0]
    if not stated and any(cell in ("", left) for left, cell in pairwise(top)):
        raise BadInput(
            f"the first row of {name} has blank or merged headings: remove a title above the "
            "table, or say in a column `header_rows` whether its headings take 1 row or 2"
        )
    depth = int(stated or 1)
    columns = _joined(top, grid[1]) if depth == 2 and grid[1:] else top
    header, *body = ([cell or None for cell in cells] for cells in (columns, *grid[depth:]))
    return {"columns": header, "rows": body}


def _joined(top: list[str], below: list[str]) -> list[str]:
    """In a CSV, a merged heading stands only above the first of its sub-headings."""
    names, spanning = [], ""
    for heading, sub in zip(top, below, strict=True):
        spanning = (heading or spanning) if sub and sub != heading else ""
        names.append(f"{spanning} / {sub}" if spanning else heading or sub)
    return names


TABLES = Layout(("file",), ("table", "header_rows", "columns", "rows"), each_row(_table))
