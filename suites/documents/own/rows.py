"""A gold file while it is read, and the cells of one of its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchproof.core.errors import BadInput, suggestion
from benchproof.core.images import Image
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.documents import Document, Documents
from benchproof.loaders.files import Faults
from benchproof.loaders.gold_values import is_blank, why_spoilt
from benchproof.loaders.spelling import fold, tidy
from benchproof.loaders.unread import Unread
from benchproof.parsing.refusals import says_nothing
from benchproof.suites.documents.case import DocumentCase

# Columns that every gold file may have.
COMMON = ("id", "group", "task")
# A test that reads text takes it from either.
FILE_OR_TEXT = ("file", "text")
# If one blind guess is right this often, it comes near enough to every bar.
_MOST_GUESSED = 0.8


class Unknown(Exception):
    """The row's gold is blank, and `--blank=unknown` leaves it out."""


@dataclass
class Gold:
    test: str
    path: Path
    conventions: Conventions
    faults: Faults
    documents: Documents
    unread: Unread
    notes: list[str] = field(default_factory=list)
    # Names the spare columns of its policy's file.
    unread_elsewhere: str | None = None
    # Why no bar can be judged on these documents.
    no_verdict: str | None = None

    def check_guesses(self, guessable: Iterable[object], total: int, what: str) -> None:
        """`guessable` are those of the `total` gold values that could be given without looking."""
        most = max(Counter(guessable).values(), default=0)
        if most and most >= _MOST_GUESSED * total:
            self.no_verdict = (
                f"one guess, without looking, gets {most} of the {total} {what}: "
                "add other documents"
            )


@dataclass
class GoldRow:
    gold: Gold
    line: int
    cells: JsonObject
    # The documents that were read for it, each with its file's name if it has one.
    read: list[tuple[str | None, Document]] = field(default_factory=list)

    def cell(self, name: str) -> str:
        """As text, which is "" if it is blank or the file has no such column."""
        return _as_text(name, self.cells.get(name))

    def filled(self, name: str) -> str:
        if not (text := self.cell(name)):
            raise BadInput(f"`{name}` is blank: fill it in, or remove the row")
        return text

    def several(self, name: str) -> tuple[str, ...]:
        value = self.cells.get(name)
        parts = value if isinstance(value, list) else re.split(r"[;\n]", self.cell(name))
        return tuple(filter(None, (_as_text(name, part) for part in parts)))

    def answer(self, name: str) -> str | None:
        """None if the document holds no answer. A cell may also be blank as nobody filled it in."""
        text = self.cell(name)
        if not (is_blank(text) or says_nothing(text) or fold(text) == "no answer"):
            return text
        if self.cells.get(name, "") is None or self.gold.conventions.blank == "absent":
            return None
        if self.gold.conventions.blank == "unknown":
            raise Unknown
        raise BadInput(
            f"`{name}` is {repr(text) if text else 'blank'}: say --blank=absent if the document "
            "holds no answer, or --blank=unknown to leave the row out"
        )

    def label(self, name: str, labels: Sequence[str], advice: str = "") -> str:
        if not self.cell(name) and self.gold.conventions.blank == "unknown":
            raise Unknown
        text = self.filled(name)
        for label in labels:
            if fold(label) == fold(text):
                return label
        raise BadInput(
            f"`{name}` is {text!r:.80}, which is not one of {', '.join(labels):.150}. "
            f"{suggestion(text, labels)}{advice}".strip()
        )

    def document(self, kind: str, name: str = "file", pdf: str | None = None) -> Document:
        """`kind` is "text" or "images". A PDF is read as that too, unless `pdf` says otherwise."""
        if kind == "text" and self.cell("text"):
            if self.cell(name):
                raise BadInput(f"the row has both a `{name}` and a `text`: clear one")
            self.read.append((None, document := Document("text", text=self.cell("text"))))
            return document
        if not self.cell(name):
            raise BadInput(
                f"the row names no file in `{name}`" + ", and has no `text`" * (kind == "text")
            )
        file = self.gold.documents.paths.name(self.cell(name))
        document = self.gold.documents.read(file, pdf or kind)
        if document.source == {"text": "image", "images": "text"}[kind]:
            wanted = "text: give a .txt" if kind == "text" else "images: give a .png, .jpg, .tiff"
            raise BadInput(f"{file} is not for {self.gold.test}, which reads {wanted} or .pdf")
        self.read.append((file, document))
        return document

    def text(self) -> str:
        return self.document("text").text or ""

    def images(self, name: str = "file") -> tuple[Image, ...]:
        return self.document("images", name).images

    def name(self, column: str) -> str:
        return tidy(self.cell(column))


# A row's case, whose id, group and source are then filled in.
Builder = Callable[[GoldRow], DocumentCase]


@dataclass(frozen=True)
class Layout:
    """The columns of one test's gold file. `prepare` sees all the rows before any is built."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    prepare: Callable[[Gold, Sequence[GoldRow]], Builder]
    # Whether any other column is a field to extract, and not the user's own note.
    has_fields: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.required, *self.optional, *COMMON)))

    def check_unread(self, row: GoldRow, more: tuple[str, ...] = ()) -> None:
        advice = f"this test takes only {', '.join((*self.columns, *more))}"
        row.gold.unread.check(row.line, row.cells, (*self.columns, *more), advice)


def each_row(build: Builder) -> Callable[[Gold, Sequence[GoldRow]], Builder]:
    return lambda gold, rows: build


def _as_text(name: str, value: Json) -> str:
    if isinstance(value, list | dict):
        raise BadInput(f"`{name}` must be one value, not {value!r:.80}")
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "" if value is None else str(value).strip()
    if name != "text" and (why := why_spoilt(value)):
        raise BadInput(f"`{name}` is {text!r:.80}: {why}")
    return text
