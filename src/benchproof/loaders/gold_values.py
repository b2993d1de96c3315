"""One gold value, from its cell as people fill it in. Nothing open is guessed."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import cast

from benchproof.core.extraction import Field, Kind
from benchproof.core.json_types import Json
from benchproof.loaders.conventions import Conventions
from benchproof.loaders.xlsx import NumberCell
from benchproof.parsing.amounts import MAX_LENGTH, amount_readings, parse_amount, read_amount
from benchproof.parsing.dates import date_readings, read_date
from benchproof.parsing.field_values import items_of, read_value
from benchproof.parsing.numerals import as_numeral
from benchproof.parsing.refusals import says_nothing

SKIP = "skip"
_BLANK = re.compile(r"(?i)\s*(?:[-\u2013\u2014?]*|#?n/a|#nv|#n/[bd]|null|nan|<na>|\\n)\s*")
# A CSV has them in the language of the spreadsheet that saved it.
_FAILURES = (
    r"ref|value|div/0|name|num|null|spill|calc|bezug|wert|zahl|überlauf|valeur|nom|nombre|valor"
    r"|rif|valore|nome|verw|waarde|naam|deel/0|getal"
)
# Cells that no longer hold what the document says.
_SPOILT = {
    rf"(?i)#[¡¿]?(?:{_FAILURES})[!?]|#{{3,}}": "a formula failed: fill in its value",
    r'="[^"]*"': "it is a formula: write its value alone",
    r"\d[.,]\d{1,5}E\+[1-9]\d": "a spreadsheet has cut its digits: format the column as text",
    r"(?s).*?[\x00-\x08\x0e-\x1f].*": "it holds a control character: remove it",
}
_DATE_CELL = re.compile(r"\d{4}-\d\d-\d\d 00:00:00")
_MAY_BE_SEVERAL = re.compile(r"(?=[^;\n]*\Z).*(?:, | / | and | und ).*")
_READINGS: dict[str, Callable[[str], Mapping[str, Json]]] = {
    "amount": amount_readings,
    "number": amount_readings,
    "date": date_readings,
}

Cells = list[tuple[int, Json]]


def is_blank(cell: Json, kind: Kind = "text") -> bool:
    """`None` and `unknown` are blanks too, where they could not be values."""
    if not isinstance(cell, str):
        return False
    return bool(_BLANK.fullmatch(cell)) or (kind in (*_READINGS, "boolean") and says_nothing(cell))


def why_spoilt(cell: Json) -> str | None:
    if not isinstance(cell, str):
        return None
    if isinstance(cell, NumberCell) and re.fullmatch(r"\d{15,}0", cell):
        return "a workbook keeps only 15 digits of a number: format the column as text"
    return next((why for pattern, why in _SPOILT.items() if re.fullmatch(pattern, cell)), None)


def forms_shown(field: Field, cells: Cells) -> set[str]:
    """The decimal marks or date orders that some cell can only be read by."""
    if (kind := field.item_kind) not in _READINGS:
        return set()
    texts = (
        item
        for _, cell in cells
        for item in items_of(cell)
        if type(item) is str and not isinstance(cell, NumberCell)
    )
    readings = ((text, _READINGS[kind](text)) for text in texts)
    return {
        _order_in(text, form) if kind == "date" else form
        for text, each in readings
        if len(each) == 1
        for form in each
    }


def _order_in(cell: str, order: str) -> str:
    """13.03.2026 says nothing about 4/2/2026, as dots and slashes come from different countries."""
    return f"{order} with dots" if re.search(r"\d\. ?\d\d?\.", cell) else order


def gold_value(field: Field, cell: Json, forms: set[str], conventions: Conventions) -> Json:
    if cell is None or cell == []:
        return None
    if any(isinstance(item, list | dict) for item in items_of(cell)):
        raise ValueError(
            f"a {field.kind} field holds no lists or objects: write rows as objects and state no "
            f"type, or leave it out with --field-types={field.name}={SKIP}"
        )
    if not field.is_list:
        if isinstance(cell, list):
            raise ValueError(f"a {field.kind} field holds one value: state a list's type, as texts")
        return _item(field.kind, cell, forms, conventions)
    if isinstance(cell, str) and _MAY_BE_SEVERAL.fullmatch(cell):
        raise ValueError(
            f"it may be several {field.kind}: separate them with `;`, or end one with `;`"
        )
    items = [cell] if isinstance(cell, NumberCell) else items_of(cell)
    if not items:
        raise ValueError("it has no word or number to match")
    return [_item(field.item_kind, item, forms, conventions) for item in items]


def _item(kind: str, cell: Json, forms: set[str], conventions: Conventions) -> Json:
    if why := why_spoilt(cell):
        raise ValueError(why)
    if kind == "date":
        return _date(str(cell), forms, conventions.date_order)
    if kind in ("amount", "number"):
        return _as_json(_number(cell, forms))
    if kind == "boolean":
        return read_value("boolean", cell)
    if kind == "code" and _DATE_CELL.fullmatch(str(cell)):
        raise ValueError("a spreadsheet has made it a date: format the column as text")
    written = str(cell).lower() if isinstance(cell, bool) else cell
    if not read_value(kind, written):
        raise ValueError("it has no word or number to match")
    return str(written).strip() if kind == "name" else " ".join(str(written).split())


def _date(cell: str, forms: set[str], order: str | None) -> str:
    readings = date_readings(cell)
    if not readings:
        raise ValueError("it is not one whole date: write it as YYYY-MM-DD")
    if order and order not in readings:
        raise ValueError(f"it is not in the order of --date-order={order}")
    orders = [order] if order else [each for each in readings if _order_in(cell, each) in forms]
    try:
        return str(readings[orders[0]] if len(orders) == 1 else read_date(cell))
    except ValueError as doubt:
        raise ValueError(f"{doubt}: say --date-order=dmy or --date-order=mdy") from None


def _number(cell: Json, forms: set[str]) -> Fraction:
    if not isinstance(cell, str):
        return cast(Fraction, read_value("number", cell))
    if isinstance(cell, NumberCell):
        return Fraction(cell.removesuffix("%"))
    readings = amount_readings(cell)
    if not readings:
        raise ValueError("it is not one number: write it as 1234.56, with no unit")
    marks = [mark for mark in readings if mark in forms]
    if len(marks) == 1 or len(set(readings.values())) == 1:
        return readings[(marks or list(readings))[0]]
    if parse_amount(cell).currency:
        with suppress(ValueError):
            return read_amount(cell)
    small, large = map(as_numeral, sorted(readings.values(), key=abs))
    raise ValueError(f"it could be {large} or {small}: write it as {large} or as {small}0")


def _as_json(value: Fraction) -> Json:
    """As text only where a float would lose digits."""
    number = Decimal(as_numeral(value))
    if abs(number.adjusted()) + len(number.as_tuple().digits) >= MAX_LENGTH:
        raise ValueError("it has too many digits for a number: state its type as code")
    if number == number.to_integral_value():
        return int(number)
    return float(number) if Decimal(str(float(number))) == number else f"{number:f}"
