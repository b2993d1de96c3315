"""A spreadsheet of any format: its header, which columns hold what, and the rows that are cases."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from benchproof.core.errors import BadInput
from benchproof.loaders.check_rows import CHECK_KEYS
from benchproof.loaders.files import Faults
from benchproof.loaders.quiz import option_keys
from benchproof.loaders.spelling import fold, tidy

HEADER_WITHIN = 50
FILE = "file"
# The first name of each is taken even beside the others.
TEXT_NAMES = ("text", "state", "message", "input", "prompt", "content", "body", "sentence")
LABEL_NAMES = ("label", "expected", "gold", "answer", "category", "class", "intent", "target")
# The text, where no column has one of the names above.
_OTHER_TEXTS = ("question", "query", "problem", "utterance", "sms", "tweet", "review", "comment")
# In a sheet of questions.
PROMPT_NAMES = ("prompt", "question", "query")
QUESTION_NAMES = ("question", "query", "problem")
FREE_ANSWERS = ("answer", "expected", "gold", "target", "correct answer")
ANSWER_NAMES = (*FREE_ANSWERS, "label", "correct", "correct option", "answer key", "answerkey")
LISTS = ("options", "choices")
_CHECKS = frozenset(map(fold, CHECK_KEYS))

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
                _position(names, name)
        return names.index(FILE if FILE in names else fold(self.required[-1]))


DOCUMENTS = NamedColumns((FILE,))


@dataclass(frozen=True)
class Positions:
    """Where a row of labelled texts has its parts."""

    texts: tuple[int, ...]
    label: int
    id: int | None
    group: int | None
    task: int | None


@dataclass(frozen=True)
class CaseColumns(HeaderFinder):
    """A text and a label, in the columns that the user named if any; or questions; or documents."""

    texts: tuple[str, ...] = ()
    label: str | None = None

    def lists_documents(self, names: Sequence[str]) -> bool:
        """Beside a text and a label, a `file` column is only a note of where the text is from."""
        return FILE in names and self == CaseColumns() and self._share(names) < 1

    def asks_questions(self, names: Sequence[str]) -> bool:
        """Whether each row is a question of its own: it has options, or a number answers it."""
        named = [*map(fold, self.texts), fold(self.label or "")]
        rest = {*names}.difference(named)
        if rest & _CHECKS and "label" not in rest:
            return bool(self.texts or rest & {*PROMPT_NAMES, "input", "messages"})
        if option_keys(name for name in names if name in rest) or not rest.isdisjoint(LISTS):
            prompts = named[:1] if self.texts else (*QUESTION_NAMES, *TEXT_NAMES)
            answers = named[-1:] if self.label else ANSWER_NAMES
            return not ({*names}.isdisjoint(prompts) or {*names}.isdisjoint(answers))
        answers = {named[-1]} if self.label else {*names}
        if self.texts or answers.isdisjoint(FREE_ANSWERS) or "label" in answers:
            return False
        if "prompt" in names:
            framing = ("system", "messages", "tolerance", FILE)
            return "answer" in rest and not self.label and not rest.isdisjoint(framing)
        return not rest.isdisjoint(QUESTION_NAMES) and rest.isdisjoint(TEXT_NAMES)

    def share_among(self, names: Sequence[str]) -> float:
        is_whole = self.asks_questions(names) or self.lists_documents(names)
        return 1 if is_whole else self._share(names)

    def key_among(self, names: Sequence[str]) -> int:
        if self.asks_questions(names):
            prompt, answer = self.prompt_and_answer(names)
            return prompt if answer is None else answer
        if self.lists_documents(names):
            return DOCUMENTS.key_among(names)
        return self.positions(names).label

    def prompt_and_answer(self, names: Sequence[str]) -> tuple[int, int | None]:
        """A sheet of checks needs no answer, and its `messages` may stand for the prompt."""
        if len(self.texts) > 1:
            raise BadInput("give one --text-column for a quiz, and head a second text `context`")
        for name in filter(None, names):
            _position(names, name)
        prompts = PROMPT_NAMES if {*names} & {*PROMPT_NAMES} else TEXT_NAMES
        prompts = prompts if {*names} & {*prompts} else ("problem", "messages")
        if {*names} & _CHECKS and not (self.label or {*names} & {*ANSWER_NAMES}):
            return _required(names, prompts, "text", next(iter(self.texts), None), []), None
        (prompt,), answer = self._find(names, prompts, ANSWER_NAMES)
        return prompt, answer

    def positions(self, names: Sequence[str]) -> Positions:
        texts, label = self._find(names, _text_names(names), _label_names(names))
        others = (_position(names, name) for name in ("id", "group", "task"))
        return Positions(texts, label, *(None if at in (*texts, label) else at for at in others))

    def _find(
        self, names: Sequence[str], texts: tuple[str, ...], labels: tuple[str, ...]
    ) -> tuple[tuple[int, ...], int]:
        # A column that the user named for one part is no candidate for the other.
        given: Sequence[str | None] = self.texts or [None]
        found = [_required(names, texts, "text", each, [self.label or ""]) for each in given]
        label = _required(names, labels, "label", self.label, self.texts)
        if label in found:
            raise BadInput("--text-column and --label-column name the same column")
        return tuple(dict.fromkeys(found)), label

    def _share(self, names: Sequence[str]) -> float:
        texts = [*map(fold, self.texts)] or _text_names(names)
        labels = _label_names(names) if self.label is None else [fold(self.label)]
        return sum(any(name in names for name in choices) for choices in (texts, labels)) / 2


def _text_names(names: Sequence[str]) -> tuple[str, ...]:
    """Beside a `file`, a `comment` is a field of that document."""
    is_named = not {*names}.isdisjoint(TEXT_NAMES) or FILE in names
    return TEXT_NAMES if is_named else _OTHER_TEXTS


def _label_names(names: Sequence[str]) -> tuple[str, ...]:
    return ("labels",) if {*names}.isdisjoint((*LABEL_NAMES, FILE)) else LABEL_NAMES


def _required(
    names: Sequence[str], usual: tuple[str, ...], part: str, given: str | None, taken: Sequence[str]
) -> int:
    free = [name for name in usual if name not in map(fold, taken)]
    found = [name for name in (free if given is None else [fold(given)]) if name and name in names]
    if len(found) > 1 and found[0] != part:
        raise BadInput(f"{' or '.join(found)} could be the {part}: choose with --{part}-column")
    if found and (position := _position(names, found[0])) is not None:
        return position
    among = f"among the columns {[name[:40] for name in names if name]}"
    if given is not None:
        raise BadInput(f"--{part}-column={given} is not {among}")
    documents = "; or list documents in a column `file`" * (part == "text")
    documents += ". If the file has no header, give one: --columns=text,label or question,answer"
    raise BadInput(
        f"no {part} column {among}: head one `{part}`, or name it with --{part}-column=NAME"
        + documents
    )


def _position(names: Sequence[str], name: str) -> int | None:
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
    is_text = not others.isdisjoint((*TEXT_NAMES, *_OTHER_TEXTS))
    return is_text or fold(cells[columns.key]) in ("label", "category", "answer")


def _is_totals(cells: list[str]) -> bool:
    return next(filter(None, map(fold, cells)), "").rstrip(":") in _TOTALS


def _repeats_header(columns: Columns, cells: list[str]) -> bool:
    """As in exports that were joined end to end."""
    names = columns.written or columns.names
    if _folded(cells[columns.key]) != names[columns.key]:
        return False
    return sum(fold(cell) == name != "" for cell, name in zip(cells, names, strict=False)) > 1
