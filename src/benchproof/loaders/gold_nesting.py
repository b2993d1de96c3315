"""Gold with objects and rows in it, laid out as columns: `vendor.name`, `items.price`."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from benchproof.core.extraction import MAX_ROWS, Kind
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.files import Faults
from benchproof.loaders.spelling import fold

_AS_JSON = re.compile(r"""\s*(?:\[\s*)?\{\s*["'].*[}\]]\s*|\[\]|\{\}""", re.DOTALL)

# A line, an object as it is written there, and the one that its gold values go into.
Holder = tuple[int, JsonObject, JsonObject]


@dataclass
class Column:
    """The cells of one field in the whole file. Of a `nested` one, only those that are blank."""

    path: str
    name: str
    cells: list[tuple[int, Json]] = field(default_factory=list)
    # For each cell, the object that its value goes into.
    golds: list[JsonObject] = field(default_factory=list)
    nested: Kind | None = None
    parts: list["Column"] = field(default_factory=list)
    # Its rows, each with its line.
    rows: list[Holder] = field(default_factory=list)

    def with_parts(self) -> Iterator["Column"]:
        yield self
        for part in self.parts:
            yield from part.with_parts()


def columns_of(
    holders: Sequence[Holder],
    stated: Collection[str],
    is_blank: Callable[[Json], bool],
    faults: Faults,
    prefix: str = "",
) -> list[Column]:
    """A field of a `stated` type is not opened. A key that an inner object lacks is blank."""
    names = dict.fromkeys(name for _, cells, _ in holders for name in cells)
    columns = {name: Column(prefix + name, name) for name in names}
    spellings: dict[str, str] = {}
    for line, cells, gold in holders:
        for name in cells if prefix else ():
            # Or each row would have to answer null for the spelling that it lacks.
            if (usual := spellings.setdefault(fold(name), name)) not in cells:
                faults.add(line, f"`{prefix}{name}` is `{prefix}{usual}` elsewhere: spell it alike")
        for name in names if prefix else cells:
            columns[name].cells.append((line, cells.get(name, "")))
            columns[name].golds.append(gold)
    for column in columns.values():
        if fold(column.path) not in stated and (inner := _opened(column, is_blank, faults)):
            column.parts = columns_of(inner, stated, is_blank, faults, f"{column.path}.")
    return list(columns.values())


def unpacked(cell: Json) -> Json:
    """A spreadsheet's cell may hold an object or rows as JSON. Raises ValueError if that is bad."""
    if isinstance(cell, str) and _AS_JSON.fullmatch(cell):
        try:
            return json.loads(cell, parse_float=Decimal)
        except (RecursionError, ArithmeticError):
            raise ValueError("it is too deep or too large") from None
    return cell


def _opened(column: Column, is_blank: Callable[[Json], bool], faults: Faults) -> list[Holder]:
    """The objects within its cells, if it has any. Their gold is put in its place, still empty."""
    values = []
    for line, cell in column.cells:
        try:
            values.append(unpacked(cell))
        except ValueError as why:
            faults.add(line, f"`{column.path}` is not valid JSON: {why}")
            values.append(None)
    if not (kind := next(filter(None, map(_nesting, values)), None)):
        return []
    cells, inner = zip(column.cells, values, column.golds, strict=True), []
    column.nested, column.cells, column.golds = kind, [], []
    for (line, _), value, gold in cells:
        items = value if isinstance(value, list) else [value]
        if value in (None, [], {}) or is_blank(value):
            column.cells.append((line, value if isinstance(value, str) else None))
            column.golds.append(gold)
        elif _nesting(value) != kind or not all(isinstance(item, dict) for item in items):
            shape = "a list of objects" if kind == "rows" else "an object"
            faults.add(line, f"`{column.path}` must be {shape} throughout, not {value!r:.60}")
        elif len(items) > MAX_ROWS:
            faults.add(line, f"`{column.path}` has over {MAX_ROWS} rows: split the document")
        else:
            own: list[Holder] = [(line, item, {}) for item in items]
            gold[column.name] = [each for *_, each in own] if kind == "rows" else own[0][2]
            inner += own
    column.rows = inner if kind == "rows" else []
    return inner


def _nesting(value: Json) -> Kind | None:
    if isinstance(value, list):
        return "rows" if any(isinstance(item, dict) and item for item in value) else None
    return "object" if isinstance(value, dict) and value else None
