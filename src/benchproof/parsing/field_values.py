"""A field's JSON value, in the form in which it is compared."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from benchproof.core.json_types import Json
from benchproof.parsing.amounts import read_amount
from benchproof.parsing.dates import read_date
from benchproof.parsing.numerals import MAX_DIGITS
from benchproof.parsing.words import folded, normalised, tokens

BOOLEANS = {
    **dict.fromkeys(
        ("true", "yes", "y", "wahr", "ja", "verdadero", "sí", "si", "vrai", "oui"), True
    ),
    **dict.fromkeys(("false", "no", "n", "falsch", "nein", "falso", "faux", "non"), False),
}
_SPECIAL_TOKEN = re.compile(r"<\|\w++\|>")
_WRAPPED = re.compile(
    r"(\*{1,3}|`)([^*`]++)\1|\$?\\(?:boxed|text\w*)\{(.+)\}\$?|<(answer|b|i|em|strong|ref)>(.+)</\4>"
)
_BOLD = re.compile(r"(?<![\w*])\*\*(\w[^*]*+)\*\*(?![\w*])")
_STOP = re.compile(r"(?<!\d)[.,]|[.,](?!\d)")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d])[ -](?=[^\W\d])")
_ROLE_WORDS = r"(?:the |as |hereinafter )*(?:[a-z]+ )?(?:[a-z]+(?:[eo]r|ee|[ae]nt)|party(?: \w)?)"
_ROLE = re.compile(
    rf"""\((?:(?:the |hereinafter )*["'][^()]*["']|{_ROLE_WORDS})\)$|(?:, as| -) {_ROLE_WORDS}$"""
)
_BESIDE_A_PREFIX = re.compile(r"(?<=[a-z])[-./](?=\d)|(?<=\d)[-./](?=[a-z])")


def bare(text: str) -> str:
    """Without a model's special tokens, bold type, or markup around the whole of it."""
    text = _BOLD.sub(r"\1", _SPECIAL_TOKEN.sub("", text)).strip()
    while len(text) <= 1000 and (wrapped := _WRAPPED.fullmatch(text)):
        text = (wrapped[2] or wrapped[3] or wrapped[5]).strip()
    return text


def read_value(kind: str, value: Json) -> Json:
    """Raises ValueError, saying why, unless it is one value of that kind."""
    if isinstance(value, list):
        if len(value) != 1 or isinstance(value[0], list):
            raise ValueError("it is not one value")
        [value] = value
    return _READERS[kind](bare(value) if isinstance(value, str) else value)


def items_of(value: Json) -> list[Json]:
    """Of a list, or of a text that has them between semicolons or on lines of their own."""
    given = re.split(r"[;\n]", value) if isinstance(value, str) else value
    items = given if isinstance(given, list) else [given]
    return [item for item in items if item is not None and str(item).strip()]


def _written(value: Json) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        raise ValueError("it is not text")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _text(value: Json) -> str:
    text = _STOP.sub(" ", folded(_written(value))).replace("&", " and ")
    return _BETWEEN_LETTERS.sub("", " ".join(text.split()))


def _code(value: Json) -> str:
    code = normalised(_written(value)).replace(" ", "").removeprefix("#").removesuffix(".")
    return _BESIDE_A_PREFIX.sub("", code)


def _number(value: Json, is_money: bool = False) -> Fraction:
    if isinstance(value, str):
        return read_amount(value, is_money=is_money)
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    if is_number and Decimal(value).is_finite() and abs(Decimal(value).adjusted()) < MAX_DIGITS:
        return Fraction(str(value))
    raise ValueError("it is not a number")


def _boolean(value: Json) -> bool:
    if isinstance(value, bool):
        return value
    found = {**BOOLEANS, "1": True, "0": False}.get(_text(value))
    if found is None:
        raise ValueError("it is neither true nor false")
    return found


def _name(value: Json) -> str:
    """Without a role such as (the "Buyer") after it."""
    name = folded(_written(value))
    return name[:-200] + _ROLE.sub("", name[-200:]) if tokens(name) else ""


_READERS: dict[str, Callable[[Json], Json]] = {
    "text": _text,
    "code": _code,
    "amount": lambda value: _number(value, is_money=True),
    "number": _number,
    "date": lambda value: read_date(_written(value)),
    "free": lambda value: _written(value).strip() if tokens(_written(value)) else "",
    "name": _name,
    "boolean": _boolean,
}
