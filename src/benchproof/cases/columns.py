"""Finding a spreadsheet's header, and which of its columns hold what."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchproof.cases.spelling import fold
from benchproof.errors import BadInput

HEADER_WITHIN = 50
# The first name of each is taken even beside the others.
TEXT_NAMES = ("text", "state", "message", "input", "prompt", "content", "body", "sentence")
LABEL_NAMES = ("label", "expected", "gold", "answer", "category", "class", "intent", "target")

# A row's first line in the file, and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Columns:
    """Positions in a row. `names` ends at the last column that has a name."""

    names: tuple[str, ...]
    text: int
    label: int
    id: int | None
    group: int | None
    task: int | None


@dataclass(frozen=True)
class Sheet:
    """The rows below the header: none is blank, and each has a cell for every named column."""

    columns: Columns
    rows: list[Row]


@dataclass(frozen=True)
class Wanted:
    """The columns that the user named, if any."""

    text: str | None = None
    label: str | None = None

    def likeness(self, cells: Sequence[str]) -> tuple[int, int]:
        """How like a header a row is: the wanted columns that it has, then its filled cells."""
        names = [fold(cell) for cell in cells]
        found = sum(any(name in names for name in choices) for choices in self._choices())
        return found, sum(map(bool, names))

    def is_header(self, cells: Sequence[str]) -> bool:
        return self.likeness(cells)[0] == 2

    def header_among(self, rows: Iterable[Row]) -> Row:
        """The first row with both columns; else the likeliest, for `columns` to explain."""
        rows = list(rows)
        headers = (row for row in rows if self.is_header(row[1]))
        return next(headers, None) or max(rows, key=self._rank, default=(1, []))

    def columns(self, header: Sequence[str]) -> Columns:
        names = [fold(cell) for cell in header]
        while names and not names[-1]:
            names.pop()
        texts, labels = self._choices()
        # A column that the user named for one part is no candidate for the other.
        text = _required(names, texts, "text", self.text, taken=self.label)
        label = _required(names, labels, "label", self.label, taken=self.text)
        if text == label:
            raise BadInput("--text-column and --label-column name the same column")
        others = (_position(names, name) for name in ("id", "group", "task"))
        id_, group, task = (None if found in (text, label) else found for found in others)
        return Columns(tuple(names), text, label, id_, group, task)

    def _rank(self, row: Row) -> tuple[int, bool]:
        found, filled = self.likeness(row[1])
        return found, filled > 1

    def _choices(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return (
            TEXT_NAMES if self.text is None else (fold(self.text),),
            LABEL_NAMES if self.label is None else (fold(self.label),),
        )


def _required(
    names: list[str], choices: tuple[str, ...], part: str, given: str | None, taken: str | None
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
    raise BadInput(
        f"no {part} column {among}: head one `{part}`, or name it with --{part}-column=NAME"
    )


def _position(names: list[str], name: str) -> int | None:
    if names.count(name) > 1:
        raise BadInput(f"two columns are named `{name}`: rename one")
    return names.index(name) if name in names else None
