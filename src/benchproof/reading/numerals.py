"""The ways one number is written, and its exact value."""

import re
from decimal import Decimal, localcontext
from fractions import Fraction

from benchproof.reading.hedges import Mention

# Of digits and of exponents. Past it, arithmetic would take as long as the reply wished.
MAX_DIGITS = 1000

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "k": 1000, "thousand": 1000} | {
    word: 1000**n for n, word in enumerate(("million", "billion", "trillion"), 2)
}
_WORD = "|".join(_WORDS)
_SCALE = "|".join(scale for scale in _SCALES if scale != "k")
_CURRENCY = r"(?:[€£¥₹₩₽]|(?:USD|EUR|GBP|US|Rs\.?)) ?"
_DIGITS = r"(?:\d{1,3}(?: \d{3})++(?![\d/])(?:[.,]\d++)?|\d++(?:[.,'_]\d++)*+|(?<![\w.])\.\d++)"
_POWER = r"(?:\([-+]?\d++\)|[-+]?\d++(?!\.\d))"
_NUMERAL = re.compile(
    rf"""
    (?P<sign>(?<![\w)%])[-+]|(?:(?<![^:(=≈\[\n])|(?<=[:=≈][ ])|(?<=\bis[ ]))-[ ]
      |(?i:\b(?:negative|(?<![\d)][ ])minus)[ ]))?
    (?:{_CURRENCY.replace(" ", "[ ]")}(?P<late_sign>-)?)?
    (?:
        (?:(?P<whole>\d++)(?:[ ]and)?[ ](?=\d++/\d))?
        (?P<digits>{_DIGITS.replace(" ", "[ ]")})
        (?:\.?[eE](?P<e>[-+]?\d++)|[ ]?[*x][ ]?10[ ]?\^[ ]?(?P<tens>{_POWER})
          |\^(?P<power>{_POWER}))?
        (?:[ ]?/[ ]?(?P<under>-?{_DIGITS.replace(" ", "[ ]")}))?
        (?P<scale>k\b|(?i:[ ](?:{_SCALE})\b))?
      | (?P<words>(?i:\b(?:{_WORD})\b(?:(?:[ -]|[ ]and[ ])(?:{_WORD}|{_SCALE})\b)*+))
    )
    # A name or a unit, whose digits are no number: CO2, m^2, N-9, L/100km.
    | (?P<name>[A-Za-zμ_][A-Za-z_\d]*+(?:(?:\^\(?-?|-|/)\d++)*+)
    """,
    re.VERBOSE,
)
_GROUPED = (
    r"(\d*)(?:\.(\d+))?",
    r"([1-9]\d{0,2}(?:[, '_]\d{3})+)(?:\.(\d+))?",
    r"([1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?",  # 10,48,315
    r"(\d+|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?",  # 1.048.315,5
)


def find_numerals(passage: str) -> list[Mention[Fraction | None]]:
    """Each number in plain text. Its value is None if it has none, as `1/0` and `1.2.3` do."""
    found = (each for each in _NUMERAL.finditer(passage) if not each["name"])
    return [Mention(each.start(), each.end(), _value(each)) for each in found]


def as_numeral(value: Fraction) -> str:
    """Exactly: as a decimal if one ends, or else as a fraction."""
    decimal = rounded(value, value.numerator.bit_length() + value.denominator.bit_length() + 1)
    if decimal == value:
        return f"{decimal:f}"
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}"


def rounded(value: Fraction, digits: int) -> Decimal:
    with localcontext(prec=digits):
        return Decimal(value.numerator) / value.denominator


def _value(numeral: re.Match[str]) -> Fraction | None:
    try:
        size = _spelt(numeral["words"]) if numeral["words"] else _written(numeral)
    except (ValueError, ZeroDivisionError):
        return None
    return -size if (numeral["sign"] or "+") != "+" or numeral["late_sign"] else size


def _written(numeral: re.Match[str]) -> Fraction:
    value = _decimal(numeral["digits"])
    if exponent := numeral["e"] or numeral["tens"]:
        value *= Fraction(10) ** _exponent(exponent, 1)
    if numeral["power"]:
        value **= _exponent(numeral["power"], len(numeral["digits"]))
    if under := numeral["under"]:
        value /= -_decimal(under[1:]) if under[0] == "-" else _decimal(under)
    if numeral["whole"]:
        value += _decimal(numeral["whole"])
    return value * _SCALES.get((numeral["scale"] or "").strip().casefold(), 1)


def _decimal(digits: str) -> Fraction:
    """A comma before exactly three digits groups them; any other is a decimal comma."""
    for form in _GROUPED:
        if parts := re.fullmatch(form, digits):
            whole, decimals = re.sub(r"\D", "", parts[1]), parts[2] or ""
            if len(whole + decimals) <= MAX_DIGITS:
                return Fraction(Decimal(f"{whole}.{decimals}"))
    raise ValueError(digits)


def _exponent(written: str, digits_in_base: int) -> int:
    exponent = int(written.strip("()"))
    if abs(exponent) * digits_in_base > MAX_DIGITS:
        raise ValueError(written)
    return exponent


def _spelt(words: str) -> Fraction:
    total = group = 0
    last = 1000
    for word in re.findall(r"\b(?!and\b)\w+", words.casefold()):
        if word in _WORDS and (last >= 100 or (last >= 20 and _WORDS[word] < 10)):
            last = _WORDS[word]
            group += last
        elif word in _SCALES and 0 < group < 1000:
            last, group = max(100, _SCALES[word]), group * _SCALES[word]
            if last > 100:
                total, group = total + group, 0
        else:
            raise ValueError(words)
    return Fraction(total + group)
