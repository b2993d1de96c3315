"""CSV and TSV. A stray quote or separator is reported, as it would swallow or shift cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager

from benchproof.loaders.files import MAX_BYTES, Faults, open_text
from benchproof.loaders.spreadsheets import (
    HEADER_WITHIN,
    Columns,
    HeaderFinder,
    Row,
    Sheet,
    is_blank,
    make_sheet,
    read_header,
)

SEPARATORS = ",;\t|"
_QUOTING = 'put the whole cell in quotes, and write each quote inside it as ""'


def read_delimited(faults: Faults, wanted: HeaderFinder) -> Sheet:
    with open_text(faults.path) as file:
        lines = file.readlines()
    with _long_cells():
        separator, header = _find_header(lines[:HEADER_WITHIN], wanted)
        columns = read_header(faults, wanted, header)
        above = list(_records(lines[: header[0] - 1], separator, 1))
        rows = list(_records(lines, separator, header[0], faults))[1:]
    # A space after the separator is prose, unless the header has one too.
    spaced = f"{separator} " if f"{separator} " in lines[header[0] - 1] else separator
    rows = _without_swallowed(rows, lines, spaced, columns, faults)
    rows = _without_shifted(rows, separator, len(header[1]), columns, faults)
    return make_sheet(faults, columns, above, rows)


@contextmanager
def _long_cells() -> Iterator[None]:
    """The limit on a cell is global, and by default less than a long document."""
    before = csv.field_size_limit(MAX_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _find_header(head: list[str], wanted: HeaderFinder) -> tuple[str, Row]:
    """The separator is the one that splits a header into the wanted columns; data has no say."""
    declared = re.match(r'"?sep=([^\w\n" ])', head[0], re.IGNORECASE) if head else None
    found = [
        (separator, wanted.header_among(_records(head, separator, 1)))
        for separator in (declared[1] if declared else SEPARATORS)
    ]

    def rank(candidate: tuple[str, Row]) -> tuple[float, bool, int, int]:
        line, cells = candidate[1]
        known, filled = wanted.likeness(cells)
        return known, filled > 1, -line, filled

    return max(found, key=rank)


def _records(
    lines: list[str], separator: str, first: int, faults: Faults | None = None
) -> Iterator[Row]:
    """The rows from line `first` on that are not blank. With `faults`, quoting is checked."""
    reader = csv.reader(
        lines[first - 1 :], delimiter=separator, skipinitialspace=True, strict=faults is not None
    )
    while (line := first + reader.line_num) <= len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            if faults:
                faults.add(line, f"a quote is not closed where its cell ends: {_QUOTING}")
        else:
            if not is_blank(cells):
                yield line, cells


def _without_swallowed(
    rows: list[Row], lines: list[str], separator: str, columns: Columns, faults: Faults
) -> list[Row]:
    """Two stray quotes make valid CSV of the rows between them: one cell of several lines."""
    width = len(columns.names)
    signatures = {columns.signature(cells) for _, cells in rows if len(cells) >= width} - {""}

    def reads_as_row(text: str) -> bool:
        cells = text.split(separator)
        fits = len(cells) >= width and is_blank(cells[width:])
        return fits and columns.signature(cells) in signatures

    kept = []
    for line, cells in rows:
        last = line + sum(cell.count("\n") for cell in cells)
        if last > line and sum(map(reads_as_row, lines[line - 1 : last])) > 1:
            faults.add(
                line,
                f"a quote joins lines {line} to {last}, which look like separate rows: "
                f"{_QUOTING}; if they are one row, save the file as .xlsx",
            )
        else:
            kept.append((line, cells))
    return kept


def _without_shifted(
    rows: list[Row], separator: str, header_width: int, columns: Columns, faults: Faults
) -> list[Row]:
    """Even a blank extra cell can mean a shift, unless every row ends in one."""
    named = len(columns.names)
    narrowest = min((len(cells) for _, cells in rows if len(cells) >= named), default=named)
    kept = []
    for line, cells in rows:
        count = len(cells)
        if count == header_width or (count == narrowest and is_blank(cells[named:])):
            kept.append((line, cells))
            continue
        advice = (
            f"put quotes around a cell that holds {separator!r}"
            if count > named
            else "fill in the row, or put quotes around a cell of several lines"
        )
        faults.add(line, f"the header has {named} cells and this row has {count}: {advice}")
    return kept
