"""The type of a field that the user did not state, from its gold values."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import cast

from benchproof.core.errors import BadInput
from benchproof.core.extraction import Kind
from benchproof.core.json_types import Json
from benchproof.parsing.amounts import amount_readings, parse_amount
from benchproof.parsing.dates import date_readings
from benchproof.parsing.field_values import BOOLEANS, items_of
from benchproof.parsing.refusals import says_nothing
from benchproof.parsing.words import normalised

# More words than a model could be expected to give exactly.
_LONGEST_TEXT = 12
_CODE = re.compile(r"0\d+|\d{16,}|\+\d{7,}")
# How a spreadsheet shows the days from 2000 to 2039, once their format is lost.
_DAY_NUMBERS = (36526, 51135)
# R100 and RM12 may be money, but as likely they are a part and a room.
_LETTERS_AND_DIGITS = re.compile(r"(?!USD|EUR|GBP)[A-Za-z]{1,3}-?\d+|\d+[A-Za-z]{1,2}")
_NAME = re.compile(r"(?:[^\W\d]|[ .,&'\u2019()\"-])+")
_ALIKE: dict[Kind, str] = {"number": "a number", "date": "a date", "boolean": "yes or no"}


class OpenKind(BadInput):
    """The values do not settle the type."""

    def __init__(self, line: int, doubt: str, name: str, *kinds: str) -> None:
        options = " or ".join(f"--field-types={name}={kind}" for kind in kinds)
        super().__init__(f"`{name}`: {doubt}: say which with {options}")
        self.line, self.kinds = line, kinds


def infer_kind(name: str, cells: Sequence[tuple[int, Json]]) -> Kind:
    """`cells` are the lines and values that are not blank. Raises `OpenKind` rather than guess.

    Where two types would differ only in leniency, it is the stricter one.
    """
    if any(isinstance(value, list) for _, value in cells):
        return _list_kind(name, cells)
    filled = [cell for cell in cells if not (isinstance(cell[1], str) and says_nothing(cell[1]))]
    has_cents = any(re.search(r"\d[.,]\d", str(value)) for _, value in filled)
    shapes = [_shape(value, has_cents) for _, value in filled]
    texts = [value for _, value in filled if isinstance(value, str)]
    if any(map(_CODE.fullmatch, texts)) and not any(re.search(r"\d[.,]\d", t) for t in texts):
        return _unless_nothing(name, cells, "code")
    for kind, alike in _ALIKE.items():
        if shapes and 2 * shapes.count(kind) >= len(shapes):
            for (line, value), shape in zip(filled, shapes, strict=True):
                if shape != kind:
                    doubt = f"{str(value)!r:.60} is a mistake, or the field is not {alike}"
                    raise OpenKind(line, doubt, name, kind, "text")
            return _numeric_kind(name, filled) if kind == "number" else kind
    for line, value in filled:
        if ";" in str(value):
            raise OpenKind(line, f"{value!r:.60} may be a list", name, "names", "text")
        if len(str(value).split()) > _LONGEST_TEXT:
            doubt = "a long text may be matched roughly or exactly"
            raise OpenKind(line, doubt, name, "free", "text")
    return _unless_nothing(name, cells, "text")


def _list_kind(name: str, cells: Sequence[tuple[int, Json]]) -> Kind:
    items = [(line, item) for line, value in cells for item in items_of(value)]
    lists = [items_of(value) for _, value in cells]
    is_worded = all(isinstance(item, str) and _NAME.fullmatch(item) for _, item in items)
    if is_worded or any(isinstance(item, list | dict) for _, item in items):
        # A name that is given twice counts once.
        has_repeats = is_worded and any(len(set(each)) < len(each) for each in lists)
        return "texts" if has_repeats else "names"
    try:
        kind = infer_kind(name, items)
    except OpenKind as doubt:
        if "number" in doubt.kinds[1:]:
            raise OpenKind(doubt.line, "its items may be dates", name, "dates", "numbers") from None
        return "texts"
    return "texts" if kind == "boolean" else cast(Kind, f"{kind}s")


def _shape(value: Json, has_cents: bool) -> Kind:
    if isinstance(value, bool) or normalised(str(value)) in BOOLEANS:
        return "boolean"
    if _LETTERS_AND_DIGITS.fullmatch(str(value)) and not has_cents:
        return "text"
    if isinstance(value, int | float | Decimal) or amount_readings(str(value)):
        return "number"
    return "date" if date_readings(str(value)) else "text"


def _numeric_kind(name: str, cells: Sequence[tuple[int, Json]]) -> Kind:
    if all(_may_be_a_day(str(value)) for _, value in cells):
        line, value = cells[0]
        raise OpenKind(line, f"{value} may be a date", name, "date", "code", "number")
    return "amount" if any(parse_amount(str(value)).currency for _, value in cells) else "number"


def _may_be_a_day(number: str) -> bool:
    if len(number) == 5 and number.isdecimal():
        return _DAY_NUMBERS[0] <= int(number) <= _DAY_NUMBERS[1]
    return bool(date_readings(number))


def _unless_nothing(name: str, cells: Sequence[tuple[int, Json]], kind: Kind) -> Kind:
    """Among texts, `None` and `NA` could be values."""
    for line, value in cells:
        if isinstance(value, str) and says_nothing(value):
            doubt = f"{value!r} may be a value, or stand for a blank (then clear it)"
            raise OpenKind(line, doubt, name, kind)
    return kind
