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
# Only a writer that quotes its cells doubles the quotes inside them.
_QUOTED = re.compile(r'"(?:[^"]|"")++"')
_QUOTING = 'put the whole cell in quotes, and write each quote inside it as ""'


def read_delimited(faults: Faults, wanted: HeaderFinder, encoding: str | None = None) -> Sheet:
    with open_text(faults.path, encoding) as file:
        lines = file.readlines()
    with _long_cells():
        separator, header = _find_header(lines[:HEADER_WITHIN], wanted)
        columns = read_header(faults, wanted, header)
        start, width = header[0], len(header[1])
        head = lines[start - 1] if start else ""
        above = list(_records(lines[: max(start - 1, 0)], separator, 1))
        of_quotes = Faults(faults.path)
        rows = [r for r in _records(lines, separator, start or 1, of_quotes) if r[0] > start]
    # A space after the separator is prose, unless the header has one too.
    spaced = f"{separator} " if f"{separator} " in head else separator
    rows = _without_swallowed(rows, lines, spaced, columns, of_quotes)
    may_be_bare = separator == "\t" and '"' not in head
    bare = _with_bare_quotes(lines, start, width) if may_be_bare else []
    if len(bare) > len(rows):
        rows = bare
    else:
        faults.extend(of_quotes)
    rows = _without_shifted(rows, separator, width, columns, faults)
    return make_sheet(faults, columns, above, rows)


def _with_bare_quotes(lines: list[str], start: int, width: int) -> list[Row]:
    """Much tab-separated text is written with no quoting. Then each line is a whole row."""
    numbered = enumerate(lines[start:], start + 1)
    rows = [(n, line.rstrip("\n").split("\t")) for n, line in numbered if line.strip()]
    is_quoted = any(_QUOTED.fullmatch(cell) for _, cells in rows for cell in cells if '""' in cell)
    return [] if is_quoted or any(len(cells) != width for _, cells in rows) else rows


@contextmanager
def _long_cells() -> Iterator[None]:
    """The limit on a cell is global, and by default less than a long document."""
    before = csv.field_size_limit(MAX_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _find_header(head: list[str], wanted: HeaderFinder) -> tuple[str, Row]:
    """The separator is the one that splits a header into the wanted columns."""
    declared = re.match(r'"?sep=([^\w\n" ])', head[0], re.IGNORECASE) if head else None
    found = [
        (separator, wanted.header_among(_records(head, separator, 1)))
        for separator in (declared[1] if declared else SEPARATORS)
    ]

    def rank(candidate: tuple[str, Row]) -> tuple[float, ...]:
        separator, (line, cells) = candidate
        if not line:  # The user gave the header, so only the data can tell. Tabs are never prose.
            width, rows = len(cells), (row for _, row in _records(head, separator, 1))
            quoted = sum(len(row) >= width and is_blank(row[width:]) for row in rows)
            bare = sum(text.count(separator) == width - 1 for text in head)
            return max(quoted, bare), separator == "\t"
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
