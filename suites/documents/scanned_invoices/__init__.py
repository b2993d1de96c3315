"""The fields of invoices, from scans. The traps are reported apart, and count towards no bar."""

from collections.abc import Sequence

from benchproof.records import Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, item_rng
from benchproof.suites.documents.figures import field_report
from benchproof.suites.documents.invoices import is_trap, make_case, with_traps
from benchproof.suites.documents.invoices.model import make_invoice, trap_of
from benchproof.suites.documents.invoices.page import write_page
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.scanned_invoices.drawing import draw_scan, random_style
from benchproof.suites.documents.suite import DocumentsSettings

NAME = "scanned-invoices"
SIZE = 50


def load(settings: DocumentsSettings) -> Loaded:
    cases = [_case(settings, n) for n in range(SIZE * settings.documents_size)]
    return Loaded(cases, facts=pixel_facts(cases))


def _case(settings: DocumentsSettings, n: int) -> DocumentCase:
    rng = item_rng(settings, NAME, n)
    invoice = make_invoice(rng, trap_of(n, SIZE))
    page, style = write_page(rng, invoice, "en"), random_style(rng)
    return make_case(
        [cached_image(draw_scan, page, style)],
        invoice.gold(),
        id=f"{NAME}-{n:03}",
        suite=NAME,
        slices={"task": invoice.trap, "layout": style.head, "font": style.family},
        slips=[invoice.slip()],
    )


def report(rows: Sequence[Row]) -> Report:
    return with_traps(field_report([row for row in rows if not is_trap(row)]), rows)
