"""The ways one number is written, and its exact value."""

import re
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from benchproof.reading.hedges import Mention
from benchproof.reading.scales import SCALES, scale_at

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
_WORD = "|".join(_WORDS)
_DIGITS = r"(?:\d{1,3}(?:[ ]\d{3})++(?![\d/])(?:[.,]\d++)?|\d++(?:[.,'_]\d++)*+|(?<![\w.])\.\d++)"
_POWER = r"(?:\([-+]?\d++\)|[-+]?\d++(?!\.\d))"
_NUMERAL = re.compile(
    rf"""
    (?P<sign>(?:(?<![\w)%])|(?<=[\u3040-\ud7a3]))[-+]|(?:负|負|マイナス|마이너스|минус)[ ]?
      |(?:(?<![^:(=≈\[\n])|(?<=[:=≈][ ])|(?<=\bis[ ]))-[ ]
      |(?i:\b(?:negative|(?<![\d)][ ])minus)[ ]))?
    (?:(?P<money>[$€£¥\u20a0-\u20c0]|USD|EUR|GBP|US\$?|R[sp]\.?|RM)[ ]?(?P<late_sign>-)?)?
    (?:
        (?:(?P<whole>\d++)(?:[ ]and)?[ ](?=\d++/\d))?
        (?P<digits>{_DIGITS})
        (?:\.?[eE](?P<e>[-+]?\d++)|[ ]?[*x][ ]?10[ ]?\^[ ]?(?P<tens>{_POWER})
          |\^(?P<power>{_POWER}))?
        (?:[ ]?/[ ]?(?P<under>-?{_DIGITS}))?
      | (?P<words>(?i:\b(?:{_WORD})\b(?:(?:[ -]|[ ]and[ ])(?:{_WORD}|{"|".join(SCALES)})\b)*+))
    )
    # A name or a unit, whose digits are no number: CO2, m^2, N-9, L/100km.
    | (?P<name>[A-Za-zμ_][A-Za-z_\d]*+(?:(?:\^\(?-?|-|/)\d++)*+)
    """,
    re.VERBOSE,
)
_NEXT_PART = re.compile(rf" ?({_DIGITS})")
_FORMS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group} '_])\d{{3}}(?:\2\d{{3}})*"
        rf"|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, group in (".,", ",.")
}
_MARKS = str.maketrans("\u066b\u066c\u2019\xa0\u202f", ".,'  ")
_ENGLISH = re.compile(r"(?i)\b(?:the|and|that|are|this|with|there|answer is)\b")
_FOREIGN = re.compile(
    r"(?i)[ß-öø-ž\u0430-\u044f]|(?<!\S)(?:ist|sind|und|es|el|l[ae]s?|est|de[rn]?|het|che|yang) "
)


def find_numerals(passage: str, context: str = "") -> list[Mention[Fraction | None]]:
    """Each number in plain text, with its scale words. Its value is None if it has none, as `1/0`
    has not, or if that is in doubt. `context`, the text around the passage, can settle `1.250`.
    """
    passage, found, end = passage.translate(_MARKS), [], 0
    while numeral := _NUMERAL.search(passage, end):
        end = numeral.end()
        if not numeral["name"]:
            try:
                value, end = _read(numeral, context or passage)
            except (ValueError, ZeroDivisionError):
                value = None
            found.append(Mention(numeral.start(), end, value))
    return found


def digit_readings(digits: str) -> dict[str, Fraction]:
    """Their value under each decimal mark, "." and ",", that can read them. `1,234` has two."""
    digits = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), digits.translate(_MARKS))
    return {
        mark: Fraction(Decimal(re.sub(r"\D", "", parts[1]) + "." + (parts[3] or "0")))
        for mark, form in _FORMS.items()
        if len(digits) <= MAX_DIGITS and (parts := form.fullmatch(digits))
    }


def as_numeral(value: Fraction) -> str:
    """Exactly: as a decimal if one ends, or else as a fraction."""
    decimal = rounded(value, value.numerator.bit_length() + value.denominator.bit_length() + 1)
    if decimal == value:
        return f"{decimal:f}"
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}"


def rounded(value: Fraction, digits: int) -> Decimal:
    with localcontext(prec=digits):
        return Decimal(value.numerator) / value.denominator


def _read(numeral: re.Match[str], context: str) -> tuple[Fraction, int]:
    text, end, is_money = numeral.string, numeral.end(), bool(numeral["money"])
    parts: list[tuple[Fraction, int]] = []
    for word in re.findall(r"\b(?!and\b)\w+", (numeral["words"] or "").casefold()):
        if word in SCALES:
            _scale(parts, SCALES[word])
        elif word not in _WORDS:
            raise ValueError(word)
        else:
            parts.append((Fraction(_WORDS[word]), 10 * (_WORDS[word] >= 20)))
    parts = parts or [(_written(numeral, context), 0)]
    while len(parts) < 20 and (scale := scale_at(text, end, is_money)):
        size, start, end = scale[0], end, scale[1]
        # Short words mean other things in English, and elsewhere a billion is a million million.
        word, has_comma = text[start:end].strip().lower(), re.search(r",\d\d?$", numeral[0])
        is_foreign = word in ("mil", "bin", "bio", "tri") and _habit(context) == "English"
        if is_foreign or (has_comma and word in ("billion", "bn")) or word == "billions":
            raise ValueError(word)
        _scale(parts, size)
        part = _NEXT_PART.match(text, end)
        if part and (word > "\u3000" or scale_at(text, part.end(), False)):
            end = part.end()
            parts.append((_decimal(part, 1, context), 0))
            if len(part[1]) == 1 and not scale_at(text, end, False):  # 3万5 is 35,000 in speech.
                raise ValueError(word)
    if any(after >= step for (_, step), (after, _) in pairwise(parts)):
        raise ValueError(text[numeral.start() : end])
    total = sum((value for value, _ in parts), Fraction())
    return -total if (numeral["sign"] or "+") != "+" or numeral["late_sign"] else total, end


def _scale(parts: list[tuple[Fraction, int]], size: int) -> None:
    """Each part is a value and its step. A scale multiplies all the smaller ones before it."""
    value, step = parts.pop()
    while parts and value < parts[-1][1] < size:
        value += parts.pop()[0]
    if step > size or value > 10**MAX_DIGITS:
        raise ValueError(size)
    parts.append((value * size, size))


def _written(numeral: re.Match[str], context: str) -> Fraction:
    value = _decimal(numeral, "digits", context)
    if exponent := numeral["e"] or numeral["tens"]:
        value *= Fraction(10) ** _exponent(exponent, 1)
    if numeral["power"]:
        value **= _exponent(numeral["power"], len(numeral["digits"]))
    if numeral["under"]:
        value /= _decimal(numeral, "under", context) * (-1 if "-" in numeral["under"] else 1)
    return value + (_decimal(numeral, "whole", context) if numeral["whole"] else 0)


def _decimal(numeral: re.Match[str], group: str | int, context: str) -> Fraction:
    """`1,250` and `1.250` are read as in English and JSON, unless the text speaks against it."""
    digits, after = (
        numeral[group].lstrip("-"),
        numeral.string[(end := numeral.end(group)) : end + 9],
    )
    readings = digit_readings(digits)
    if len(set(readings.values())) == 1:
        if "." not in readings and re.match(r",\d| (?:[kKMBT]|mi|bill)\b", after):
            raise ValueError(digits)
        return readings.popitem()[1]
    if readings:
        habit = _habit(context)
        if "." in digits and (habit == "," or (habit == "foreign" and digits.endswith("000"))):
            return readings[","]
        has_unit = digits.endswith("0") and re.match(r" ?[^\W\d]| ?€", after)
        is_open = "." in digits and (habit == "foreign" or (has_unit and not habit))
        if habit != "," and not is_open:
            return readings["."]
    raise ValueError(digits)


@lru_cache(maxsize=8)
def _habit(text: str) -> str | None:
    """How a text writes decimals, as far as its words or its other numbers show."""
    text = text[-2000:]
    if _ENGLISH.search(text):
        return "English"
    forms = [digit_readings(each) for each in re.findall(r"\d++(?:[.,]\d++)++", text)]
    marks = {mark for each in forms if len(each) == 1 for mark in each}
    if len(marks) == 1:
        return marks.pop()
    return "foreign" if _FOREIGN.search(text) else None


def _exponent(written: str, digits_in_base: int) -> int:
    exponent = int(written.strip("()"))
    if abs(exponent) * digits_in_base > MAX_DIGITS:
        raise ValueError(written)
    return exponent
