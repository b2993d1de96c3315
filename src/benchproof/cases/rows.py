"""Case files in JSONL. The keys of each row say which kind it is."""

from collections.abc import Callable
from dataclasses import dataclass

from benchproof.cases import decision_rows, jevbench
from benchproof.cases.fields import check_keys
from benchproof.cases.jsonl import read_rows
from benchproof.cases.reading import Reading
from benchproof.errors import BadInput
from benchproof.plain import JsonObject


@dataclass(frozen=True)
class RowKind:
    name: str
    needs: tuple[str, ...]
    takes: tuple[str, ...]
    read: Callable[[Reading, int, JsonObject], None]


# A row is of the kind that it lacks the fewest keys of; the first of those on a tie.
KINDS = (
    RowKind("decision", decision_rows.NEEDS, decision_rows.TAKES, decision_rows.read_row),
    RowKind("JevBench", jevbench.NEEDS, jevbench.TAKES, jevbench.read_row),
)


def read_jsonl(reading: Reading) -> None:
    for line, row in read_rows(reading.path, reading.faults):
        with reading.faults.at(line):
            _kind_of(row).read(reading, line, row)


def _kind_of(row: JsonObject) -> RowKind:
    kind = min(KINDS, key=lambda kind: sum(key not in row for key in kind.needs))
    try:
        check_keys(row, kind.needs, kind.takes)
    except BadInput as fault:
        raise BadInput(f"as a {kind.name} row: {fault}") from None
    return kind
