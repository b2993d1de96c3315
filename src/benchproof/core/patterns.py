"""Users' regular expressions, which may take for ever on a reply that they almost match."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from benchproof.core.errors import BadInput

if TYPE_CHECKING:
    import regex

TIME_LIMIT_S = 1
_LONGEST = 100_000
_PART = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)


def search(pattern: str, text: str) -> str | None:
    """The first match. Raises `BadInput` if time runs out, which says nothing about the text."""
    try:
        found = compiled(pattern).search(text, timeout=TIME_LIMIT_S)
    except (TimeoutError, MemoryError):
        raise BadInput(
            f"the regular expression {pattern!r:.80} did not finish in {TIME_LIMIT_S} s: "
            "simplify it, so that no repeat holds another, as in (a+)+"
        ) from None
    return found[0] if found else None


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> "regex.Pattern[str]":
    """By `regex`, since a search by `re` cannot be given a time limit."""
    import regex

    try:
        if _written_out(pattern) > _LONGEST:
            raise ValueError(f"its counts, as in {{1000}}, come to over {_LONGEST:,} characters")
        return regex.compile(pattern)
    except (regex.error, ValueError, RecursionError) as fault:
        raise BadInput(f"{pattern!r:.80} is not a usable regular expression: {fault}") from None


def _written_out(pattern: str) -> int:
    """Its length once every counted repeat is unrolled, as compiling does with no time limit."""
    groups, last = [0], 0
    for part in _PART.finditer(pattern):
        if part[0] == "(":
            groups.append(0)
            continue
        if part[0] == ")" and groups[1:]:
            last = groups.pop()
        elif part[1]:
            last *= max(int(part[1]) - 1, 0)
        else:
            last = 1
        groups[-1] += last
    return sum(groups)
