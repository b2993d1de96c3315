"""Excel workbooks. The line of a row is its number in the sheet."""

import warnings
import zipfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

from benchproof.cases.columns import HEADER_WITHIN, Row, Sheet, Sought
from benchproof.cases.files import Faults, check_size
from benchproof.cases.sheets import is_blank, make_sheet, read_header
from benchproof.errors import BadInput


class NumberCell(str):
    """A cell that the workbook stores as a number, so its point is a decimal point."""

    __slots__ = ()


def read_xlsx(faults: Faults, wanted: Sought) -> Sheet:
    sheets = _visible_sheets(faults.path)
    headers = {name: wanted.header_among(rows[:HEADER_WITHIN]) for name, rows in sheets.items()}
    with_cases = [name for name, (_, cells) in headers.items() if wanted.is_header(cells)]
    if len(with_cases) > 1:
        raise BadInput(
            f"{faults.path} has cases on several sheets ({', '.join(with_cases)}): "
            "hide all but one, or save each as its own file"
        )
    name = max(headers, key=lambda name: wanted.likeness(headers[name][1]), default="")
    header = headers.get(name, (1, []))
    columns = read_header(faults, wanted, header)
    width = len(columns.names)
    below = [(n, cells + [""] * (width - len(cells))) for n, cells in sheets[name] if n > header[0]]
    above = [row for row in sheets[name] if row[0] < header[0]]
    return make_sheet(faults, columns, above, below)


def _number(value: float, form: str) -> str:
    """With the 15 digits that Excel keeps, and as it shows 19% and 00123."""
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if "%" in form and '"' not in form and "\\%" not in form:
        return NumberCell(f"{(number * 100).normalize():f}%")
    if form.startswith("00") and not form.strip("0"):
        return f"{number:f}".zfill(len(form))
    return NumberCell(f"{number:f}")


def _visible_sheets(path: Path) -> dict[str, list[Row]]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def as_cell(cell: Any) -> str:
        value = cell.value
        if type(value) in (int, float):
            return _number(value, cell.number_format or "")
        # Excel stores a carriage return as _x000D_.
        return "" if value is None else unescape(str(value)).replace("\r\n", "\n")

    sheets = {}
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(part.file_size for part in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # About styles, which are not read.
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    # Some writers state too small a range, and openpyxl would stop at its end.
                    sheet.reset_dimensions()
                    rows = ([*map(as_cell, row)] for row in sheet.iter_rows())
                    sheets[sheet.title] = [r for r in enumerate(rows, 1) if not is_blank(r[1])]
    except BadInput:
        raise
    except Exception as fault:  # openpyxl passes on whatever its zip and XML readers raise.
        raise BadInput(
            f"cannot read {path} as a workbook ({fault}): save it as .xlsx, with no password"
        ) from None
    return sheets
