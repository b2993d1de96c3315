"""Grades the fields of a JSON object one by one."""

import json
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.extraction import MAX_ROWS, Field, fields_schema, has_value
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.reply import clip

if TYPE_CHECKING:
    from benchproof.graders.field_verdicts import Judged


def assert_fields(
    reply: Reply | str,
    gold: Mapping[str, Json],
    fields: Sequence[Field],
    *,
    unscored: Collection[str] = (),
) -> None:
    """The reply must be a JSON object with `gold`'s value for each field; None is "not there".

    The grade's `fields` calls each one right, empty (rightly null), wrong, missed or invented,
    and its score is the share that is right or empty. Only a null that is written is one: a key
    that is left out is missed, as is every field of a reply that cannot be read. Fields that
    are `unscored` were asked for, but their true value is not known. The grade's `unread` lists
    the wrong fields whose text could not be read as their type.

    Each value within an object, and each cell of a row, counts as a field. The grade then also
    has the counts of `rows`, and under `compared` each field's column, gold and answer.
    """
    __tracebackhide__ = True
    from benchproof.graders.field_verdicts import EARNED, LEFT_OUT
    from benchproof.graders.structured import grading_object, read_object

    key = read_key(gold, [field for field in fields if field.name not in unscored], unscored)
    shown = _plain({name: gold[name] for name in key})
    with grading_object("fields", reply, fields_schema(fields), shown) as facts:
        try:
            answer = read_object(reply, facts)
        except WrongAnswer:
            _judge(fields, key, LEFT_OUT, facts)
            raise
        judged = _judge(fields, key, answer, facts)
        if faults := [
            f"{each.place} is left out"
            if each.answer is LEFT_OUT
            else f"{each.place} is {each.verdict} "
            f"({_quoted(each.answer)}{each.why}, not {_quoted(each.gold)})"
            for each in judged
            if each.verdict not in EARNED
        ]:
            raise WrongAnswer("mismatch", "; ".join(faults), 1 - len(faults) / len(judged))


def _judge(
    fields: Sequence[Field], key: JsonObject, answer: Json, facts: JsonObject
) -> list["Judged"]:
    from benchproof.graders.field_verdicts import LEFT_OUT, Judge

    judge = Judge()
    judged = list(judge.fields(fields, key, answer))
    facts["fields"] = {each.place: each.verdict for each in judged}
    if unread := [each.place for each in judged if each.is_unread]:
        facts["unread"] = unread
    if any(field.parts for field in fields):
        facts["rows"] = dict(judge.rows)
        facts["compared"] = {
            place: [column, _plain(gold), None if said is LEFT_OUT else said]
            for place, column, _, gold, said, *_ in judged
        }
    return judged


def read_key(
    gold: Mapping[str, Json], fields: Sequence[Field], unscored: Collection[str] = (), of: str = ""
) -> JsonObject:
    """The gold values, with None for an empty list. Raises ValueError if one breaks its type."""
    names = [field.name for field in fields]
    if not names or len(set(names)) < len(names):
        raise ValueError(f"give at least one field to score, and each once, not {names}")
    if odd := sorted(of + name for name in {*names} ^ {*gold} if of + name not in unscored):
        raise ValueError(f"the gold and the fields differ in {odd}: use None for what is not there")
    key: JsonObject = {}
    for field in (each for each in fields if each.name in gold):
        value, path = gold[field.name], of + field.name
        try:
            is_none = value is None or (value == [] and field.is_list)
            key[field.name] = None if is_none else _read(field, value, unscored, path)
        except ValueError as why:
            raise ValueError(
                f"the gold {value!r:.80} does not fit the {field.kind} field `{path}`: {why}"
            ) from None
    return key


def _read(field: Field, value: Json, unscored: Collection[str], path: str) -> Json:
    from benchproof.parsing.field_values import items_of, read_value

    items = items_of(value) if field.is_list else [value]
    if field.parts:
        if len(items) > MAX_ROWS or not all(isinstance(item, Mapping) for item in items):
            raise ValueError(
                f"give {f'up to {MAX_ROWS} objects' if field.is_list else 'an object'}"
            )
        items = [read_key(item, field.parts, unscored, f"{path}.") for item in items]
        if field.is_list and not all(map(has_value, items)):
            raise ValueError("a row has no value by which it could be found")
    else:
        items = [str(item) if type(item) is date else item for item in items]
        if not items or "" in [read_value(field.item_kind, item) for item in items]:
            raise ValueError("it is blank, where None would say that it is not there")
    return items if field.is_list else items[0]


def _plain(value: Json) -> Json:
    return json.loads(json.dumps(value, default=_as_json))


def _as_json(value: object) -> Json:
    return float(value) if isinstance(value, Decimal) else str(value)


def _quoted(value: Json) -> str:
    return clip(json.dumps(value, ensure_ascii=False, default=_as_json), 60)
