"""Case files in JSONL. The keys of each row say which kind it is."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.loaders import code_rows, decision_rows, jevbench, text_rows
from benchproof.loaders.case_file import Reading
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.fields import check_keys, lacking
from benchproof.loaders.files import open_text
from benchproof.loaders.framing import BEFORE_THE_PROMPT, FRAMING, IMAGES, framed, with_prompt
from benchproof.loaders.jsonl import read_rows
from benchproof.loaders.quiz import as_choice_rows, option_keys
from benchproof.loaders.table import Record


@dataclass(frozen=True)
class RowKind:
    name: str
    needs: tuple[str, ...]
    takes: tuple[str, ...]
    # None where the rows are read together, at the end.
    read: Callable[[Reading, int, JsonObject], None] | None
    # Keys whose decimals it gets as `Decimal`, since a float keeps only 17 digits.
    exact: tuple[str, ...] = ()
    # Keys that `framed` reads for it.
    frames: tuple[str, ...] = ()

    @cached_property
    def optional(self) -> tuple[str, ...]:
        return self.takes + self.frames

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(self.needs + self.optional)

    @cached_property
    def title(self) -> str:
        return f"{'an' if self.name[0] in 'aeiou' else 'a'} {self.name} row"

    @cached_property
    def advice(self) -> str:
        return f"{self.title} takes only {', '.join(self.needs + self.optional)}"


# A row is of the kind that it lacks the fewest keys of; the first of those on a tie.
KINDS = (
    RowKind("decision", decision_rows.NEEDS, decision_rows.TAKES, decision_rows.read_row),
    RowKind("JevBench", jevbench.NEEDS, jevbench.TAKES, jevbench.read_row),
    RowKind(
        "choice",
        text_rows.CHOICE_NEEDS,
        text_rows.CHOICE_TAKES,
        text_rows.read_choice_row,
        exact=("options", "answer"),
        frames=FRAMING,
    ),
    RowKind(
        "number",
        text_rows.NUMBER_NEEDS,
        text_rows.NUMBER_TAKES,
        text_rows.read_number_row,
        exact=("answer", "tolerance"),
        frames=FRAMING,
    ),
    RowKind(
        "code",
        code_rows.CODE_NEEDS,
        code_rows.CODE_TAKES,
        code_rows.read_code_row,
        frames=(*BEFORE_THE_PROMPT, *IMAGES),
    ),
    RowKind(
        "HumanEval",
        code_rows.HUMANEVAL_NEEDS,
        code_rows.HUMANEVAL_TAKES,
        code_rows.read_humaneval_row,
    ),
    RowKind(
        "extraction",
        ("prompt", "fields"),
        ("id", "images", "file", "group", "task"),
        None,
        exact=("fields",),
        frames=BEFORE_THE_PROMPT,
    ),
)


_STORED_REPLIES = ("response", "completion", "reply")
_EXACT = frozenset(key for kind in KINDS for key in kind.exact)


def read_jsonl(reading: Reading, conventions: Conventions) -> None:
    if extractions := read_records(reading, _records(reading)):
        from benchproof.loaders.extraction_rows import read_extraction_rows

        read_extraction_rows(reading, extractions, conventions)
        reading.sort()


def read_records(reading: Reading, records: Iterable[Record]) -> list[Record]:
    """Adds the rows' cases, and returns the rows of a kind that is read together."""
    quizzes: list[Record] = []
    left: list[Record] = []

    def read(line: int, row: JsonObject) -> None:
        kind = _kind_of(row)
        reading.unread.check(line, row, kind.keys, kind.advice, _STORED_REPLIES)
        row = framed(reading, line, row, kind.frames)
        if kind.read:
            kind.read(reading, line, row)
        else:
            left.append((line, row))

    for line, row in records:
        with reading.faults.at(line):
            row = with_prompt(row)
            if _is_quiz(row):
                quizzes.append((line, row))
            else:
                read(line, row)
    for line, row in as_choice_rows(quizzes, reading.faults):
        with reading.faults.at(line):
            read(line, row)
    if quizzes:
        reading.sort()
    return left


def fits_a_kind(row: JsonObject) -> bool:
    return any(row.keys() >= {*kind.needs} for kind in KINDS)


def _records(reading: Reading) -> Iterator[Record]:
    with open_text(reading.path) as lines:
        sources = enumerate(lines, 1)
        for line, row in read_rows(reading.path, reading.faults):
            with reading.faults.at(line):
                if not _EXACT.isdisjoint(row):
                    source = next(text for number, text in sources if number == line)
                    row |= _exactly(source, (*_EXACT, *option_keys(row)))
                yield line, row


def _is_quiz(row: JsonObject) -> bool:
    """Beside `options` that only list their letters, the keys A, B and so on hold the texts."""
    if "answer" not in row or not (keys := option_keys(row)):
        return False
    # Beside a number, `a` and `b` are more likely the terms of a sum.
    if "a" in keys and not any(map(str.isalpha, str(row["answer"]))):
        return False
    # Null is how a table of several kinds lacks them. A sheet's blank cells were not filled in.
    is_described = any(row[key] is not None for key in keys)
    if is_described and row.get("options") not in (None, [*keys.values()]):
        raise BadInput(f"both `options` and {', '.join(keys)} give the options: keep one")
    return is_described


def _exactly(source: str, keys: tuple[str, ...]) -> JsonObject:
    try:
        row = json.loads(source.strip(), parse_float=Decimal)
    except ArithmeticError:
        raise BadInput("a number has too large an exponent") from None
    return {key: row[key] for key in keys if key in row}


def _kind_of(row: JsonObject) -> RowKind:
    # A table of several kinds is exported with nulls for the keys that a row does not use.
    whole = next((kind for kind in KINDS if None not in map(row.get, kind.needs)), None)
    kind = whole or min(
        KINDS,
        key=lambda kind: (
            sum(key not in row for key in kind.needs),
            sum(row.get(key) is None for key in kind.needs),
        ),
    )
    if not whole and any(key not in row for key in kind.needs):
        kind = min((kind, *KINDS), key=lambda kind: lacking(row, kind.needs))
    if row.get("choices") is not None and "options" not in row and "prompt" in kind.needs:
        raise BadInput(
            "call `choices` `options`, beside a `prompt`, and give one of them as `answer`: "
            "its text, never its position"
        )
    if not whole and lacking(row, kind.needs) == len(kind.needs):
        raise BadInput(
            f"no kind of row has the keys {', '.join(row):.120}: call them `prompt` and `answer` "
            "(a number, or one of `options`), `prompt` and `tests`, `prompt` and `fields`, "
            "`state` and `questions`, or `text` and `label`"
        )
    try:
        check_keys(row, kind.needs, kind.optional)
    except BadInput as fault:
        others = ", ".join(key for key in row if key not in kind.keys)
        hint = f" (it has {others:.120})" * bool(others and lacking(row, kind.needs))
        raise BadInput(f"as {kind.title}: {fault}{hint}") from None
    return kind
