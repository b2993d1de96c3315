"""Known label faults: a file that annotates a frozen set of cases, and changes nothing in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import JsonObject
from benchproof.loaders.files import MB, Faults, check_file
from benchproof.loaders.jsonl import read_rows

APPLIES = "applies"
_KEYS = ("suite", "id", "reason", "item_sha256")
_LARGEST = 16 * MB
# A suite and an id.
ItemKey = tuple[str, str]


@dataclass(frozen=True)
class LabelFault:
    suite: str
    id: str
    reason: str
    # With it, the entry lapses once the item is mended.
    item_sha256: str | None
    line: int

    def applies_to(self, item_sha256: str) -> bool:
        return self.item_sha256 in (None, item_sha256)


LabelFaults = Mapping[ItemKey, LabelFault]


def read_faults(file: str) -> LabelFaults:
    path = Path(file).expanduser()
    check_file(path, _LARGEST)
    bad_lines = Faults(path)
    found: dict[ItemKey, LabelFault] = {}
    for line, row in read_rows(path, bad_lines):
        with bad_lines.at(line):
            fault = _entry(row, line)
            if (first := found.setdefault((fault.suite, fault.id), fault)) is not fault:
                raise BadInput(f"{fault.id!r} is on line {first.line} too: keep one entry a case")
    bad_lines.raise_any()
    return found


def reason_for(faults: LabelFaults, suite: str, item: str, item_sha256: str) -> str | None:
    fault = faults.get((suite, item))
    return fault.reason if fault and fault.applies_to(item_sha256) else None


def standing(fault: LabelFault, hashes: Sequence[str]) -> str:
    """Whether an entry names anything, given the hashes of the rows that have its suite and id."""
    if any(map(fault.applies_to, hashes)):
        return APPLIES
    why = "the case has another hash" if hashes else "no row has this suite and id"
    return f"NAMES NOTHING: {why} (line {fault.line})"


def _entry(row: JsonObject, line: int) -> LabelFault:
    for key in row:
        if key not in _KEYS:
            raise BadInput(f"unknown key `{key}`. {suggestion(key, _KEYS)}Keys: {', '.join(_KEYS)}")
    if type(row.get("id")) is int:
        row["id"] = str(row["id"])
    for key in ("suite", "id", "reason"):
        if not isinstance(row.get(key), str) or not row[key].strip():
            raise BadInput(f"the entry needs `{key}`, as text")
    sha256 = row.get("item_sha256")
    if sha256 is not None and not re.fullmatch("[0-9a-f]{64}", str(sha256)):
        raise BadInput("`item_sha256` must be the 64 characters that the case's row has")
    return LabelFault(row["suite"], row["id"], row["reason"], sha256, line)
