"""What Babel writes in a supported language reads back as itself or as unread."""

import random
import re
import subprocess
import sys
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from babel import Locale, dates, numbers

from benchproof.parsing.amounts import read_amount
from benchproof.parsing.dates import read_date
from benchproof.parsing.locales import LANGUAGES
from benchproof.parsing.number import read_number

SUPPORTED = sorted({name for names in LANGUAGES.values() for name in names.split()})
CURRENCIES = ["USD", "EUR", "GBP", "INR", "MYR", "BRL", "CHF", "PLN", "SEK", "CNY", "RUB", "TRY"]


def answered(text):
    return read_number(f"Final answer: {text}")


def as_field(text):
    return read_amount(text, is_money=False)


def tally(read, written, excused=lambda text: False):
    """The share that is read, after a check that none is read as another value."""
    counts, misread = Counter(), {}
    for text, value in written:
        try:
            found = read(text)
        except ValueError:
            found = None
        counts[found == value] += 1
        if found not in (None, value) and not excused(text):
            misread[text] = found
    assert misread == {}
    return counts[True] / counts.total()


def is_english_too(text):
    """The same characters have another value in English, which comes first."""
    units = r"[\d.]+[LJ]|\d+\s(?:[MBKTEJN]|t\.?|m[iM]|bill\.)"
    return re.fullmatch(rf"\D?\d{{1,3}}[.,]\d{{3}}|{units}|\d+\s[bB](?:n|illion)", text)


def in_own_digits(text, language):
    zero = {"ar": "\u0660", "fa": "\u06f0", "hi": "\u0966", "bn": "\u09e6", "th": "\u0e50"}
    return re.sub(r"[0-9]", lambda d: chr(ord(zero.get(language, "0")) + int(d[0])), text)


@pytest.mark.parametrize("read", [answered, as_field])
def test_numbers(read):
    dice, written = random.Random(1), []
    for language in SUPPORTED:
        for _ in range(20):
            size = dice.randrange(10 ** dice.randint(1, 10)) * dice.choice([1, -1])
            value = Decimal(size).scaleb(-dice.randint(0, 3))
            text = numbers.format_decimal(value, locale=language, numbering_system="default")
            written += [(text, Fraction(value)), (in_own_digits(text, language), Fraction(value))]
    assert tally(read, written, is_english_too) > 0.85


@pytest.mark.parametrize("read", [answered, as_field])
@pytest.mark.parametrize(("length", "least"), [("long", 0.9), ("short", 0.4)])
def test_numbers_with_a_scale_word(read, length, least):
    compact = numbers.format_compact_decimal
    written = [
        (compact(value, format_type=length, fraction_digits=2, locale=name), value)
        for name in SUPPORTED
        for power in range(3, 14)
        for value in (10**power, 2 * 10**power, 25 * 10 ** (power - 1), 5 * 10**power)
    ]  # fmt: skip
    assert tally(read, written, is_english_too) > least


@pytest.mark.parametrize(
    ("form", "least"), [("standard", 0.95), ("accounting", 0.95), ("name", 0.8)]
)
def test_amounts(form, least):
    dice, written = random.Random(2), []
    for language in SUPPORTED:
        for code in CURRENCIES:
            cents = dice.randrange(10 ** dice.randint(1, 10)) * dice.choice([1, -1])
            value = Decimal(cents).scaleb(-2)
            text = numbers.format_currency(value, code, locale=language, format_type=form)
            written.append((text, Fraction(value)))
    assert tally(read_amount, written) > least


def test_amounts_without_cents():
    dice, written = random.Random(3), []
    for language in SUPPORTED:
        for code in ("JPY", "KRW", "VND", "CLP", "ISK"):
            value = dice.randrange(10 ** dice.randint(3, 7))
            written.append((numbers.format_currency(value, code, locale=language), value))
    assert tally(read_amount, written) > 0.8


@pytest.mark.parametrize(
    ("form", "least"), [("short", 0.6), ("medium", 0.9), ("long", 0.9), ("full", 0.8)]
)
def test_dates(form, least):
    dice, written = random.Random(4), []
    for language in SUPPORTED:
        for month in range(1, 13):
            day = date(dice.randint(1975, 2035), month, 1) + timedelta(dice.randrange(28))
            text = dates.format_date(day, form, Locale.parse(language))
            written += [(text, day), (in_own_digits(text, language), day)]
    assert tally(read_date, written) > least


@pytest.mark.parametrize("read", [answered, as_field])
def test_english_is_always_read(read):
    values = [Decimal(n).scaleb(-3) for n in random.Random(5).sample(range(10**6), 300)]
    assert tally(read, [(f"{value:.3f}", Fraction(value)) for value in values]) == 1


def test_english_and_plain_values_load_no_locale_data():
    script = """
import sys
from benchproof.parsing.amounts import read_amount
from benchproof.parsing.dates import read_date
from benchproof.parsing.number import read_number
for text in ("58", "58 miles", "a $20 bill", "3 trees", "5 minutes", "$2.5 million", "50k users"):
    assert read_number(f"The answer is {text}.")
assert read_amount("$1,234.50") and read_date("2026-03-04")
assert "babel" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
