from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.graders.wording import token_f1
from benchproof.parsing.amounts import amount_readings, read_amount
from benchproof.parsing.dates import date_readings, read_date
from benchproof.parsing.refusals import says_nothing
from benchproof.parsing.words import normalised

AMOUNTS = {
    "1234.56": [
        *("1234.56", "1,234.56", "1.234,56", "1 234,56", "1\u202f234,56", "1'234.56"),
        *("1\u2019234.56", "$1,234.56", "1.234,56\u00a0€", "EUR 1234,56", "CHF 1'234.56"),
        *("US$ 1,234.56", "+1234.56", "1.23456E+03", "1234.56 euros"),
    ],
    "-20.5": ["-20.50", "\u221220,50", "(20.50)", "($20.50)", "$(20.50)", "20,50-", "20,50 €-"],
    "1234": ["1,234", "$1,234", "1.234 €", "1 234", "1.234,-", "Fr. 1'234.\u2013", "1234 days"],
    "1234567": ["1,234,567", "1.234.567", "12,34,567"],
    "1.234": ["1.234", "1,2340"],
    "0.125": ["0,125", ".125"],
    "19": ["19%", "19 %", "19 kg"],
}


@pytest.mark.parametrize("value", AMOUNTS)
def test_amounts_in_local_forms(value):
    written = AMOUNTS[value]
    assert {text: read_amount(text) for text in written} == dict.fromkeys(written, Decimal(value))


@pytest.mark.parametrize(
    "text",
    [
        *("100 or 200", "100-200", "100/200", "100, 200", "about 100", "<100", "2k", "5 Bn or so"),
        *("(100", "-100-", "1,23,4", "1.234.56", "1,234 567", "INV 100", "100 CR", "", "9" * 500),
    ],
)
def test_what_is_not_one_amount(text):
    with pytest.raises(ValueError, match="not one number"):
        read_amount(text)


@pytest.mark.parametrize(
    ("text", "is_money"),
    [("1,234", False), ("$1.234", True), ("1,234 €", True), ("KWD 1,234", True)],
)
def test_an_amount_with_two_readings_has_none(text, is_money):
    assert set(amount_readings(text).values()) == {1234, Decimal("1.234")}
    with pytest.raises(ValueError, match="could be"):
        read_amount(text, is_money=is_money)


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'.", " ."]))
def test_any_amount_with_cents_is_read_back(cents, marks):
    value = Decimal(cents).scaleb(-2)
    assert read_amount(f"{value:,.2f}".translate(str.maketrans(",.", marks))) == value


def test_dates_in_four_languages():
    written = [
        *("2026-03-01", "2026/3/1", "20260301", "2026-03-01T23:30:00-08:00", "2026-03-01 00:00:00"),
        *("March 1st, 2026", "Sunday, 1 March 2026", "1-Mar-26", "the 1st day of March, 2026"),
        *("1. März 2026", "Sonntag, den 1. Mrz. 2026", "01.03.2026", "1.3.26"),
        *("1 de marzo de 2026", "1º de marzo del 2026", "le 1er mars 2026", "Mar. 1, 2026"),
    ]
    assert {text: read_date(text) for text in written} == dict.fromkeys(written, date(2026, 3, 1))
    assert read_date("15 août 2026") == read_date("15 ago. 2026") == date(2026, 8, 15)
    assert read_date("25/03/2026") == read_date("03/25/2026") == date(2026, 3, 25)


@pytest.mark.parametrize(
    "text",
    ["March 2026", "3 or 4 March 2026", "2026-02-30", "13/13/2026", "1/3/55", "2026-03-01 to 03"],
)
def test_what_is_not_one_date(text):
    assert date_readings(text) == {}


def test_a_date_with_two_readings_has_none():
    with pytest.raises(ValueError, match="could be 2026-04-03 or 2026-03-04"):
        read_date("03/04/2026")
    assert read_date("04/04/2026") == date(2026, 4, 4)


def test_words():
    assert normalised(" O\u2019Neil\u00a0 STRAßE\n") == "o'neil strasse"
    assert token_f1("Net 30 days.", "30 days") == pytest.approx(0.8)
    assert token_f1("a a b", "a b b") == pytest.approx(2 / 3)
    assert token_f1("1.50", "50.1") == token_f1("", "") == 0
    assert token_f1("東京都", "東京") == pytest.approx(0.8)
    assert all(map(says_nothing, ["", " N/A ", "Not stated.", "\u2014", "k. A.", "[none]"]))
    assert not any(map(says_nothing, ["0", "no", "None of the above", "Nancy"]))
