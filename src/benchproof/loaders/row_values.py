"""Checks on the keys and values that JSONL rows and TOML tables have in common."""

import difflib
import math
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import Question
from benchproof.loaders.unread import AS_A_NOTE, is_filled

MAX_DEPTH = 64
TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"
_QUESTION_KEYS = ("type", "instructions", "criteria")


def check_plain(value: Json, depth: int = 0) -> None:
    """Refuse what could not be sent to a model or written to the evidence as JSON."""
    if isinstance(value, dict | list):
        if depth == MAX_DEPTH:
            raise BadInput(TOO_DEEP)
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            check_plain(part, depth + 1)
    elif isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError as fault:
            raise BadInput(f"{value[fault.start]!r} is half of a character: remove it") from None
    elif not (value is None or isinstance(value, int | Decimal) or is_number(value)):
        raise BadInput(f"{value} is not a JSON value: put it in quotes")


def is_number(value: Json) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def check_keys(
    row: Mapping[str, Json], required: tuple[str, ...], optional: tuple[str, ...]
) -> None:
    """Refuses a key that is missing, and one that looks like a known key that is absent."""
    known = required + optional
    for key in row:
        meant = None if key in known else _meant(key, known)
        if meant and meant not in row and (meant in required or is_filled(row[key])):
            raise BadInput(f"unknown key `{key}`: did you mean `{meant}`? {AS_A_NOTE}")
    if missing := [f"`{key}`" for key in required if key not in row]:
        raise BadInput(f"missing {', '.join(missing)}")


def lacking(row: Mapping[str, Json], required: tuple[str, ...]) -> int:
    """How many of these keys a row has neither rightly spelt nor misspelt."""
    return len({*required} - {_meant(key, required) for key in row})


@lru_cache(maxsize=1024)
def _meant(key: str, known: tuple[str, ...]) -> str | None:
    if key.startswith("_"):
        return None
    return next(iter(difflib.get_close_matches(key.strip().lower(), known, 1, 0.8)), None)


def read_text(row: Mapping[str, Json], key: str) -> str:
    value = row[key]
    if not isinstance(value, str) or not value.strip():
        raise BadInput(f"`{key}` must be text that is not empty, not {value!r:.80}")
    check_plain(value)
    return value


def read_name(row: Mapping[str, Json], key: str) -> str | None:
    """An id, group or the like, as text; None if it is absent or blank."""
    value: Json = row.get(key)
    if is_number(value) and value == int(value):
        return str(int(value))
    if value is not None and not isinstance(value, str):
        raise BadInput(f"`{key}` must be text or a whole number, not {value!r}")
    return (value or "").strip() or None


def read_object(row: Mapping[str, Json], key: str, holds: str) -> JsonObject:
    """The object under a key; an empty one if it is absent or null."""
    value = row.get(key)
    if value is not None and not isinstance(value, dict):
        raise BadInput(f"`{key}` must be an object of {holds}, not {value!r}")
    return value or {}


def read_paths(row: Mapping[str, Json], key: str) -> list[str]:
    names = row.get(key)
    if names is None:
        return []
    if not isinstance(names, list) or not all(isinstance(n, str) and "\0" not in n for n in names):
        raise BadInput(f"`{key}` must be a list of paths, relative to this file")
    return names


def read_state(row: Mapping[str, Json], *, may_be_empty: bool = False) -> Json:
    state = row["state"]
    if not isinstance(state, str | dict | list):
        raise BadInput(f"`state` must be text, an object or a list, not {state!r}")
    if not may_be_empty and not (state.strip() if isinstance(state, str) else state):
        raise BadInput("`state` is empty")
    check_plain(state)
    return state


def read_question(wire: Json) -> Question:
    """Any unknown key is refused here: it would be wording that the model never sees."""
    if not isinstance(wire, dict):
        raise BadInput("a question must be an object of `type`, `instructions` and `criteria`")
    for key in wire:
        if key not in _QUESTION_KEYS:
            raise BadInput(f"a question takes `type`, `instructions` and `criteria`, not `{key}`")
    check_plain(wire)
    return Question.from_wire(wire)
