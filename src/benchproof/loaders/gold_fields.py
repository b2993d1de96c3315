"""The fields of a file, their types, and each line's gold."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from benchproof.core.errors import BadInput, suggestion
from benchproof.core.extraction import NESTED, Field, Kind, has_value
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.field_kinds import OpenKind, infer_kind
from benchproof.loaders.files import Faults
from benchproof.loaders.gold_nesting import Column, columns_of, unpacked
from benchproof.loaders.gold_values import SKIP, forms_shown, gold_value, is_blank
from benchproof.loaders.spelling import fold
from benchproof.loaders.tabular import NumberedRow
from benchproof.parsing.amounts import parse_amount
from benchproof.parsing.field_values import items_of
from benchproof.parsing.refusals import says_nothing

MAX_FIELDS = 500


def read_gold(
    rows: Sequence[NumberedRow],
    conventions: Conventions,
    faults: Faults,
    known: Sequence[Field] = (),
) -> tuple[dict[str, Field], dict[int, JsonObject]]:
    """The fields by name, and each line's gold for `assert_fields`. Bad cells go to `faults`.

    `rows` hold only the fields' cells. A type is stated, `known`, or follows from the values.
    A blank that `--blank=unknown` leaves unscored is left out of its line's gold.
    """
    gold: dict[int, JsonObject] = {line: {} for line, _ in rows}
    stated = {fold(name): kind for name, kind in conventions.types().items()}
    given = {field.name: field for field in known}
    holders = [(line, cells, gold[line]) for line, cells in rows]
    outer = columns_of(holders, {*stated, *map(fold, given)}, is_blank, faults)
    columns = {each.path: each for column in outer for each in column.with_parts()}
    if len(columns) > MAX_FIELDS:
        raise BadInput(f"{faults.path} has over {MAX_FIELDS} fields: ask for fewer at a time")
    if len(columns) < sum(1 for column in outer for _ in column.with_parts()):
        raise BadInput(f"{faults.path} has a field both as `a.b` and as `b` within `a`: keep one")
    if strays := sorted(stated.keys() - set(map(fold, columns))):
        raise BadInput(
            f"--field-types names `{strays[0]}`, which is not a field of {faults.path}. "
            f"{suggestion(strays[0], columns)}Fields: {', '.join(columns):.400}"
        )
    fields: dict[str, Field] = {}
    tops = _fields(outer, stated, given, faults, fields)
    shown = {path: forms_shown(field, columns[path].cells) for path, field in fields.items()}
    anywhere = set().union(*shown.values())
    for path, field in fields.items():
        forms = shown[path] or anywhere
        _fill(columns[path], field, forms, conventions, faults, is_known=path in given)
    for column in () if faults.count else columns.values():
        for line in {line: None for line, _, row in column.rows if not has_value(row)}:
            faults.add(line, f"a row of `{column.path}` has no value to find it by: remove it")
    return {field.name: field for field in tops}, gold


def with_currencies(fields: Iterable[Field], cells: Mapping[str, Json]) -> tuple[Field, ...]:
    """The fields of one row, each with its cell's currency, as the gold holds bare numbers."""

    def marked(field: Field, cell: Json) -> Field:
        if field.parts:
            rows = [row for each in items_of(_unpacked(cell)) for row in items_of(each)]
            inner = [row for row in rows if isinstance(row, dict)]
            parts = (
                marked(part, [item for row in inner for item in items_of(row.get(part.name))])
                for part in field.parts
            )
            return replace(field, parts=tuple(parts))
        items = items_of(cell) if field.item_kind in ("amount", "number") else []
        found = {parse_amount(item).currency for item in items if isinstance(item, str)}
        return replace(field, currency=sign) if len(found) == 1 and (sign := found.pop()) else field

    return tuple(marked(field, cells.get(field.name)) for field in fields)


def _unpacked(cell: Json) -> Json:
    with suppress(ValueError):  # Its fault is listed already.
        return unpacked(cell)


def _fields(
    columns: Sequence[Column],
    stated: Mapping[str, str],
    known: Mapping[str, Field],
    faults: Faults,
    by_path: dict[str, Field],
) -> tuple[Field, ...]:
    """Those of these columns. `by_path` gains them, and their parts."""
    for column in columns:
        path, name = column.path, column.name
        kind = stated.get(fold(path)) or (known[path].kind if path in known else None)
        filled = [(n, cell) for n, cell in column.cells if cell is not None and not is_blank(cell)]
        try:
            if column.nested:
                if parts := _fields(column.parts, stated, known, faults, by_path):
                    by_path[path] = Field(name, column.nested, parts=parts)
                elif not faults.count:
                    raise BadInput(f"every part of `{path}` is skipped: say {path}={SKIP}")
            elif kind in NESTED:
                raise BadInput(f"--field-types: leave out {path}={kind}, which its values show")
            elif kind != SKIP:
                kind = cast(Kind, kind or infer_kind(path, filled))
                by_path[path] = replace(known.get(path) or Field(name, kind), kind=kind)
        except OpenKind as doubt:
            faults.add(doubt.line, str(doubt))
    return tuple(by_path[column.path] for column in columns if column.path in by_path)


def _fill(
    column: Column,
    field: Field,
    forms: set[str],
    conventions: Conventions,
    faults: Faults,
    is_known: bool,
) -> None:
    blanks = []
    for (line, cell), gold in zip(column.cells, column.golds, strict=True):
        # No vendor or order number is called `None`, as a value of the user's own field may be.
        if is_blank(cell, field.kind) or (is_known and type(cell) is str and says_nothing(cell)):
            blanks.append(line)
            if conventions.blank == "absent":
                gold[field.name] = None
            continue
        try:
            gold[field.name] = gold_value(field, cell, forms, conventions)
        except ValueError as why:
            faults.add(line, f"`{column.path}` is {str(cell)!r:.80}: {why}")
    if blanks and conventions.blank is None:
        faults.add(
            blanks[0],
            f"`{column.path}` is blank{f' in {len(blanks)} rows' * (len(blanks) > 1)}: say "
            "--blank=absent if the document has no such value, or --blank=unknown to not score it",
        )
