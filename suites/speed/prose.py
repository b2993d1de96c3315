"""Prompts of any length, from the English of Python's language reference, which Python ships.

Random tokens would mislead speculative decoding, and so would sentences from a template.
"""

import re
import secrets
from collections.abc import Iterable
from functools import cache
from itertools import cycle, islice

from benchproof.core.chat import ChatRequest, Message

# A word, a digit or a run of signs. Tokens follow these far more closely than they do characters.
_PIECE = r" ?[A-Za-z]+| ?[^\sA-Za-z\d]+|\d|\s"
_RUN = 20
_TASK = (
    "Write a long, detailed essay in your own words on how programming languages are designed. "
    "Use at least two thousand words."
)


def fresh_start() -> str:
    """Not from the run's seed: a server may still hold the prompts of an earlier run."""
    return f"{secrets.randbelow(10**9):09d} is the reference."


def prompt(pieces: Iterable[str] = ()) -> str:
    return f"{fresh_start()}\n\n{''.join(pieces)}\n\n{_TASK}"


def request(text: str, reply_tokens: int) -> ChatRequest:
    return ChatRequest((Message("user", text),), max_tokens=reply_tokens, runs_on=True)


def passage(start: int, size: float) -> list[str]:
    """That many pieces, from the head of any paragraph. The text begins again where it ends."""
    pieces = _pieces()
    start = pieces.index("\n", start % len(pieces)) + 1
    return list(islice(cycle(pieces), start, start + max(round(size), 0)))


def cross_section(pieces: list[str], size: int) -> list[str]:
    """Runs from all over a passage, which take as many tokens a piece as the whole does."""
    if len(pieces) <= size:
        return pieces
    starts = range(0, len(pieces), len(pieces) * _RUN // size)
    return [piece for at in starts for piece in pieces[at : at + _RUN]]


@cache
def _pieces() -> list[str]:
    from pydoc_data.topics import topics

    blocks = (block for name in sorted(topics) for block in topics[name].split("\n\n"))
    paragraphs = dict.fromkeys(" ".join(block.split()) for block in blocks)
    return re.findall(_PIECE, "".join(f"{each}\n" for each in paragraphs if _is_prose(each)))


def _is_prose(paragraph: str) -> bool:
    """Not a table, a grammar, code or a heading."""
    return len(re.findall(r" [a-z]{2,}(?=[ ,.])", paragraph)) >= max(5, len(paragraph) / 16)
