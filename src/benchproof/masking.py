"""Keeps keys out of what is printed or stored."""

import re
from collections.abc import Iterable

MASK = "***"
_SECRET = r"(?:[\w-]*(?:api[-_]?key|[-_]key|[-_]token|secret|password)|-hft)"
_WITH_VALUE = re.compile(rf"((?:^|[\s=]){_SECRET}[= ]+)\S+", re.IGNORECASE)
_BEFORE_VALUE = re.compile(rf"(?:^|=)(?=-){_SECRET}$", re.IGNORECASE)
# benchproof's own option, which hands one word on to a server.
_PASSING_ON = re.compile(r"--(?:bench-)?server-arg=?")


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
