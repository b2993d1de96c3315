"""Finding a spreadsheet's header, and which of its columns hold what."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchproof.cases.spelling import fold, tidy
from benchproof.errors import BadInput

HEADER_WITHIN = 50
FILE = "file"
# The first name of each is taken even beside the others.
TEXT_NAMES = ("text", "state", "message", "input", "prompt", "content", "body", "sentence")
LABEL_NAMES = ("label", "expected", "gold", "answer", "category", "class", "intent", "target")

# A row's first line in the file, and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Columns:
    """A header, up to its last column that has a name: as it is written, and folded."""

    headings: tuple[str, ...]
    names: tuple[str, ...]
    # The column whose cells tell a row of data from any other line.
    key: int

    def telltale(self, cells: Sequence[str]) -> str:
        """What rows of data have in common: a label, or the extension of a file."""
        cell = cells[self.key].rstrip().strip('"')
        return os.path.splitext(cell)[1].lower() if self.names[self.key] == FILE else cell


@dataclass(frozen=True)
class Sheet:
    """The rows below the header: none is blank, and each has a cell for every named column."""

    columns: Columns
    rows: list[Row]


class Sought:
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
class Named(Sought):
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
                _position(names, name)
        return names.index(FILE if FILE in names else fold(self.required[-1]))


DOCUMENTS = Named((FILE,))


@dataclass(frozen=True)
class Positions:
    """Where a row of labelled texts has its parts."""

    text: int
    label: int
    id: int | None
    group: int | None
    task: int | None


@dataclass(frozen=True)
class Wanted(Sought):
    """A text and a label, in the columns that the user named if any; or else documents."""

    text: str | None = None
    label: str | None = None

    def lists_documents(self, names: Sequence[str]) -> bool:
        """Beside a text and a label, a `file` column is only a note of where the text is from."""
        return FILE in names and self == Wanted() and self._share(names) < 1

    def share_among(self, names: Sequence[str]) -> float:
        return 1 if self.lists_documents(names) else self._share(names)

    def key_among(self, names: Sequence[str]) -> int:
        if self.lists_documents(names):
            return DOCUMENTS.key_among(names)
        return self.positions(names).label

    def positions(self, names: Sequence[str]) -> Positions:
        texts, labels = self._choices()
        # A column that the user named for one part is no candidate for the other.
        text = _required(names, texts, "text", self.text, taken=self.label)
        label = _required(names, labels, "label", self.label, taken=self.text)
        if text == label:
            raise BadInput("--text-column and --label-column name the same column")
        others = (_position(names, name) for name in ("id", "group", "task"))
        return Positions(text, label, *(None if at in (text, label) else at for at in others))

    def _share(self, names: Sequence[str]) -> float:
        return sum(any(name in names for name in choices) for choices in self._choices()) / 2

    def _choices(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return (
            TEXT_NAMES if self.text is None else (fold(self.text),),
            LABEL_NAMES if self.label is None else (fold(self.label),),
        )


def _required(
    names: Sequence[str], choices: tuple[str, ...], part: str, given: str | None, taken: str | None
) -> int:
    found = [name for name in choices if name and name in names]
    if given is None and taken is not None:
        found = [name for name in found if name != fold(taken)]
    if len(found) > 1 and found[0] != part:
        raise BadInput(f"{' or '.join(found)} could be the {part}: choose with --{part}-column")
    if found and (position := _position(names, found[0])) is not None:
        return position
    among = f"among the columns {[name for name in names if name]}"
    if given is not None:
        raise BadInput(f"--{part}-column={given} is not {among}")
    documents = "; or list documents in a column `file`" * (part == "text")
    raise BadInput(
        f"no {part} column {among}: head one `{part}`, or name it with --{part}-column=NAME"
        + documents
    )


def _position(names: Sequence[str], name: str) -> int | None:
    if names.count(name) > 1:
        raise BadInput(f"two columns are named `{name}`: rename one")
    return names.index(name) if name in names else None
