"""The fields of invoices, from OCR text."""

from collections.abc import Sequence

from benchproof.core.extraction import Field
from benchproof.records import Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, item_rng
from benchproof.suites.documents.figures import field_accuracy, field_report, graded
from benchproof.suites.documents.forms import Form
from benchproof.suites.documents.invoices.model import TRAPS, make_invoice, trap_of
from benchproof.suites.documents.invoices.ocr import as_ocr_text
from benchproof.suites.documents.invoices.page import write_page
from benchproof.suites.documents.suite import DocumentsSettings

NAME = "invoices"
SIZE = 66
FIELDS = (
    Field("vendor_name", "text", "The company that issued the document, with its legal form"),
    Field("vendor_tax_id", "code", "The vendor's VAT number, or in the US its EIN"),
    Field("customer_name", "text", "The company billed or credited, with its legal form"),
    Field("invoice_number", "code", "This document's own number, also if it is a credit note"),
    Field("invoice_date", "date", "The day on which this document was issued"),
    Field(
        "due_date",
        "date",
        "The last day to pay in full. If only a term in days is given, count it from invoice_date",
    ),
    Field("purchase_order", "code", "The number of the customer's order"),
    Field("currency", "code", "The ISO 4217 code of the currency in which it is to be settled"),
    Field("net_amount", "amount", "The total before tax, after discounts and with shipping"),
    Field("tax_amount", "amount", "All VAT or sales tax, added up over its rates"),
    Field(
        "total_amount",
        "amount",
        "This document's total with tax, before any deposit and without earlier invoices",
    ),
)
FORM = Form(
    "invoice",
    FIELDS,
    "Extract its fields. Give amounts in the currency in which it is to be settled. "
    "If it is a credit note, its amounts are negative, however they are printed. "
    "Do not translate names.",
)
make_case = FORM.make_case


def load(settings: DocumentsSettings) -> Loaded:
    numbers = range(SIZE * settings.documents_size)
    return Loaded([_case(settings, n, "en", NAME, f"{NAME}-{n:03}") for n in numbers])


def parallel_case(settings: DocumentsSettings, n: int, language: str, suite: str) -> DocumentCase:
    """Invoice `n` in "en", "de", "es" or "fr": the same gold, layout and English instructions."""
    group = f"{suite}-invoice-{n:03}"
    return _case(settings, n, language, suite, f"{group}-{language}", group)


def _case(
    settings: DocumentsSettings,
    n: int,
    language: str,
    suite: str,
    id: str,
    group: str | None = None,
) -> DocumentCase:
    rng = item_rng(settings, NAME, n)
    invoice = make_invoice(rng, trap_of(n, SIZE))
    page = write_page(rng, invoice, language)
    text = as_ocr_text(rng, page, (invoice.vendor.name, invoice.customer.name))
    slices = {"task": invoice.trap, "country": invoice.country.code}
    slices |= {"language": language} if group else {}
    gold, slips = invoice.gold(), [invoice.slip()]
    return make_case(text, gold, id=id, suite=suite, group=group, slices=slices, slips=slips)


def report(rows: Sequence[Row]) -> Report:
    return with_traps(field_report(rows), rows)


def is_trap(row: Row) -> bool:
    """A user's own document has a `source`, and counts towards the bar whatever its task."""
    return row.slices.get("task") in TRAPS and "source" not in row.slices


def with_traps(report: Report, rows: Sequence[Row]) -> Report:
    """A trap spoils a field or two of eleven, so the traps read without fault are counted too."""
    traps = graded(filter(is_trap, rows))
    accuracy = field_accuracy(traps)
    findings = list(report.findings)
    if traps:
        faulty = [row.slices["task"] for row in traps if row.outcome == "wrong"]
        findings.append(
            f"traps: {accuracy.value:.1%} of fields right, "
            f"{len(traps) - len(faulty)} of {len(traps)} without a fault"
            + (f" (faults in {', '.join(sorted(set(faulty)))})" if faulty else "")
        )
    return Report({**report.metrics, "trap_field_accuracy": accuracy}, findings)
