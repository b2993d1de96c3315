"""Keeps keys out of what is printed or stored."""

import re
from collections.abc import Iterable

MASK = "***"
_SECRET = r"[\w-]*(?:api[-_]?key|[-_]key|token|secret|password)"
_JOINED = re.compile(rf"((?:^|[\s=]){_SECRET}[= ]+)\S+", re.IGNORECASE)
_FLAG = re.compile(rf"(?:^|=)-{_SECRET}$", re.IGNORECASE)


def masked(words: Iterable[str]) -> list[str]:
    """A command's words, without the values of options such as `--api-key`."""
    shown: list[str] = []
    for word in words:
        if shown and _FLAG.search(shown[-1]):
            # After `--server-arg=--api-key`, the key comes as `--server-arg=KEY`.
            option, is_wrapped, _ = shown[-1].partition("=")
            shown.append(f"{option}={MASK}" if is_wrapped else MASK)
        else:
            shown.append(_JOINED.sub(rf"\g<1>{MASK}", word))
    return shown
