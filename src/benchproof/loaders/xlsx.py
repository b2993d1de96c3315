"""Excel workbooks. The line of a row is its number in the sheet."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from benchproof.core.errors import BadInput
from benchproof.loaders.files import MAX_BYTES, Faults, check_size
from benchproof.loaders.spreadsheets import (
    HEADER_WITHIN,
    HeaderFinder,
    Row,
    Sheet,
    is_blank,
    make_sheet,
    read_header,
)

NO_STORED_VALUE = "is a formula with no stored value: open and save the workbook in a spreadsheet"
_LITERAL = r'"[^"]*"|\\.|-'
# Text before or between the digits, as in "RE-"0000. After them it is only a unit.
_CODE_FORM = re.compile(rf"(?!-)0*(?:(?:{_LITERAL})+0+)+")


class NumberCell(str):
    """A cell that the workbook stores as a number, so its point is a decimal point."""

    __slots__ = ()


def read_xlsx(faults: Faults, wanted: HeaderFinder) -> Sheet:
    sheets, uncalculated = _visible_sheets(faults.path)
    headers = {name: wanted.header_among(rows[:HEADER_WITHIN]) for name, rows in sheets.items()}
    with_cases = [name for name, (_, cells) in headers.items() if wanted.is_header(cells)]
    with_cases = [name for name in with_cases if sheets[name]]
    if len(with_cases) > 1:
        raise BadInput(
            f"{faults.path} has cases on several sheets ({', '.join(with_cases)}): "
            "hide all but one, or save each as its own file"
        )
    name = max(with_cases or headers, key=lambda n: wanted.likeness(headers[n][1]), default="")
    header = headers.get(name, (1, []))
    columns = read_header(faults, wanted, header)
    width = len(columns.names)
    below = [(n, cells + [""] * (width - len(cells))) for n, cells in sheets[name] if n > header[0]]
    for line, place in uncalculated[name].items():
        if line > header[0]:
            faults.add(line, f"{place} {NO_STORED_VALUE}")
    if line := min(_picture_rows(faults.path, name) & dict(below).keys(), default=0):
        faults.add(
            line,
            "a picture in the workbook would not reach the model: "
            "save it as a file and give its path in a column `images`, or remove it",
        )
    below = [row for row in below if row[0] not in uncalculated[name]]
    above = [row for row in sheets[name] if row[0] < header[0]]
    return make_sheet(faults, columns, above, below)


def _picture_rows(path: Path, title: str) -> set[int]:
    """The lines on which a sheet's pictures start. Only a whole reading has them."""
    import openpyxl

    with reading_workbook(path), zipfile.ZipFile(path) as archive:
        if not any(name.startswith("xl/media/") for name in archive.namelist()):
            return set()
        sheet: Any = openpyxl.load_workbook(path)[title]
        corners = (getattr(picture.anchor, "_from", None) for picture in sheet._images)
        return {corner.row + 1 for corner in corners if corner}


def _number(value: float, form: str) -> str:
    """With the 15 digits that Excel keeps, and as it shows 19%, 00123 and RE-0417."""
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if "%" in form and '"' not in form and "\\%" not in form:
        return NumberCell(f"{(number * 100).normalize():f}%")
    if form.startswith("00") and not form.strip("0"):
        return f"{number:f}".zfill(len(form))
    if number >= 0 and number == int(number) and _CODE_FORM.fullmatch(form):
        return _as_code(str(int(number)), form)
    return NumberCell(f"{number:f}")


def _as_code(digits: str, form: str) -> str:
    """The digits fill the zeros from the right, and the first zero takes all that are left."""
    parts = re.findall(rf"{_LITERAL}|0", form)
    places = [place for place, part in enumerate(parts) if part == "0"]
    shown = [part[1:] if part[0] == "\\" else part.strip('"') for part in parts]
    digits = digits.zfill(len(places))
    extra = len(digits) - len(places) + 1
    for place, filling in zip(places, [digits[:extra], *digits[extra:]], strict=True):
        shown[place] = filling
    return "".join(shown)


@contextmanager
def reading_workbook(path: Path, limit: int = MAX_BYTES) -> Iterator[None]:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(part.file_size for part in archive.infolist()), limit)
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            yield
    except BadInput:
        raise
    except Exception as fault:  # openpyxl passes on whatever its zip and XML readers raise.
        raise BadInput(
            f"cannot read {path} as a workbook ({fault}): save it as .xlsx, with no password"
        ) from None


def _visible_cells(path: Path, *, values: bool) -> Iterator[tuple[str, Any]]:
    """Each sheet's name and rows, with its formulas' stored `values` or else the formulas."""
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True, data_only=values)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                # Some writers state too small a range, and openpyxl would stop at its end.
                sheet.reset_dimensions()
                yield sheet.title, sheet.iter_rows()


def _visible_sheets(path: Path) -> tuple[dict[str, list[Row]], dict[str, dict[int, str]]]:
    """The rows of each, and by line a cell whose formula was never calculated."""
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.utils.escape import unescape

    valueless = set()

    def as_cell(title: str, cell: Any) -> str:
        value = cell.value
        if type(value) in (int, float):
            return _number(value, cell.number_format or "")
        # A formula that gave "" has the type of text.
        if value is None and cell is not EMPTY_CELL and cell.data_type == "n":
            valueless.add((title, cell.coordinate))
        # Excel stores a carriage return as _x000D_.
        return "" if value is None else unescape(str(value)).replace("\r\n", "\n")

    sheets: dict[str, list[Row]] = {}
    uncalculated: dict[str, dict[int, str]] = defaultdict(dict)
    with reading_workbook(path):
        for title, cells in _visible_cells(path, values=True):
            rows = ([as_cell(title, cell) for cell in row] for row in cells)
            sheets[title] = [r for r in enumerate(rows, 1) if not is_blank(r[1])]
        for title, cells in _visible_cells(path, values=False) if valueless else ():
            for cell in (cell for row in cells for cell in row if cell.data_type == "f"):
                if (title, cell.coordinate) in valueless:
                    uncalculated[title].setdefault(cell.row, cell.coordinate)
    return sheets, uncalculated
