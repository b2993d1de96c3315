"""A verdict for each value of an answer, down through its objects and its rows."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchproof.core.extraction import Field
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.pairing import best_pairs
from benchproof.graders.same_value import is_null, is_same_value
from benchproof.loaders.gold_names import by_names

EARNED = ("right", "empty")
# In place of the answer for a key that the reply lacks.
LEFT_OUT: Json = ...


class Judged(NamedTuple):
    """`place` is as in `items[2].price`, and `column` as in `items.price`."""

    place: str
    column: str
    verdict: str
    gold: Json
    answer: Json
    # Why the answer could not be read as its type.
    why: str = ""
    is_unread: bool = False


class Judge:
    """Of one reply. `rows` counts those that are right, partly right, missed and invented."""

    def __init__(self) -> None:
        self.rows: Counter[str] = Counter()

    def fields(
        self, fields: Sequence[Field], gold: JsonObject, answer: Json, place: str = "", of: str = ""
    ) -> Iterator[Judged]:
        """Only those that `gold` has. Where the object itself is null, so is each of them."""
        names = [field.name for field in fields]
        if isinstance(answer, dict):
            given = by_names(answer, names)
        else:
            given = dict.fromkeys(names) if answer is not LEFT_OUT and is_null(answer) else {}
        for field in fields:
            if (name := field.name) in gold:
                said = given.get(name, LEFT_OUT)
                yield from self._value(field, gold[name], said, place + name, of + name)

    def _value(
        self, field: Field, gold: Json, answer: Json, place: str, column: str
    ) -> Iterator[Judged]:
        if field.kind == "rows" and (gold or not _is_nothing(answer)):
            yield from self._rows(field, gold or [], answer, place, column)
        elif field.kind == "object" and gold is not None:
            yield from self.fields(field.parts, gold, answer, f"{place}.", f"{column}.")
        elif answer is LEFT_OUT:
            yield Judged(place, column, "missed", gold, answer)
        elif gold is None:
            is_empty = _is_nothing(answer) if field.parts else is_null(answer)
            yield Judged(place, column, "empty" if is_empty else "invented", gold, answer)
        else:
            verdict, why = _verdict(field, gold, answer)
            is_unread = bool(why) and _is_text(answer, field)
            yield Judged(place, column, verdict, gold, answer, why, is_unread)

    def _rows(
        self, field: Field, gold: list[JsonObject], answer: Json, place: str, column: str
    ) -> Iterator[Judged]:
        given = answer if isinstance(answer, list) else [answer]
        # Sorted, so that not even a tie depends on the reply's order.
        given = sorted((row for row in given if row is not LEFT_OUT), key=_canonical)
        partners = _partners(field.parts, gold, given)
        for n, row in enumerate(gold):
            said = given[partners[n]] if n in partners else LEFT_OUT
            cells = list(self.fields(field.parts, row, said, f"{place}[{n}].", f"{column}."))
            is_right = all(cell.verdict in EARNED for cell in cells)
            self.rows["right" if is_right else "partly_right" if n in partners else "missed"] += 1
            yield from cells
        taken = set(partners.values())
        # Only now is a row known to be empty: its NA may have been a partner's country.
        spare = (row for at, row in enumerate(given) if at not in taken and not _is_nothing(row))
        for n, row in enumerate(spare, len(gold)):
            self.rows["invented"] += 1
            blank = dict.fromkeys(part.name for part in field.parts)
            found = self.fields(field.parts, blank, row, f"{place}[{n}].", f"{column}.")
            invented = [cell for cell in found if cell.verdict == "invented"]
            yield from invented or [Judged(f"{place}[{n}]", column, "invented", None, row)]


def _partners(parts: Sequence[Field], gold: list[JsonObject], given: list[Json]) -> dict[int, int]:
    """The pairs with the most right cells, then the most whole rows, then the fewest faults.

    Rows that share no value are no pair.
    """
    free: dict[str, list[int]] = {}
    for at, row in enumerate(given):
        free.setdefault(_canonical(row), []).append(at)
    # No other pairing betters that of two rows that are the same, and most rows are.
    same = {n: alike.pop() for n, row in enumerate(gold) if (alike := free.get(_canonical(row)))}
    wanted = sorted((n for n in range(len(gold)) if n not in same), key=lambda n: repr(gold[n]))
    spare = [at for alike in free.values() for at in alike]
    heavy = 1 + len(parts) * (len(gold) + len(given))

    def worth(row: JsonObject, said: Json) -> int:
        counts = Counter(cell.verdict for cell in Judge().fields(parts, row, said))
        right, faults = counts["right"], counts.total() - counts["right"] - counts["empty"]
        spared = counts["empty"] + counts["wrong"]
        return right and (right * heavy + (not faults)) * heavy + spared

    worths = [[worth(gold[n], given[at]) for at in spare] for n in wanted]
    return same | {wanted[i]: spare[j] for i, j in best_pairs(worths).items() if worths[i][j]}


def _canonical(row: Json) -> str:
    return json.dumps(row, sort_keys=True, default=str)


def _is_nothing(value: Json) -> bool:
    """Null, or objects and lists that hold nothing else."""
    if isinstance(value, dict | list):
        return all(map(_is_nothing, value.values() if isinstance(value, dict) else value))
    return value is LEFT_OUT or is_null(value)


def _verdict(field: Field, gold: Json, answer: Json) -> tuple[str, str]:
    why = ""
    try:
        # Before null is looked for, since NA is a country too.
        if answer is not None and is_same_value(field, gold, answer):
            return "right", ""
    except ValueError as fault:
        why = f": {fault}"
    return ("missed", "") if is_null(answer) else ("wrong", why)


def _is_text(answer: Json, field: Field) -> bool:
    """Several values for one, or an object, are the model's fault, however they are written."""
    items = answer if isinstance(answer, list) else [answer]
    kinds = {type(item) for item in items}
    return str in kinds and kinds.isdisjoint((list, dict)) and (field.is_list or len(items) == 1)
