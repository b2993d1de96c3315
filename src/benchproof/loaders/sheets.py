"""What is done to a spreadsheet's rows whichever kind of file they came from."""

from collections.abc import Iterable
from functools import lru_cache

from benchproof.core.errors import BadInput
from benchproof.loaders.columns import Columns, Row, Sheet, Sought
from benchproof.loaders.files import Faults
from benchproof.loaders.spelling import fold

_TOTALS = {
    *("total", "totals", "grand total", "subtotal", "sum"),
    # As Excel and its users label the row in other languages.
    *("summe", "gesamt", "gesamtsumme", "ergebnis", "gesamtergebnis", "total général", "somme"),
    *("total general", "suma", "totale", "totale complessivo", "totaal", "eindtotaal", "summa"),
}
_folded = lru_cache(maxsize=1024)(fold)  # Labels repeat.


def is_blank(cells: Iterable[str]) -> bool:
    return not any(map(str.strip, cells))


def read_header(faults: Faults, wanted: Sought, header: Row) -> Columns:
    line, cells = header
    if is_blank(cells):
        raise BadInput(f"{faults.path} holds no cases")
    try:
        return wanted.columns(cells)
    except BadInput as fault:
        faults.add(line, str(fault))
        faults.raise_any()  # No row can be read without its columns.
        raise


def make_sheet(faults: Faults, columns: Columns, above: list[Row], rows: list[Row]) -> Sheet:
    """Keep the rows that are cases. Any other would add its label to the options."""
    width = len(columns.names)
    kept = []
    for line, cells in rows:
        if not is_blank(cells[width:]):
            faults.add(
                line,
                "a cell lies beyond the last named column: name its column, "
                "or join a text that was split at a separator",
            )
        elif line == rows[-1][0] and _is_totals(cells):
            faults.add(line, "this looks like a row of totals: remove it, or move it up")
        elif not _repeats_header(columns, cells):
            kept.append((line, cells))
    # What is above the header is passed over as a title, but sorting can put cases there.
    telltales = {columns.telltale(cells) for _, cells in kept} - {""}
    for line, cells in above:
        if len(cells) >= width and columns.telltale(cells) in telltales:
            faults.add(line, "this looks like a case: move it below the header")
    return Sheet(columns, kept)


def _is_totals(cells: list[str]) -> bool:
    return next(filter(None, map(fold, cells)), "").rstrip(":") in _TOTALS


def _repeats_header(columns: Columns, cells: list[str]) -> bool:
    """As in exports that were joined end to end."""
    if _folded(cells[columns.key]) != columns.names[columns.key]:
        return False
    return (
        sum(fold(cell) == name != "" for cell, name in zip(cells, columns.names, strict=False)) > 1
    )
