"""Invoices, contracts, scans and receipts: a `file`, and a column for each field."""

import re
from collections.abc import Sequence
from dataclasses import replace

from benchproof.core.errors import BadInput
from benchproof.core.extraction import Field, kinds_of
from benchproof.loaders.extraction_rows import near_miss
from benchproof.loaders.gold_fields import read_gold, with_currencies
from benchproof.loaders.unread import check_fields
from benchproof.suites.documents import contracts, invoices, receipts
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.forms import Form
from benchproof.suites.documents.own.rows import (
    COMMON,
    FILE_OR_TEXT,
    Builder,
    Gold,
    GoldRow,
    Layout,
    Unknown,
)


def _check_meaning(row: GoldRow, fields: Sequence[Field]) -> None:
    """Values of the right type that are not what the prompt asks for, so no model gives them."""
    for field in (each for each in fields if each.kind in ("code", "amount")):
        cell = row.cell(field.name)
        if field.name == "currency" and not re.fullmatch(r"[A-Za-z]{3}", cell):
            raise BadInput(f"`currency` is {cell!r:.80}: write its ISO code, such as EUR or USD")
        if field.kind == "amount" and "%" in cell:
            raise BadInput(f"`{field.name}` is {cell!r:.80}: write the sum of money, not a rate")


def _layout(form: Form, kind: str, *, takes_either: bool = True) -> Layout:
    """`kind` is what the test reads. If it `takes_either`, `--pdf` says how it gets a PDF."""

    def prepare(gold: Gold, rows: Sequence[GoldRow]) -> Builder:
        others = (*COMMON, *FILE_OR_TEXT)
        cells = [(r.line, {k: v for k, v in r.cells.items() if k not in others}) for r in rows]
        check_fields(gold.path, cells[0][1], gold.conventions.types())
        for row in rows if kind == "images" else ():
            text = {"text": row.cells.get("text")}
            gold.unread.check(row.line, text, (), f"{gold.test} gives the model only the `file`")
        fields, values = read_gold(cells, gold.conventions, gold.faults, known=form.fields)
        if not fields and not gold.faults.count:
            raise BadInput(
                f"{gold.path} has no field: beside `file`, add a column for each, "
                f"such as {form.fields[0].name}"
            )
        every = [value for each in values.values() for value in each.values()]
        gold.check_guesses((value for value in every if value is None), len(every), "fields")
        own = replace(form, fields=tuple(fields.values()))
        kinds = kinds_of(fields.values())
        if new := kinds_of(f for f in own.fields if f not in form.fields).items():
            gold.notes.append(f"field types: {','.join(map('='.join, new))}")

        def build(row: GoldRow) -> DocumentCase:
            document = row.document(kind, pdf=gold.conventions.pdf if takes_either else None)
            if not (known := values[row.line]):
                raise Unknown
            _check_meaning(row, [f for f in own.fields if f in form.fields and known.get(f.name)])
            case = replace(own, fields=with_currencies(own.fields, row.cells)).make_case(
                document.text or document.images,
                known,
                id="",
                suite="",
                slips=[{name: near_miss(fields[name], value) for name, value in known.items()}],
                unscored=fields.keys() - known.keys(),
            )
            return replace(case, graded_with=kinds)

        return build

    return Layout(
        ("file",), ("text", *(field.name for field in form.fields)), prepare, has_fields=True
    )


INVOICES = _layout(invoices.FORM, "text")
CONTRACTS = _layout(contracts.FORM, "text")
SCANNED_INVOICES = _layout(invoices.FORM, "images")
# The time that a text layer takes says nothing of the time that a picture does.
RECEIPTS = _layout(receipts.FORM, "images", takes_either=False)
