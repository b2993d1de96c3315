"""Cases in memory become a file beside the evidence, which is then loaded as any other.

So they meet the same checks, and `verify`, `regrade` and a resume find them again.
"""

import csv
import hashlib
import io
import os
import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from pathlib import Path, PurePath
from typing import Any

import msgspec

from benchproof.core.atomic import replacing
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.settings import RunSettings
from benchproof.loaders.prompts import IMAGES
from benchproof.loaders.row_kinds import fits_a_kind
from benchproof.loaders.spelling import fold
from benchproof.loaders.spreadsheets import FILE, LABEL_NAMES, TEXT_NAMES

_encode = msgspec.json.Encoder(decimal_format="number").encode


def with_cases(cases: Any, options: JsonObject) -> JsonObject:
    """The options, with those that say which cases to run."""
    if cases is None:
        return options
    if isinstance(cases, PurePath) or (isinstance(cases, str) and re.search(r"[./\\]", cases)):
        return options | {"cases": cases}
    if isinstance(cases, Mapping) or not isinstance(cases, Iterable):
        raise BadInput("`cases` must be a path, a suite's name, a DataFrame or a list of rows")
    rows = [cases] if isinstance(cases, str) else _rows(cases, options)
    if not rows:
        raise BadInput("`cases` is empty")
    if all(isinstance(row, str) for row in rows):
        if "suite" in options:
            raise BadInput("`cases` names a suite: leave out `suite`")
        return options | {"suite": rows}
    others = {name: value for name, value in options.items() if name != "suite"}
    return others | {"cases": _saved(rows, str(options.get("suite", "cases")), options)}


def _rows(table: Any, options: JsonObject) -> list[Any]:
    if not hasattr(table, "reset_index") or not hasattr(table, "columns"):
        return list(table)
    # Unlike `to_dict`, a column's own array does not turn a float32's 0.1 into 0.10000000149.
    columns = [(str(name), column.array) for name, column in table.items()]
    index, names = table.index, {fold(name) for name, _ in columns}
    texts = options.get("text_column", "")
    named = [
        *(texts if isinstance(texts, list | tuple) else [texts]),
        options.get("label_column", ""),
    ]
    read = {*TEXT_NAMES, *LABEL_NAMES, "id", "group", "task", *(fold(str(each)) for each in named)}
    if index.nlevels > 1 or fold(str(index.name)) in read - names:
        columns += [(str(n), index.get_level_values(n).array) for n in index.names if n is not None]
    elif index.is_unique and names.isdisjoint(("id", "task id")):
        # Rows that are merely numbered get the ids that they have in a file.
        columns += [("id", index.map(str))] * (index.tolist() != [*range(len(index))])
    keys = [name for name, _ in columns]
    if twice := [name for name in keys if keys.count(name) > 1]:
        raise BadInput(f"two columns are named `{twice[0]}`: rename one")
    return [dict(zip(keys, row, strict=True)) for row in zip(*(c for _, c in columns), strict=True)]


def _saved(given: list[Any], suite: str, options: JsonObject) -> Path:
    if not re.fullmatch(r"\w[\w. -]*", suite):
        raise BadInput(f"`suite` names these cases and their file, so it cannot be {suite!r}")
    home = RunSettings(results_dir=str(options.get("results_dir", "results"))).results_folder
    rows = [
        _row(row, number, (home / "cases/any").resolve()) for number, row in enumerate(given, 1)
    ]
    is_flat = not any(isinstance(cell, list | dict) for row in rows for cell in row.values())
    names = {fold(key) for row in rows for key in row}
    has_labels = FILE not in names and names & {"label", "category", "class", "intent"}
    # JSON lines lose nothing, but only a sheet can list documents or call its labels `answer`.
    if is_flat and not any(map(fits_a_kind, rows)) and not has_labels:
        text = io.StringIO()
        sheet = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
        sheet.writeheader()
        sheet.writerows(rows)
        content, extension = text.getvalue().encode(), "csv"
    else:
        content, extension = b"".join(_encode(row) + b"\n" for row in rows), "jsonl"
    path = home / "cases" / hashlib.sha256(content).hexdigest()[:16] / f"{suite}.{extension}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        (path.parent / ".gitignore").write_text("*\n")
        with replacing(path) as draft:
            draft.write_bytes(content)
    except OSError as fault:
        raise BadInput(f"cannot write evidence in {home}: {fault.strerror}") from None
    return path


def _row(given: Any, number: int, folder: Path) -> JsonObject:
    if not isinstance(given, Mapping):
        raise BadInput(f"row {number} is a {type(given).__name__}: give a dict for each case")
    row = {}
    for key, value in given.items():
        try:
            _encode(cell := _cell(value))
        except (TypeError, ValueError, ArithmeticError) as fault:
            raise BadInput(f"row {number}, `{key}`: {fault}") from None
        # One missing value turns a column of whole numbers into floats.
        cell = int(cell) if isinstance(cell, Decimal) and cell == int(cell) else cell
        row[str(key)] = _seen_from(folder, cell) if fold(str(key)) in (*IMAGES, FILE) else cell
    return row


def _seen_from(folder: Path, cell: Json) -> Json:
    """A file's paths start from its own folder, and those in memory from the current one."""
    if isinstance(cell, list):
        return [_seen_from(folder, each) for each in cell]
    return os.path.relpath(cell, folder) if isinstance(cell, str) and os.path.isfile(cell) else cell


def _cell(value: Any) -> Json:
    """What a file would hold. Any kind of missing value is null."""
    if type(value).__name__ == "datetime64":
        return _cell(value.astype("datetime64[us]").item())
    if isinstance(value, Enum):
        return _cell(value.value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, str | PurePath):
        return str(value)
    if isinstance(value, Integral):
        return value if isinstance(value, bool) else int(value)
    if isinstance(value, Real | Decimal):
        number = Decimal(str(value))
        if number.is_infinite():
            raise ValueError("it is infinite: give a number, or None")
        return None if number.is_nan() else number
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, Mapping):
        return {str(_cell(key)): _cell(each) for key, each in value.items()}
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return [_cell(each) for each in value]
    if hasattr(value, "item"):
        return _cell(value.item())
    raise TypeError(f"a {type(value).__name__} cannot be stored: give text, or the path of a file")
