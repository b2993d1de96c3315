"""A spreadsheet or JSON lines as rows of named cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.loaders.files import Faults, check_file
from benchproof.loaders.formats import (
    JSON_LINES,
    RECORDS,
    SPREADSHEETS,
    GivenFile,
    NumberedRow,
    read_records,
    read_spreadsheet,
    unknown_extension,
    with_floats,
)
from benchproof.loaders.spelling import fold, tidy, usual_spellings
from benchproof.loaders.spreadsheets import NamedColumns, Sheet
from benchproof.loaders.unread import Unread
from benchproof.loaders.xlsx import NumberCell

__all__ = [
    "JSON_LINES",
    "SPREADSHEETS",
    "NumberedRow",
    "Table",
    "as_table",
    "read_table",
    "tidy_identities",
    "unknown_extension",
]


@dataclass(frozen=True)
class Table:
    """Every row has every column. A blank cell is "", and so is a key that a JSON row lacks.

    A spreadsheet's cells are text without spaces around it; a JSON row's values are as written.
    """

    columns: tuple[str, ...]
    rows: list[NumberedRow]


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    faults: Faults | None = None,
    source: GivenFile | None = None,
) -> Table:
    """The rows of a file of any format, or one `BadInput` that lists its bad lines.

    The `required` and `optional` columns are spelt as given here, however the file spells them.
    An optional column that the file lacks is left out. Other columns keep their own headings.
    With `faults`, bad lines go there, for the caller to raise with its own.
    """
    check_file(path)
    found, source = faults or Faults(path), source or GivenFile(path)
    if source.extension in SPREADSHEETS:
        sheet = read_spreadsheet(source, found, NamedColumns(tuple(required)))
        table = as_table(sheet, [*required, *optional], found)
    elif source.extension in RECORDS:
        table = _from_json(source, found, required, optional)
    else:
        raise unknown_extension(path, (*SPREADSHEETS, *RECORDS))
    if faults is None or not table.rows:
        found.raise_any()
    if not table.rows:
        raise BadInput(f"{path} holds no cases")
    return table


def as_table(sheet: Sheet, known: Sequence[str], faults: Faults) -> Table:
    spellings = {fold(name): name for name in known}
    pairs = zip(sheet.columns.names, sheet.columns.headings, strict=True)
    names = [spellings.get(name, heading) for name, heading in pairs]
    rows = []
    for line, cells in sheet.rows:
        texts = (cell if isinstance(cell, NumberCell) else cell.strip() for cell in cells)
        named = list(zip(names, texts, strict=False))
        # The first column may be the unnamed row numbers that pandas writes.
        if any(text and not name for name, text in named[1:]):
            faults.add(line, "a cell lies in a column with no name: name the column, or clear it")
        rows.append((line, {name: text for name, text in named if name}))
    return Table(tuple(filter(None, names)), rows)


def _from_json(
    source: GivenFile, faults: Faults, required: Sequence[str], optional: Sequence[str]
) -> Table:
    spellings = {fold(name): name for name in (*required, *optional)}
    rows = []
    for line, row in read_records(source, Unread(faults)):
        named = {spellings.setdefault(fold(key), key.strip()): row[key] for key in row}
        if len(named) < len(row):
            faults.add(line, "two keys differ only in case or spacing: rename one")
        elif lacking := [f"`{name}`" for name in required if name not in named]:
            faults.add(line, f"missing {', '.join(lacking)}")
        else:
            rows.append((line, with_floats(named)))
    blank = dict.fromkeys((name for _, row in rows for name in row), "")
    return Table(tuple(blank), [(line, blank | row) for line, row in rows])


def tidy_identities(table: Table) -> None:
    """Give each row an `id`, `group` and `task`, which may be blank, without slips of typing."""
    tasks = usual_spellings(row.get("task", "") for _, row in table.rows)
    for _, row in table.rows:
        row |= {key: tidy(row.get(key, "")) for key in ("id", "group")}
        row["task"] = tasks[row.get("task", "")]
