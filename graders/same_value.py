"""When a field's value is the gold's, by the field's type."""

import re
from fractions import Fraction
from functools import lru_cache

from benchproof.core.extraction import Field
from benchproof.core.json_types import Json
from benchproof.graders.companies import is_same_company, split_form
from benchproof.graders.pairing import best_pairs
from benchproof.graders.same_text import is_same_text
from benchproof.parsing.amounts import parse_amount
from benchproof.parsing.field_values import bare, items_of, read_value
from benchproof.parsing.locales import currencies
from benchproof.parsing.refusals import is_refusal

AMOUNT_TOLERANCE = Fraction(1, 100)

# Matching rows sets each cell against every other of its column.
_read_again = lru_cache(maxsize=4096, typed=True)(read_value)
_split_form = lru_cache(maxsize=4096)(split_form)

_GROUP_MARK = re.compile(r"(?<=\d\d)[-./](?=\d\d)")
# A number this long is grouped for the eye, as a tax number is. In 1.10 the point has a meaning.
_GROUPED_DIGITS = 8
# What ends these may look like a legal form: a Jeep Cherokee Limited, 12 Main St SE.
_NO_COMPANY = re.compile(r"(?i)(?<![a-z])(?:model|product|trim|address|street|city|town|title)")
_A_COMPANY = re.compile(
    r"(?i)compan|vendor|supplier|merchant|seller|buyer|customer|client|employer|issuer|part[iy]"
)


def is_same_value(field: Field, gold: Json, answer: Json) -> bool:
    """Both are as they were written. Raises ValueError, saying why, if the answer is unread."""
    if not field.is_list:
        return _is_same(field, gold, answer)
    wanted, given = items_of(gold), items_of(answer)
    readings = [read_value(field.item_kind, item) for item in given]
    if field.kind == "names":
        wanted, given = _distinct(wanted), _distinct(readings)
    if not len(wanted) <= len(given) <= len(wanted) + field.extras:
        return False
    alike = [[n for n, item in enumerate(given) if _is_same(field, each, item)] for each in wanted]
    return _can_pair(alike, len(given))


def _is_same(field: Field, written: Json, answer: Json) -> bool:
    kind = field.item_kind
    gold, given = _read(kind, written), _read(kind, answer)
    if kind in ("amount", "number"):
        currency = _currency(written) or field.currency
        is_near = abs(given - gold) <= AMOUNT_TOLERANCE * (kind == "amount")
        return bool(is_near) and not _is_another_currency(currency, _currency(answer))
    if kind == "free":
        return is_same_text(given, gold, field.extras) or _differ_in_legal_form(field, gold, given)
    if kind == "code":
        return _is_same_code(given, gold)
    if kind == "name":
        return is_same_company(given, gold)
    if kind == "text" and given != gold:
        return _differ_in_legal_form(field, _read("free", written), _read("free", answer))
    return bool(given == gold)


def _read(kind: str, value: Json) -> Json:
    return (read_value if isinstance(value, list | dict) else _read_again)(kind, value)


def _is_same_code(a: str, b: str) -> bool:
    """Of two codes as they are read. A long one's group marks may be left out, but not moved."""
    groups = [_GROUP_MARK.split(code) for code in (a, b)]
    if sum(map(str.isdigit, a)) < _GROUPED_DIGITS:
        return a == b
    return groups[0] == groups[1] or "".join(groups[0]) == b or "".join(groups[1]) == a


def _differ_in_legal_form(field: Field, gold: str, given: str) -> bool:
    if not _A_COMPANY.search(field.name) and (
        _NO_COMPANY.search(field.name)
        or any(each.endswith((" Spa", " SE")) for each in (gold, given))
    ):
        return False
    return bool(_split_form(gold)[1] or _split_form(given)[1]) and is_same_company(gold, given)


def _is_another_currency(first: str, second: str) -> bool:
    """`$` may be USD, and is never EUR."""
    sides = [currencies(each) for each in (first, second)] if "" != first != second != "" else []
    return bool(sides and all(sides) and sides[0].isdisjoint(sides[1]))


def _currency(value: Json) -> str:
    [value] = value if isinstance(value, list) else [value]
    return parse_amount(bare(value)).currency if isinstance(value, str) else ""


def _distinct(names: list[Json]) -> list[str]:
    read = (read_value("name", name) for name in names)
    return list({split_form(name): name for name in read if name}.values())


def _can_pair(alike: list[list[int]], count: int) -> bool:
    """Whether each gold item can have an answer of its own, given those that are like it."""
    if not all(alike):
        return False
    if len({each[0] for each in alike}) == len(alike):
        return True
    fits = [[n in each for n in range(count)] for each in map(set, alike)]
    return all(fits[i][j] for i, j in best_pairs(fits).items())


def is_null(value: Json) -> bool:
    """null, and what models write for it: "", "N/A", [] and the like. Never 0 or false."""
    items = value if isinstance(value, list) else [value]
    return all(item is None or (isinstance(item, str) and is_refusal(bare(item))) for item in items)
