"""Extraction cases: JSONL rows of a prompt and its fields, or a spreadsheet of documents."""

import json
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache

from benchproof.core.chat import Hints, Reply
from benchproof.core.errors import BadInput
from benchproof.core.extraction import ExtractionCase, Field, fields_instruction, fields_schema
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.documents import Document
from benchproof.loaders.gold_fields import read_gold, with_currencies
from benchproof.loaders.prompts import enclosed
from benchproof.loaders.row_values import read_name, read_object, read_paths, read_text
from benchproof.loaders.spreadsheets import FILE, Sheet
from benchproof.loaders.tabular import NumberedRow, as_table, tidy_identities

DEFAULT_REQUEST = "Extract the fields from the document."
_NOT_FIELDS = (FILE, "id", "group", "task")


def read_extraction_rows(file: CaseFile, rows: list[NumberedRow], conventions: Conventions) -> None:
    """All at once, since a field has one type in the whole file."""
    cells = {}
    for line, row in rows:
        with file.faults.at(line):
            cells[line] = read_object(row, "fields", "names and their values")
    fields, gold = read_gold(list(cells.items()), conventions, file.faults)
    documents = file.documents
    for line, row in (each for each in rows if each[0] in cells):
        with file.faults.at(line):
            given = [documents.read(name, "images") for name in read_paths(row, "images")]
            if not all(each.images for each in given):
                raise BadInput("`images` names a text file: give that as `file`")
            given += [documents.read(row[FILE])] if row.get(FILE) else []
            asked = with_currencies([fields[k] for k in cells[line] if k in fields], cells[line])
            first = row.get(FILE) or next(iter(read_paths(row, "images")), None)
            about = row | {FILE: first and documents.paths.name(first)}
            _add(file, line, about, read_text(row, "prompt").strip(), given, asked, gold[line])


def read_document_sheet(
    file: CaseFile, sheet: Sheet, request: str | None, conventions: Conventions
) -> None:
    table = as_table(sheet, _NOT_FIELDS, file.faults)
    if not table.rows:
        return
    names = [name for name in table.columns if name not in _NOT_FIELDS]
    if not names:
        raise BadInput(f"{file.path} has no field: beside `file`, add a column for each")
    cells = [(line, {name: row[name] for name in names}) for line, row in table.rows]
    fields, gold = read_gold(cells, conventions, file.faults)
    documents = file.documents
    tidy_identities(table)
    request = (request or "").strip() or DEFAULT_REQUEST
    for line, row in table.rows:
        with file.faults.at(line):
            document, name = documents.read(row[FILE]), documents.paths.name(row[FILE])
            about = row | {FILE: name, "id": row["id"] or name}
            asked = with_currencies(fields.values(), row)
            _add(file, line, about, request, [document], asked, gold[line])


def _add(
    file: CaseFile,
    line: int,
    about: JsonObject,
    request: str,
    documents: Sequence[Document],
    fields: tuple[Field, ...],
    gold: JsonObject,
) -> None:
    if not any(each != {} for each in gold.values()) and not file.faults.count:
        raise BadInput("no field has a value to score: fill one in, or remove the row")
    text = next((each.text for each in documents if each.text), None)
    images = tuple(image for each in documents for image in each.images)
    instruction, schema = _asking(fields)
    slices = {"task": read_name(about, "task") or "extraction", "type": "extraction"}
    case = ExtractionCase(
        id=read_name(about, "id") or f"line-{line}",
        suite=file.suite,
        # Rows about one document are not independent.
        group=read_name(about, "group") or about[FILE],
        slices=slices | {"source": documents[-1].source if documents else "text"},
        prompt="\n\n".join([request, *enclosed(text), instruction]),
        # With no file and no image, the document is somewhere in the user's own prompt.
        hints=Hints(schema=schema, document=text if documents else request),
        images=images,
        fields=fields,
        gold=gold,
        right=_says({field.name: gold.get(field.name) for field in fields}),
        wrong=(_says({field.name: near_miss(field, gold.get(field.name)) for field in fields}),),
    )
    file.add(line, case)


@lru_cache(maxsize=256)
def _asking(fields: tuple[Field, ...]) -> tuple[str, JsonObject]:
    return fields_instruction(fields), fields_schema(fields)


def _says(answer: JsonObject) -> tuple[Reply]:
    return (Reply(json.dumps(answer, ensure_ascii=False)),)


def near_miss(field: Field, gold: Json) -> Json:
    if field.parts:
        inner = gold[0] if gold and field.is_list else gold or {}
        missed = {part.name: near_miss(part, inner.get(part.name)) for part in field.parts}
        return [missed] if field.is_list else missed
    if gold is None:
        made_up = {"amount": 1, "number": 1, "date": "2000-01-01", "boolean": True}
        item = made_up.get(field.item_kind, "x")
        return [item] if field.is_list else item
    if field.kind in ("amount", "number"):
        return int(Decimal(str(gold))) + 2
    if field.kind == "date":
        return str(date.fromordinal(date.fromisoformat(gold).toordinal() - 1))
    if field.kind == "boolean":
        return not gold
    return f"{gold}0" if field.kind in ("text", "code") else None
