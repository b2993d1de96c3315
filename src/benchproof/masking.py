"""Keeps keys out of what is printed or stored."""

import os
import re
from collections.abc import Iterable
from functools import cache

from benchproof.plain import Json

MASK = "***"
_SECRET = r"(?:[\w-]*(?:api[-_]?key|[-_]key|[-_]token|secret|password)|-hft)"
_WITH_VALUE = re.compile(rf"((?:^|[\s=]){_SECRET}[= ]+)\S+", re.IGNORECASE)
_BEFORE_VALUE = re.compile(rf"(?:^|=)(?=-){_SECRET}$", re.IGNORECASE)
# benchproof's own option, which hands one word on to a server.
_PASSING_ON = re.compile(r"--(?:bench-)?server-arg=?")
_SECRET_NAME = re.compile(rf"{_SECRET}|key|token|authorization", re.IGNORECASE)
# A shorter key is a placeholder such as "1234" or "none", which other text may well contain.
SHORTEST_SECRET = 12


def scrubbed(text: str) -> str:
    """An error's text, without the value of any variable that is named like a key."""
    for secret in _secrets_in_environment():
        text = text.replace(secret, MASK)
    return text


@cache
def _secrets_in_environment() -> list[str]:
    values = (value.strip() for name, value in os.environ.items() if _SECRET_NAME.fullmatch(name))
    return [value for value in values if len(value) >= SHORTEST_SECRET]


def masked_table(table: Json) -> Json:
    """Settings, without the text of those that are named like a key."""
    if not isinstance(table, dict):
        return table
    return {
        name: MASK
        if isinstance(value, str) and _SECRET_NAME.fullmatch(name)
        else masked_table(value)
        for name, value in table.items()
    }


def masked(words: Iterable[str]) -> list[str]:
    """A command's words, without the values of options such as `--api-key`."""
    shown, is_secret = [], False
    for word in words:
        passing_on = _PASSING_ON.match(word)
        if is_secret and not (passing_on and passing_on[0] == word):
            shown.append((passing_on[0] if passing_on else "") + MASK)
            is_secret = False
        else:
            shown.append(_WITH_VALUE.sub(rf"\g<1>{MASK}", word))
            is_secret = is_secret or bool(_BEFORE_VALUE.search(word))
    return shown
