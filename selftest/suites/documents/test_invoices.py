import re
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest

from benchproof.core.images import Image
from benchproof.core.json_types import digest
from benchproof.suites.documents import invoices
from benchproof.suites.documents.invoices.model import TRAPS, make_invoice
from benchproof.suites.documents.local_forms import MONTHS, local_forms
from benchproof.suites.documents.phrasebook import LANGUAGES
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.suites.documents.playing import check_only_reading_scores, faults, row_of
from selftest.suites.reports import texts

CASES = invoices.load(DocumentsSettings()).cases
AMOUNT = re.compile(r"(?<![\d.,'])(\d{1,3}(?:[ .,']\d{3})*)[.,](\d\d)(?![\d%]|\.\d| %)")
MONTH_NUMBERS = {
    spelling: n
    for names in MONTHS.values()
    for n, name in enumerate(names.split(), 1)
    for spelling in (name, *[name[:3]] * (names == MONTHS["en"]))
}
MONTH = "|".join(MONTH_NUMBERS)


def first(trap):
    return next(case for case in CASES if case.slices["task"] == trap)


def amounts_in(text):
    whole_and_cents = AMOUNT.findall(text)
    return {Decimal(re.sub(r"\D", "", whole) + "." + cents) for whole, cents in whole_and_cents}


def dates_in(text):
    """As a careful reader has them: digits are in the one order that fits every date."""
    found = re.findall(r"(\d{4})-(\d\d)-(\d\d)\b", text)
    for day, month, year in re.findall(rf"(\d\d?)(?:\. | de | |-)({MONTH})(?: de | |-)(\d+)", text):
        found.append((year, MONTH_NUMBERS[month], day))
    for month, day, year in re.findall(rf"({MONTH}) (\d\d?), (\d+)", text):
        found.append((year, MONTH_NUMBERS[month], day))
    if digits := re.findall(r"\b(\d\d)[./](\d\d)[./](\d{4})", text):
        [day_at] = [at for at in (0, 1) if any(int(parts[at]) > 12 for parts in digits)]
        found += [(parts[2], parts[1 - day_at], parts[day_at]) for parts in digits]
    return {date(*map(int, parts)) for parts in found}


def test_the_default_seed_is_frozen():
    assert digest([[case.hints.document, case.gold] for case in CASES])[:16] == "16ffb81734bfd71d"


def test_there_are_66_with_two_of_each_trap():
    assert Counter(c.slices["task"] for c in CASES) == {"plain": 56, **dict.fromkeys(TRAPS, 2)}


def test_a_larger_size_adds_invoices_and_the_tuning_split_shares_none():
    larger = invoices.load(DocumentsSettings(documents_size=2)).cases
    assert larger[:66] == CASES
    assert sum(case.slices["task"] in TRAPS for case in larger) == 20
    tuning = invoices.load(DocumentsSettings(documents_split="tuning")).cases
    assert len({case.gold["vendor_tax_id"] for case in (*larger, *tuning)}) == 198


def test_the_consignee_is_named_like_a_customer():
    made = [make_invoice(Random(n), "plain") for n in range(400)]
    consignees = {each.consignee.name.split()[1] for each in made if each.consignee}
    assert consignees == {each.customer.name.split()[1] for each in made}


def test_only_reading_meets_the_bar():
    check_only_reading_scores(invoices, CASES, ceiling=0.15)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_gold_value_can_be_read_from_the_noisy_text(language):
    for n in range(400):
        case = invoices.parallel_case(DocumentsSettings(seed=3), n, language, "languages")
        text, gold, trap = case.hints.document, case.gold, case.slices["task"]
        assert text in case.prompt
        for name in ("vendor_name", "vendor_tax_id", "customer_name", "invoice_number"):
            assert gold[name].lower() in text.lower()
        assert (gold["purchase_order"] or "") in text
        sign = {"EUR": "€", "GBP": "£", "USD": "US$"}.get(gold["currency"], "CHF")
        assert gold["currency"] in text or sign in text

        net, tax, total = (Decimal(str(gold[f"{n}_amount"])) for n in ("net", "tax", "total"))
        amounts = amounts_in(text)
        assert net + tax == total
        assert (total < 0) == (trap == "credit-note")
        assert {abs(net), abs(total)} <= amounts, text
        assert trap == "several-vat-rates" or abs(tax) in amounts, text

        issued, dates = date.fromisoformat(gold["invoice_date"]), dates_in(text)
        assert issued in dates, text
        if trap == "net-30":
            assert gold["due_date"] == str(issued + timedelta(30))
            assert max(dates) == issued
        else:
            assert str(max(dates)) == (gold["due_date"] or gold["invoice_date"])


def test_the_languages_share_their_gold_and_differ_in_words():
    for n, english in enumerate(CASES):
        cases = [
            invoices.parallel_case(DocumentsSettings(), n, each, "languages") for each in LANGUAGES
        ]
        assert cases[0].prompt == english.prompt
        assert all(case.gold == english.gold for case in cases)
        assert len({case.prompt for case in cases}) == len({case.id for case in cases}) == 4
        assert {case.group for case in cases} == {f"languages-invoice-{n:03}"}


@pytest.mark.parametrize(
    ("language", "country", "written"),
    [
        ("en", "US", "EUR -1,234.50"),
        ("en", "CH", "EUR -1'234.50"),
        ("en", "DE", "-1.234,50 EUR"),
        ("fr", "US", "-1 234,50 EUR"),
    ],
)
def test_amounts_take_their_local_form(language, country, written):
    forms = local_forms(Random(1), language, country, date(2024, 3, 14))
    assert forms.money(Decimal("-1234.5"), "EUR") == written


def test_worked_examples_of_the_score():
    case = first("two-currencies")
    gold = case.gold
    day = date.fromisoformat(gold["invoice_date"])
    assert not faults(
        case,
        vendor_name=gold["vendor_name"].upper(),
        invoice_date=f"{day.day} {day:%B %Y}",
        total_amount=round(gold["total_amount"] + 0.01, 2),
    )
    assert faults(
        case, total_amount=gold["total_amount"] + 0.02, customer_name=None, currency="JPY"
    ) == {"total_amount": "wrong", "customer_name": "missed", "currency": "wrong"}
    credit = first("credit-note")
    assert faults(credit, due_date="2024-01-01", net_amount=-credit.gold["net_amount"]) == {
        "due_date": "invented",
        "net_amount": "wrong",
    }


def test_falling_into_every_trap_is_shown_though_the_bar_is_met():
    rows = [
        row_of(case, (case.wrong[0] if case.slices["task"] in TRAPS else case.right)[0].text)
        for case in CASES
    ]
    report = invoices.report(rows)
    assert report.metrics["field_accuracy"]["value"] == pytest.approx(1 - 14 / 726)
    assert report.metrics["trap_field_accuracy"]["value"] == pytest.approx(1 - 14 / 110)
    assert "0 of 10 without a fault (faults in credit-note, " in texts(report.findings)[-1]


def test_any_document_can_be_asked_for_some_of_the_fields():
    gold = {"total_amount": 5, "due_date": None}
    text = invoices.make_case("Total {5}", gold, id="a", suite="own")
    assert text.hints.document == "Total {5}"
    assert text.hints.schema["required"] == ["due_date", "total_amount"]
    assert faults(text, total_amount=6) == {"total_amount": "wrong"}
    pages = invoices.make_case([Image(b"1"), Image(b"2")], gold, id="b", suite="own")
    assert (len(pages.first_request().images), pages.hints.document) == (2, None)
    with pytest.raises(ValueError, match="totl_amount"):
        invoices.make_case("Total 5", gold | {"totl_amount": 5}, id="c", suite="own")
