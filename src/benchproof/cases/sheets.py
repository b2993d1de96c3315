"""What is done to a spreadsheet's rows whichever kind of file they came from."""

from collections.abc import Iterable
from functools import lru_cache

from benchproof.cases.columns import Columns, Row, Sheet, Wanted
from benchproof.cases.reading import Reading
from benchproof.cases.spelling import fold
from benchproof.errors import BadInput

_TOTALS = {"total", "totals", "grand total", "sum"}
_folded = lru_cache(maxsize=1024)(fold)  # Labels repeat.


def is_blank(cells: Iterable[str]) -> bool:
    return not any(map(str.strip, cells))


def read_header(reading: Reading, wanted: Wanted, header: Row) -> Columns:
    line, cells = header
    if is_blank(cells):
        raise BadInput(f"{reading.path} holds no cases")
    try:
        return wanted.columns(cells)
    except BadInput as fault:
        reading.faults.add(line, str(fault))
        reading.faults.raise_any()  # No row can be read without its columns.
        raise


def make_sheet(reading: Reading, columns: Columns, above: list[Row], rows: list[Row]) -> Sheet:
    """Keep the rows that are cases. Any other would add its label to the options."""
    width = len(columns.names)
    kept = []
    for line, cells in rows:
        if not is_blank(cells[width:]):
            reading.faults.add(
                line,
                "a cell lies beyond the last named column: name its column, "
                "or join a text that was split at a separator",
            )
        elif line == rows[-1][0] and _is_totals(cells):
            reading.faults.add(line, "this looks like a row of totals: remove it, or move it up")
        elif not _repeats_header(columns, cells):
            kept.append((line, cells))
    # What is above the header is passed over as a title, but sorting can put cases there.
    labels = {cells[columns.label].strip() for _, cells in kept} - {""}
    for line, cells in above:
        if len(cells) >= width and cells[columns.label].strip() in labels:
            reading.faults.add(line, "this looks like a case: move it below the header")
    return Sheet(columns, kept)


def _is_totals(cells: list[str]) -> bool:
    return next(filter(None, map(fold, cells)), "").rstrip(":") in _TOTALS


def _repeats_header(columns: Columns, cells: list[str]) -> bool:
    """As in exports that were joined end to end."""
    return all(_folded(cells[i]) == columns.names[i] for i in (columns.label, columns.text))
