"""A spreadsheet that is one table, cell for cell as it is shown."""

import csv
from pathlib import Path
from typing import Any

from benchproof.core.errors import BadInput
from benchproof.loaders.files import MB, check_file, open_text
from benchproof.loaders.gold_values import why_spoilt
from benchproof.loaders.spreadsheets import is_blank
from benchproof.loaders.xlsx import NO_STORED_VALUE, reading_workbook

MAX_BYTES = 4 * MB
MAX_CELLS = 200_000
_EXTENSIONS = (".csv", ".tsv", ".xlsx")

Cells = list[list[str]]


def read_gold_table(path: Path) -> Cells:
    """Equally long rows, without those and the columns that are blank. A blank cell is ""."""
    check_file(path, MAX_BYTES)
    if (extension := path.suffix.lower()) not in _EXTENSIONS:
        known = ", ".join(_EXTENSIONS)
        raise BadInput(f"{path} has an unknown extension: save it as one of {known}")
    rows = _workbook(path) if extension == ".xlsx" else _delimited(path)
    rows = [[cell.strip() for cell in row] for row in rows if not is_blank(row)]
    if not rows:
        raise BadInput(f"{path} is empty")
    for cell in (cell for row in rows for cell in row):
        if why := why_spoilt(cell):
            raise BadInput(f"a cell of {path} is {cell!r:.80}: {why}")
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    return [list(row) for row in zip(*columns, strict=True)]


def _delimited(path: Path) -> Cells:
    """The separator is the one that gives every row as many cells."""
    with open_text(path) as file:
        lines = file.readlines()
    even = []
    for separator in "\t" if path.suffix.lower() == ".tsv" else ",;\t":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            rows = [row for row in reader if not is_blank(row)]
        except csv.Error:
            continue
        if not rows or (len(rows[0]) > 1 and len(set(map(len, rows))) == 1):
            even.append(rows)
    if not even:
        raise BadInput(
            f"the rows of {path} do not all have the same two or more cells: remove a title, "
            "fill in short rows, and put quotes around a cell that holds the separator"
        )
    if len(even) > 1 and even[0]:
        raise BadInput(f"several separators fit {path}: save it as .tsv or .xlsx")
    return even[0]


def _workbook(path: Path) -> Cells:
    """The text of merged cells is in each of them."""
    import openpyxl

    with reading_workbook(path, MAX_BYTES):
        book, written = (openpyxl.load_workbook(path, data_only=only) for only in (True, False))
        sheets = [s for s in book.worksheets if s.sheet_state == "visible"]
        if any(sheet.max_row * sheet.max_column > MAX_CELLS for sheet in sheets):
            raise BadInput(f"{path} spans over {MAX_CELLS:,} cells: copy the table to a new file")
        sheets = [s for s in sheets if any(v is not None for row in s.values for v in row)]
        if len(sheets) != 1:
            raise BadInput(f"{path} must have its table on one sheet: hide any others")
        [sheet] = sheets
        formulas = written[sheet.title]
        rows = [[_shown(path, c, formulas[c.coordinate]) for c in row] for row in sheet.iter_rows()]
        for merged in sheet.merged_cells.ranges:
            for row, column in merged.cells:
                rows[row - 1][column - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        return rows


def _shown(path: Path, cell: Any, written: Any) -> str:
    value, where = cell.value, f"{cell.coordinate} of {path}"
    if value is None:
        if written.data_type == "f" and cell.data_type == "n":
            raise BadInput(f"{where} {NO_STORED_VALUE}")
        return ""
    if isinstance(value, str):
        return value
    if type(value) not in (int, float) or cell.number_format not in ("General", "@"):
        raise BadInput(
            f"{where} is not stored as it is shown: save the table as CSV, which keeps "
            "numbers and dates as shown"
        )
    return f"{value:.15g}"
