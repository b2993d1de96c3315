"""The ways one number is written, and its exact value."""

import re
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from benchproof.parsing.hedges import Mention
from benchproof.parsing.passages import skip
from benchproof.parsing.scales import SCALES, scale_at

# Of digits and of exponents. Past it, arithmetic would take as long as the reply wished.
MAX_DIGITS = 1000
_LARGEST = 10**MAX_DIGITS

_NAMES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_WORDS = dict(zip(_NAMES.split(), [*range(20), *range(20, 100, 10)], strict=True))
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
_UNIT = re.compile(r" ?[^\W\d]| ?[$€£%]")
_NEXT_PART = re.compile(rf" ?({_DIGITS})")
# The rest of a number that is in doubt is no number of its own: 3万5, 3分の1.
_GLUED = re.compile(rf"(?:[\u3040-\ud7a3]{{1,2}}{_DIGITS})*+")
_FORMS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group} '_])\d{{3}}(?:\2\d{{3}})*"
        rf"|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, group in (".,", ",.")
}
_MARKS = str.maketrans("\u066b\u066c\u2019\xa0\u202f", ".,'  ")
_ENGLISH = re.compile(r"(?i)\b(?:the|and|that|are|this|with|there|it|have|answer is)\b")
_FOREIGN = re.compile(r"[ß-öø-ž\u0430-\u044f]|(?<!\S)(?i:[ie]st|sind|e[ls]|l[ae]s?|d[ei]e?r?) ")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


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
            except (ValueError, LookupError, ZeroDivisionError):
                value, end = None, skip(_GLUED, passage, end)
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


@lru_cache(maxsize=8)
def habit_of(text: str) -> str | None:
    """How it writes decimals: "English", a mark that its numbers show, "foreign" or "unclear"."""
    if _ENGLISH.search(text := text[-2000:]):
        return "English"
    forms = [digit_readings(each) for each in re.findall(r"\d++(?:[.,]\d++)++", text)]
    marks = "".join({mark for each in forms if len(each) == 1 for mark in each})
    if _FOREIGN.search(text) or marks == ".":
        return marks if len(marks) == 1 else "foreign"
    return "unclear" if marks else None


def _read(numeral: re.Match[str], context: str) -> tuple[Fraction, int]:
    text, end, digits = numeral.string, numeral.end(), numeral["digits"] or ""
    parts = [(_written(numeral, context), 0)] if digits else []
    for word in re.findall(r"\b(?!and\b)\w+", (numeral["words"] or "").lower()):
        if word in SCALES:
            _scale(parts, SCALES[word])
        else:
            parts.append((Fraction(_WORDS[word]), 10 * (_WORDS[word] >= 20)))
    while scale := scale_at(text, end, bool(numeral["money"])):
        word, end = text[end : scale[1]].strip().lower(), scale[1]
        # Outside English a billion is a million million, and 1.234 Mio. has two readings.
        if (
            (word in ("billion", "bn") and re.search(r",\d\d?$", digits))
            or re.match(r" M\b", text[end : end + 3])
            or (word == "billion" and habit_of(context) in (",", "foreign"))
            or (word in ("mil", "bin", "bio", "tri") and habit_of(context) == "English")
            or (word[2:] and word not in (*SCALES, "lakh", "crore") and _TWO_WAYS.fullmatch(digits))
        ):
            raise ValueError(word)
        _scale(parts, scale[0])
        part = _NEXT_PART.match(text, end)
        is_scaled = part and scale_at(text, part.end(), False)
        if part and (is_scaled or word > "\u3000"):
            parts.append((_decimal(part, 1, context), 0))
            end = part.end()
            if not (is_scaled or part[1][1:]):  # 3万5 is 35,000 in speech.
                raise ValueError(part[0])
    if any(after >= step for (_, step), (after, _) in pairwise(parts)):
        raise ValueError(numeral[0])
    total = sum((value for value, _ in parts), Fraction())
    return -total if (numeral["sign"] or "+") != "+" or numeral["late_sign"] else total, end


def _scale(parts: list[tuple[Fraction, int]], size: int) -> None:
    """Each part is a value and its step. A scale multiplies all the smaller ones before it."""
    value, step = parts.pop()
    while parts and value < parts[-1][1] < size:
        value += parts.pop()[0]
    if step > size or value > _LARGEST or (parts and value * size >= parts[-1][1]):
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
    digits, end = numeral[group].lstrip("-"), numeral.end(group)
    readings, after = digit_readings(digits), numeral.string[end : end + 9]
    if len(set(readings.values())) < 2:
        # -2,1 may be two numbers, and 2,5 M is no molarity.
        is_pair = re.fullmatch(r"[-+]?[1-9]\d*,\d\d?", numeral[0]) and not _UNIT.match(after)
        is_scaled = "." not in readings and re.match(
            r" (?:[KMBTEJN]|m[iM]|bill|t\.?)(?![\w€])", after
        )
        if is_scaled or (is_pair and habit_of(context) == "English"):
            raise ValueError(digits)
        return readings.popitem()[1]
    habit = habit_of(context)
    if "." in digits and habit not in ("English", "."):
        is_money = re.match(r"(?i) ?(?:€|eur)", after) or numeral[0].startswith(("€", "EUR", "Rp"))
        if habit == "," or is_money or (habit == "foreign" and digits.endswith("00")):
            return readings[","]
        if habit or (digits.endswith("0") and _UNIT.match(after)):
            raise ValueError(digits)
    if habit in (",", "unclear"):
        raise ValueError(digits)
    return readings["."]


def _exponent(written: str, digits_in_base: int) -> int:
    exponent = int(written.strip("()"))
    if abs(exponent) * digits_in_base > MAX_DIGITS:
        raise ValueError(written)
    return exponent
