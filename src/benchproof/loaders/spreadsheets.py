"""A spreadsheet of any format: its header, which columns hold what, and the rows that are cases."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from benchproof.core.errors import BadInput
from benchproof.loaders.files import Faults
from benchproof.loaders.spelling import fold, tidy

HEADER_WITHIN = 50
FILE = "file"
# The first name of each is taken even beside the others.
TEXT_NAMES = ("text", "state", "message", "input", "prompt", "content", "body", "sentence")
LABEL_NAMES = ("label", "expected", "gold", "answer", "category", "class", "intent", "target")
# The text, where no column has one of the names above.
OTHER_TEXTS = ("question", "query", "problem", "utterance", "sms", "tweet", "review", "comment")
# In a sheet of questions.
PROMPT_NAMES = ("prompt", "question", "query")
QUESTION_NAMES = ("question", "query", "problem")
FREE_ANSWERS = ("answer", "expected", "gold", "target", "correct answer")
ANSWER_NAMES = (*FREE_ANSWERS, "label", "correct", "correct option", "answer key", "answerkey")
LISTS = ("options", "choices")

# A row's first line in the file, and its cells.
Row = tuple[int, list[str]]
_TOTALS = {
    *("total", "totals", "grand total", "subtotal", "sum"),
    # As Excel and its users label the row in other languages.
    *("summe", "gesamt", "gesamtsumme", "ergebnis", "gesamtergebnis", "total général", "somme"),
    *("total general", "suma", "totale", "totale complessivo", "totaal", "eindtotaal", "summa"),
}
_folded = lru_cache(maxsize=1024)(fold)  # Labels repeat.


@dataclass(frozen=True)
class Columns:
    """A header, up to its last column that has a name: as it is written, and folded."""

    headings: tuple[str, ...]
    names: tuple[str, ...]
    # The column whose cells tell a row of data from any other line.
    key: int
    # Its folded names in the file, if the user gave others.
    written: tuple[str, ...] = ()

    def signature(self, cells: Sequence[str]) -> str:
        """What rows of data have in common: a label, or the extension of a file."""
        cell = cells[self.key].rstrip().strip('"')
        return os.path.splitext(cell)[1].lower() if self.names[self.key] == FILE else cell


@dataclass(frozen=True)
class Sheet:
    """The rows below the header: none is blank, and each has a cell for every named column."""

    columns: Columns
    rows: list[Row]


class HeaderFinder:
    """The columns by which a header is known."""

    def likeness(self, cells: Sequence[str]) -> tuple[float, int]:
        """How like a header a row is: its share of the columns, then its filled cells."""
        names = [fold(cell) for cell in cells]
        return self.share_among(names), sum(map(bool, names))

    def is_header(self, cells: Sequence[str]) -> bool:
        return self._rank((0, list(cells))) == (1, True)

    def header_among(self, rows: Iterable[Row]) -> Row:
        """The first row with every column; else the likeliest, for `columns` to explain."""
        return max(rows, key=self._rank, default=(1, []))

    def columns(self, header: Sequence[str]) -> Columns:
        names = [fold(cell) for cell in header]
        while names and not names[-1]:
            names.pop()
        return Columns(tuple(map(tidy, header[: len(names)])), tuple(names), self.key_among(names))

    def share_among(self, names: Sequence[str]) -> float:
        raise NotImplementedError

    def key_among(self, names: Sequence[str]) -> int:
        """Raises `BadInput` if a column is lacking."""
        raise NotImplementedError

    def _rank(self, row: Row) -> tuple[float, bool]:
        share, filled = self.likeness(row[1])
        return share, filled > 1


@dataclass(frozen=True)
class NamedColumns(HeaderFinder):
    """Columns of known names. Every column is read, so no two may have one name."""

    required: tuple[str, ...]

    def share_among(self, names: Sequence[str]) -> float:
        return sum(fold(name) in names for name in self.required) / len(self.required)

    def key_among(self, names: Sequence[str]) -> int:
        if lacking := [f"`{name}`" for name in self.required if fold(name) not in names]:
            raise BadInput(
                f"no column {' or '.join(lacking)} among {[name for name in names if name]}: "
                f"the header needs {', '.join(self.required)}"
            )
        for name, count in Counter(filter(None, names)).items():
            if count > 1:
                position(names, name)
        return names.index(FILE if FILE in names else fold(self.required[-1]))


DOCUMENTS = NamedColumns((FILE,))


def position(names: Sequence[str], name: str) -> int | None:
    if names.count(name) > 1:
        raise BadInput(f"two columns are named `{name}`: rename one")
    return names.index(name) if name in names else None


def is_blank(cells: Iterable[str]) -> bool:
    return not any(map(str.strip, cells))


def read_header(faults: Faults, wanted: HeaderFinder, header: Row) -> Columns:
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
        elif _repeats_header(columns, cells):
            continue
        elif columns.written and line == rows[0][0] and _is_named_as_header(columns, cells):
            faults.add(line, "this looks like a header: rename its columns with --columns=OLD=NEW")
        else:
            kept.append((line, cells))
    # What is above the header is passed over as a title, but sorting can put cases there.
    signatures = {columns.signature(cells) for _, cells in kept} - {""}
    for line, cells in above:
        if len(cells) >= width and columns.signature(cells) in signatures:
            faults.add(line, "this looks like a case: move it below the header")
    return Sheet(columns, kept)


def _is_named_as_header(columns: Columns, cells: list[str]) -> bool:
    others = {fold(cell) for at, cell in enumerate(cells) if at != columns.key}
    is_text = not others.isdisjoint((*TEXT_NAMES, *OTHER_TEXTS))
    return is_text or fold(cells[columns.key]) in ("label", "category", "answer")


def _is_totals(cells: list[str]) -> bool:
    return next(filter(None, map(fold, cells)), "").rstrip(":") in _TOTALS


def _repeats_header(columns: Columns, cells: list[str]) -> bool:
    """As in exports that were joined end to end."""
    names = columns.written or columns.names
    if _folded(cells[columns.key]) != names[columns.key]:
        return False
    return sum(fold(cell) == name != "" for cell, name in zip(cells, names, strict=False)) > 1
