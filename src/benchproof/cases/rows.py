"""Case files in JSONL. The keys of each row say which kind it is."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from benchproof.cases import code_rows, decision_rows, jevbench, text_rows
from benchproof.cases.conventions import Conventions
from benchproof.cases.fields import check_keys, lacking
from benchproof.cases.files import open_text
from benchproof.cases.jsonl import read_rows
from benchproof.cases.reading import Reading
from benchproof.errors import BadInput
from benchproof.plain import JsonObject


@dataclass(frozen=True)
class RowKind:
    name: str
    needs: tuple[str, ...]
    takes: tuple[str, ...]
    # None where the rows are read together, at the end.
    read: Callable[[Reading, int, JsonObject], None] | None
    # Keys whose decimals it gets as `Decimal`, since a float keeps only 17 digits.
    exact: tuple[str, ...] = ()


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
    ),
    RowKind(
        "number",
        text_rows.NUMBER_NEEDS,
        text_rows.NUMBER_TAKES,
        text_rows.read_number_row,
        exact=("answer", "tolerance"),
    ),
    RowKind("code", code_rows.CODE_NEEDS, code_rows.CODE_TAKES, code_rows.read_code_row),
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
    ),
)


def read_jsonl(reading: Reading, conventions: Conventions) -> None:
    extractions = []
    with open_text(reading.path) as lines:
        sources = enumerate(lines, 1)
        for line, row in read_rows(reading.path, reading.faults):
            with reading.faults.at(line):
                kind = _kind_of(row)
                if kind.exact:
                    source = next(text for number, text in sources if number == line)
                    row |= _exactly(source, kind.exact)
                if kind.read:
                    kind.read(reading, line, row)
                else:
                    extractions.append((line, row))
    if extractions:
        from benchproof.cases.extraction_rows import read_extraction_rows

        read_extraction_rows(reading, extractions, conventions)
        reading.sort()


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
    try:
        check_keys(row, kind.needs, kind.takes)
    except BadInput as fault:
        article = "an" if kind.name[0] in "aeiou" else "a"
        raise BadInput(f"as {article} {kind.name} row: {fault}") from None
    return kind
