"""A field that holds one amount or number, in any country's way of writing it."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from benchproof.parsing.locales import currencies, decimal_places
from benchproof.parsing.numerals import digit_readings, find_numerals
from benchproof.parsing.words import tidied

MAX_LENGTH = 100

_WORD = r"[^\d\s()+<>~≈≤≥±=,.-][^\d\s()+,-]*+"
_AMOUNT = re.compile(
    rf"(?P<a>[-+(]?) ?(?P<before>{_WORD}(?: {_WORD})?)? ?(?P<b>[-+(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' \u066b\u066c]*\d)?)"
    # With a signed exponent, as spreadsheets write it: 12E45 is a part number.
    r"(?:[eE](?P<power>[-+]\d\d?)|(?P<no_cents>[.,])--?|/-)?"
)
_ENDING = re.compile(rf"\.? ?([-)]?) ?({_WORD}[23]?(?: {_WORD}){{0,3}})? ?([-)]?)")
_SPARE_SIGN = re.compile(r"\\(?=\$)|(?<=[A-Z]{3}) ?[$£€¥]")  # \$5, USD $5
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
# A word that signs, divides or doubts the number is no unit.
_UNIT = re.compile(
    r"(?i)(?!(?:[kbcp]|cents?|pence|[cd]r|credit|or|ish|maybe|approx|min|max)\.?$)°?[^\W\d_]\S*"
)


class Amount(NamedTuple):
    # Its value under each decimal mark, "." and ",", that can read it. `1,234` has two.
    readings: dict[str, Fraction]
    currency: str = ""
    unit: str = ""


def parse_amount(text: str) -> Amount:
    """It has no readings unless the whole text is one number, so `100 or 200` has none."""
    text = _SPARE_SIGN.sub("", tidied(text)) if len(text) <= MAX_LENGTH else ""
    found = _AMOUNT.match(text)
    if not found or ((before := found["before"] or "") and not _is_currency(before)):
        return Amount({})
    readings, rest = digit_readings(found["digits"]), text[found.end() :]
    if found["power"]:
        readings = {k: v * Fraction(10) ** int(found["power"]) for k, v in readings.items()}
    elif found["no_cents"]:
        readings = {k: v for k, v in readings.items() if k not in found["digits"]}
    elif rest.strip(" .-)%") and not _is_currency(rest.strip(" -)")):
        written = "$" * bool(before) + text[found.start("digits") :]
        numeral = next(iter(find_numerals(written)), None)
        if not numeral or numeral.value is None or re.search("[/^eE*x] ?\\d", written):
            return Amount({})
        readings, rest = dict.fromkeys(readings, numeral.value), written[numeral.end :]
    ending = _ENDING.fullmatch(rest)
    sign = ending and _SIGNS.get(found["a"] + found["b"] + ending[1] + ending[3])
    if not ending or not sign:
        return Amount({})
    after = re.sub("^d(?:e |')", "", ending[2] or "")  # 3 millones de euros
    unit = "" if after == "%" or _is_currency(after) else after
    if unit and not _UNIT.fullmatch(unit):
        return Amount({})
    currency = after if after != "%" and not unit and after else before
    return Amount({mark: sign * value for mark, value in readings.items()}, currency, unit)


def amount_readings(text: str) -> dict[str, Fraction]:
    """Of a number with no unit but a currency."""
    amount = parse_amount(text)
    return {} if amount.unit else amount.readings


def read_amount(text: str, *, is_money: bool = True) -> Fraction:
    """The one value of a reply's text. Raises ValueError if it has none, or could have two.

    Of the forms with two readings, a bare `1.234` is JSON's own, which the prompt asks for. Money
    has cents, so `1,234`, `$1,234` and `1.234 €` are thousands; `$1.234` and `1,234 €` stay open.
    """
    readings, currency, unit = parse_amount(text)
    if not readings or (is_money and unit.lower() == "m"):
        raise ValueError("it is not one number")
    small, large = min(readings.values(), key=abs), max(readings.values(), key=abs)
    has_point = readings.get(".") == small
    if small == large:
        return small
    if not currency:
        if is_money and not has_point:
            return large
        # JSON would not end 10.000 in a zero, and a receipt in rupiah would.
        if has_point and not (is_money and text.endswith("0")):
            return small
    elif (places := decimal_places(codes := currencies(currency))) != {3}:
        is_euro, comes_last = codes == {"EUR"}, not tidied(text).lstrip("-+( ").startswith(currency)
        is_grouped = is_euro if has_point else not (is_euro and comes_last)
        if places == {0} or large % 1000 == 0 or is_grouped:
            return large
    raise ValueError(f"it could be {float(small):g} or {large}")


def _is_currency(word: str) -> bool:
    is_sign = len(word) == 1 and unicodedata.category(word) == "Sc" and word != "¢"
    return is_sign or word in ("USD", "EUR", "GBP") or bool(currencies(word))
