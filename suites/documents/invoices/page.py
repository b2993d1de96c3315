"""What is printed on an invoice, in one language. OCR text and scans both lay this out."""

import random
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from benchproof.suites.documents.companies import digits
from benchproof.suites.documents.invoices.model import PLAIN, Invoice
from benchproof.suites.documents.local_forms import Forms, local_forms, pick
from benchproof.suites.documents.phrasebook import phrases

Row = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Page:
    title: str
    # Its name comes first.
    vendor: Row
    # Each is a heading and an address.
    recipients: list[Row]
    # Each is a label and a value.
    details: list[Row]
    # With the column headings first.
    table: list[Row]
    # Each is a label, and an amount in each currency.
    totals: list[Row]
    notes: list[str]
    footer: list[str]
    # What follows a label.
    colon: str


def write_page(rng: random.Random, invoice: Invoice, language: str) -> Page:
    """Equal seeds give pages that differ in nothing but their language and its forms."""
    forms = local_forms(rng, language, invoice.country.code, invoice.issued)
    table = phrases(__file__, "words")
    words = {key: pick(rng, options[language]) for key, options in table.items()}
    if invoice.trap == "credit-note":
        words |= {key: words.get(f"credit_{key}", word) for key, word in words.items()}
    if invoice.country.code == "US":
        words |= {"vat": words["sales_tax"], "vat_id": words["us_id"]}
    return _Writer(
        rng,
        invoice,
        forms,
        words,
        sign=-1 if invoice.trap == "credit-note" and rng.random() < 0.35 else 1,
        marks_currency=rng.random() < 0.8 or invoice.trap != PLAIN,
        has_due_in_notes=rng.random() < 0.3,
    ).page()


@dataclass(frozen=True)
class _Writer:
    rng: random.Random
    invoice: Invoice
    forms: Forms
    words: dict[str, str]
    sign: int
    marks_currency: bool
    has_due_in_notes: bool

    def page(self) -> Page:
        invoice, words, rng = self.invoice, self.words, self.rng
        name = invoice.vendor.name.upper() if rng.random() < 0.3 else invoice.vendor.name
        vendor = [name, *invoice.vendor.address]
        footer = [
            f"{words['register']} {digits(rng, '########')}",
            f"{words['bank']} {digits(rng, '0000 #### #### ##')}",
            words["page"],
        ]
        email = f"accounts@{invoice.vendor.short_name.lower()}.example"
        pick(rng, (vendor, footer)).insert(3, email)
        tax_id = f"{words['vat_id']} {invoice.vendor.tax_id}"
        if rng.random() < 0.5:
            vendor.append(tax_id)
        else:
            footer.insert(0, tax_id)
        if invoice.trap == "foreign-total":
            total = self.forms.money(invoice.converted()[2], invoice.foreign_currency)
            footer.append(words["foreign_total"].format(total=total, rate=self.exchange_rate()))
        return Page(
            title=words["title"],
            vendor=tuple(vendor),
            recipients=self.recipients(),
            details=self.details(),
            table=self.table(),
            totals=self.totals(),
            notes=self.notes(),
            footer=footer,
            colon=" :" if self.forms.language == "fr" else ":",
        )

    def recipients(self) -> list[Row]:
        customer, consignee, words = self.invoice.customer, self.invoice.consignee, self.words
        name = words["vat_id"]
        lowered = name if name[1].isupper() else name[0].lower() + name[1:]
        label = words["customers_id"].format(label=name, lowered=lowered)
        tax_id = [f"{label} {customer.tax_id}"] if self.rng.random() < 0.5 else []
        blocks = [(words["customer"], customer.name, *customer.address, *tax_id)]
        if consignee:
            blocks.append((words["consignee"], consignee.name, *consignee.address))
        self.rng.shuffle(blocks)
        return blocks

    def details(self) -> list[Row]:
        invoice = self.invoice
        values = {"number": invoice.number, **invoice.references}
        if invoice.order_number:
            values["order_number"] = invoice.order_number
        dates = {"issued": invoice.issued, **invoice.other_dates}
        if invoice.due and invoice.trap != "net-30" and not self.has_due_in_notes:
            dates["due"] = invoice.due
        values |= {key: self.forms.date(day) for key, day in dates.items()}
        if invoice.due and (self.rng.random() < 0.3 or invoice.trap == "net-30"):
            values["terms"] = self.words["net_days"].format(days=invoice.days_to_pay)
        details: list[Row] = [(self.words[key], value) for key, value in values.items()]
        self.rng.shuffle(details)
        return details

    def table(self) -> list[Row]:
        forms, shows_rates = self.forms, len(self.invoice.taxes) > 1
        keys = ("description", "quantity", "price", *["vat"] * shows_rates, "amount")
        rows = [
            (
                getattr(line.good, forms.language),
                str(self.sign * line.quantity),
                forms.number(line.price),
                *[forms.percent(line.rate)] * shows_rates,
                forms.number(self.sign * line.amount),
            )
            for line in self.invoice.lines
        ]
        return [tuple(self.words[key] for key in keys), *rows]

    def totals(self) -> list[Row]:
        invoice, words, forms = self.invoice, self.words, self.forms
        rows = []
        if invoice.discount or invoice.shipping:
            rows.append((words["subtotal"], invoice.subtotal))
        if invoice.discount:
            label = f"{words['discount']} {forms.percent(invoice.discount_percent)}"
            rows.append((label, -invoice.discount))
        if invoice.shipping:
            rows.append((words["shipping"], invoice.shipping))
        rows.append((words["net"], invoice.net))
        for rate, base, tax in invoice.taxes:
            label = f"{words['vat']} {forms.percent(rate)}"
            if len(invoice.taxes) > 1:
                label = words["taxed_on"].format(tax=label, base=forms.number(base))
            rows.append((label, tax))
        rows.append((words["total"], invoice.total))
        if invoice.deposit:
            rows.append((words["deposit"], -invoice.deposit))
            rows.append((words["balance"], invoice.total - invoice.deposit))
        if invoice.trap != "two-currencies":
            return [(label, self.money(amount)) for label, amount in rows]
        order = pick(self.rng, (1, -1))
        return [
            (label, *(self.money(own), forms.money(other, invoice.foreign_currency))[::order])
            for (label, own), other in zip(rows, invoice.converted(), strict=True)
        ]

    def notes(self) -> list[str]:
        invoice, words, notes = self.invoice, self.words, []
        currency = invoice.country.currency
        if not self.marks_currency:
            notes.append(words["amounts_in"].format(currency=currency))
        if invoice.trap == "two-currencies":
            foreign, rate = invoice.foreign_currency, self.exchange_rate()
            notes.append(words["payable_in"].format(currency=currency, foreign=foreign, rate=rate))
        if invoice.trap == "credit-note":
            return [words["credit_reason"]]
        if invoice.due and invoice.trap != "net-30":
            if self.has_due_in_notes:
                notes.append(words["pay_by"].format(date=self.forms.date(invoice.due)))
            if self.rng.random() < 0.3:
                early = self.forms.date(invoice.issued + timedelta(7))
                notes.append(words["pay_early"].format(date=early))
        if earlier := invoice.previous_balance:
            owed = self.money(earlier + invoice.total - invoice.deposit)
            notes.append(words["previous_balance"].format(open=self.money(earlier), sum=owed))
        return [*notes, words["closing"]]

    def money(self, amount: Decimal) -> str:
        if not self.marks_currency:
            return self.forms.number(self.sign * amount)
        return self.forms.money(self.sign * amount, self.invoice.country.currency)

    def exchange_rate(self) -> str:
        rate = self.forms.number(self.invoice.exchange_rate, ".4f")
        return f"1 {self.invoice.country.currency} = {rate} {self.invoice.foreign_currency}"
