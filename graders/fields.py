"""Grades the fields of a JSON object one by one."""

import json
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.extraction import Field, fields_schema
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders.reply import clip
from benchproof.loaders.spelling import fold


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
    """
    __tracebackhide__ = True
    from benchproof.graders.structured import grading_object, read_object

    scored = [field for field in fields if field.name not in unscored]
    key = read_key(gold, scored, unscored)
    shown = json.loads(json.dumps({name: gold[name] for name in key}, default=_as_json))
    verdicts = dict.fromkeys(key, "missed")
    with grading_object("fields", reply, fields_schema(fields), shown, fields=verdicts) as facts:
        answer = _by_field(read_object(reply, facts), fields)
        faults = []
        for field in scored:
            name = field.name
            if name not in answer:
                faults.append(f"{name} is left out")
                continue
            verdicts[name], why = _verdict(field, key[name], answer[name])
            if why and _is_text(answer[name], field):
                facts.setdefault("unread", []).append(name)
            if verdicts[name] not in ("right", "empty"):
                values = f"{_quoted(answer[name])}{why}, not {_quoted(shown[name])}"
                faults.append(f"{name} is {verdicts[name]} ({values})")
        if faults:
            raise WrongAnswer("mismatch", "; ".join(faults), 1 - len(faults) / len(scored))


def read_key(
    gold: Mapping[str, Json], fields: Sequence[Field], unscored: Collection[str] = ()
) -> JsonObject:
    """The gold values, with None for an empty list. Raises ValueError if one breaks its type."""
    from benchproof.parsing.field_values import items_of, read_value

    names = [field.name for field in fields]
    if not names or len(set(names)) < len(names):
        raise ValueError(f"give at least one field to score, and each once, not {names}")
    if odd := sorted({*names} ^ ({*gold} - {*unscored})):
        raise ValueError(f"the gold and the fields differ in {odd}: use None for what is not there")
    key: JsonObject = dict.fromkeys(names)
    for field in fields:
        value = gold[field.name]
        if value is None or (value == [] and field.is_list):
            continue
        try:
            items = items_of(value) if field.is_list else [value]
            items = [str(item) if type(item) is date else item for item in items]
            key[field.name] = items if field.is_list else items[0]
            if not items or "" in [read_value(field.item_kind, item) for item in items]:
                raise ValueError("it is blank, where None would say that it is not there")
        except ValueError as why:
            raise ValueError(
                f"the gold {value!r:.80} does not fit the {field.kind} field `{field.name}`: {why}"
            ) from None
    return key


def _by_field(answer: JsonObject, fields: Sequence[Field]) -> JsonObject:
    """`Due date` stands for `due_date`, unless another key or field is spelt alike."""
    names = {field.name for field in fields}
    others: dict[str, list[Json]] = {}
    for name in answer.keys() - names:
        others.setdefault(fold(name), []).append(answer[name])
    absent = {name: fold(name) for name in names - answer.keys()}
    return answer | {
        name: others[folded][0]
        for name, folded in absent.items()
        if len(others.get(folded, ())) == 1 == [*absent.values()].count(folded)
    }


def _verdict(field: Field, gold: Json, answer: Json) -> tuple[str, str]:
    from benchproof.graders.same_value import is_null, is_same_value

    if gold is None:
        return "empty" if is_null(answer) else "invented", ""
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


def _as_json(value: object) -> Json:
    return float(value) if isinstance(value, Decimal) else str(value)


def _quoted(value: Json) -> str:
    return clip(json.dumps(value, ensure_ascii=False), 60)
