"""How long a small document takes: receipts in images, one after another."""

from collections.abc import Sequence

from benchproof.core.extraction import Field
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded, Report
from benchproof.suites.documents.case import dice
from benchproof.suites.documents.field_figures import field_report
from benchproof.suites.documents.fields_case import FieldsCase, Form
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.pictures.wear import random_wear
from benchproof.suites.documents.receipts.speed import speed_report
from benchproof.suites.documents.receipts.till import (
    RETURN_WITHIN,
    SHOPS,
    draw_receipt,
    make_receipt,
)
from benchproof.suites.documents.scanned_invoices.sheet import Type

NAME = "receipts"
SIZE = 100
TYPES = (Type("mono", 16), Type("mono", 17), Type("mono", 16, bold=True), Type("sans", 17))
FIELDS = (
    Field("merchant", "text", "The shop's name, in full"),
    Field("date", "date", "The day of the purchase"),
    Field("total", "amount", "What the purchase cost, with tax"),
)
FORM = Form("receipt", FIELDS, "Extract its fields.")
make_case = FORM.make_case


def load(settings: RunSettings) -> Loaded:
    cases = [_case(settings, n) for n in range(SIZE * settings.documents_size)]
    return Loaded(cases, facts=pixel_facts(cases))


def _case(settings: RunSettings, n: int) -> FieldsCase:
    throws, shop = dice(settings, NAME, n), list(SHOPS)[n % len(SHOPS)]
    receipt = make_receipt(throws, shop)
    return make_case(
        [cached_image(draw_receipt, receipt, throws.choice(TYPES), random_wear(throws))],
        receipt.gold(),
        id=f"{NAME}-{n:03}",
        suite=NAME,
        slices={"task": shop.lower()},
        slips=[{"date": str(receipt.day + RETURN_WITHIN)}],
    )


def report(rows: Sequence[JsonObject]) -> Report:
    speed, fields = speed_report(rows), field_report(rows)
    return Report(speed.metrics | fields.metrics, [*speed.findings, *fields.findings])
