"""JSON lines of a text and a label, as the spreadsheet that has the same columns."""

from itertools import islice
from pathlib import Path

from benchproof.core.json_types import as_text
from benchproof.loaders.columns import Sheet, Wanted
from benchproof.loaders.files import Faults
from benchproof.loaders.jsonl import read_rows
from benchproof.loaders.rows import fits_a_kind
from benchproof.loaders.sheets import read_header
from benchproof.loaders.spelling import fold
from benchproof.loaders.unread import is_filled

# An `answer` or a `target` may be free text, which must not pass for a list of classes.
_CLASSES = {"label", "category", "class", "intent"}
# The first rows may lack a key.
_ROWS_SEEN = 10


def holds_labelled_texts(path: Path, wanted: Wanted) -> bool:
    head = [row for _, row in islice(read_rows(path, Faults(path)), _ROWS_SEEN)]
    names = [*map(fold, {key for row in head for key in row})]
    if any(map(fits_a_kind, head)) or not wanted.is_header(names) or wanted.lists_documents(names):
        return False
    return wanted != Wanted() or not _CLASSES.isdisjoint(names)


def read_as_sheet(faults: Faults, wanted: Wanted) -> Sheet:
    rows = list(read_rows(faults.path, faults))
    keys = list(dict.fromkeys(key for _, row in rows for key in row))
    columns = read_header(faults, wanted, (rows[0][0], keys))
    kept = []
    for line, row in rows:
        if isinstance(row.get(label := keys[columns.key]), list | dict):
            faults.add(line, f"`{label}` must be one label, not {row[label]!r:.80}")
        else:
            values = (row.get(key) for key in keys)
            kept.append((line, [as_text(value) if is_filled(value) else "" for value in values]))
    return Sheet(columns, kept)
