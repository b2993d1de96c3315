"""A field that holds one amount or number, in any country's way of writing it."""

import re
from decimal import Decimal

from benchproof.reading.words import normalised

MAX_LENGTH = 100

_THREE_DECIMALS = "bhd|jod|kwd|omr|tnd"
_CODES = (
    "aed|ars|aud|bgn|brl|cad|chf|clp|cny|cop|czk|dkk|egp|eur|gbp|hkd|huf|idr|ils|inr|isk|jpy|kes"
    f"|krw|mxn|myr|ngn|nok|nzd|pen|php|pln|rmb|ron|rub|sar|sek|sgd|thb|try|twd|uah|usd|vnd|zar"
    f"|{_THREE_DECIMALS}"
)
_CURRENCY = (
    rf"(?:(?:us|ca?|au?|nz|hk|mx|r|s)?\$|[€£¥₹₩₽₺₪₫฿]|{_CODES}|euros?|dollars?|pounds?|francs?"
    r"|s?fr\.?|kr\.?|rs\.?|zł|kč)"
)
_AMOUNT = re.compile(
    rf"(?P<a>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<b>[-+(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<no_cents>[.,]--?)?"
    rf" ?(?P<c>[-)]?) ?(?P<after>{_CURRENCY}|%)? ?(?P<d>[-)]?)"
)
# One word that names what is counted. One that scales, signs or doubts the number is no unit.
_UNIT = re.compile(
    r"(?<=\d) ?(?!(?:[kmb]|bn|mn|mio|mrd|tsd|mil|mille|[mb]illi\w+|millon\w*|thousand|tausend"
    r"|hundred|dozen|lakhs?|crores?|cents?|cr|dr|credit|or|ish|maybe|approx|min|max)\.?$)"
    r"[^\W\d_]+[23]?\.?$"
)
# With a signed exponent, as spreadsheets write it: 12E45 is a part number.
_SCIENTIFIC = re.compile(r"[-+]?\d(?:[.,]\d+)?[eE][-+]\d\d?")
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
_WHOLE = (
    r"\d*|[1-9]\d{{0,2}}(?P<gap>[{0} '])\d{{3}}(?:(?P=gap)\d{{3}})*|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}}"
)
_FORMS = {
    mark: re.compile(rf"(?P<whole>{_WHOLE.format(group)})(?:[{mark}](?P<decimals>\d+))?")
    for mark, group in ((".", r"\,"), (",", r"\."))
}


def amount_readings(text: str) -> dict[str, Decimal]:
    """Its value under each decimal mark, "." and ",", that can read it. `1,234` has two values.

    There is none unless the whole text is one number, so `100 or 200` has none.
    """
    if len(text) <= MAX_LENGTH and _SCIENTIFIC.fullmatch(text.strip()):
        return dict.fromkeys(_FORMS, Decimal(text.replace(",", ".")))
    found = _match(text)
    sign = found and _SIGNS.get("".join(found.group("a", "b", "c", "d")))
    if not found or not sign:
        return {}
    readings = {}
    for mark, form in _FORMS.items():
        parts = form.fullmatch(found["digits"])
        if parts and not (
            found["no_cents"] and (parts["decimals"] or found["no_cents"][0] != mark)
        ):
            whole = re.sub(r"\D", "", parts["whole"]) or "0"
            size = Decimal(f"{whole}.{parts['decimals'] or ''}")
            readings[mark] = size.copy_negate() if sign < 0 and size else size
    return readings


def currency_of(text: str) -> str | None:
    found = _match(text)
    currency = found and (found["before"] or found["after"])
    return currency if currency and currency != "%" else None


def read_amount(text: str, *, is_money: bool = True) -> Decimal:
    """The one value of a reply's text. Raises ValueError if it has none, or could have two.

    Of the forms with two readings, a bare `1.234` is JSON's own, which the prompt asks for. Money
    has cents, so `1,234`, `$1,234` and `1.234 €` are thousands; `$1.234` and `1,234 €` stay open.
    """
    readings = amount_readings(text)
    if not readings and len(text) <= MAX_LENGTH:
        text = _UNIT.sub("", normalised(text))
        readings = amount_readings(text)
    values = set(readings.values())
    if len(values) < 2:
        if not values:
            raise ValueError("it is not one number")
        return values.pop()
    currency = currency_of(text)
    if currency is None:
        if "." in text or is_money:
            return readings["."]
    elif not re.fullmatch(_THREE_DECIMALS, currency):
        has_point = "." in text.replace("r.", "")
        is_euro = currency.startswith(("€", "eur"))
        comes_last = not normalised(text).lstrip("-+( ").startswith(currency)
        if is_euro if has_point else not (is_euro and comes_last):
            return max(values, key=abs)
    raise ValueError(f"it could be {readings['.']} or {readings[',']}")


def _match(text: str) -> re.Match[str] | None:
    return _AMOUNT.fullmatch(normalised(text)) if len(text) <= MAX_LENGTH else None
