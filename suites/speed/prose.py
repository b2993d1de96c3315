"""Prompts of any length, from the English of Python's language reference, which Python ships.

Random tokens would mislead speculative decoding, and so would sentences from a template.
"""

import re
import secrets
from functools import cache

from benchproof.chat import ChatRequest, Message

USUAL_CHARACTERS_A_TOKEN = 4.6
_PIECE = 120
_TASK = (
    "Write a long, detailed essay in your own words on how programming languages are designed. "
    "Use at least two thousand words."
)


def fresh_start() -> str:
    """Not from the run's seed: a server may still hold the prompts of an earlier run."""
    return f"{secrets.randbelow(10**9):09d} is the reference."


def prompt(passage: str) -> str:
    return f"{fresh_start()}\n\n{passage}\n\n{_TASK}"


def request(text: str, reply_tokens: int) -> ChatRequest:
    return ChatRequest((Message("user", text),), max_tokens=reply_tokens, runs_on=True)


def passage(start: int, characters: float) -> str:
    """Whole words from anywhere in the text, which begins again where it ends."""
    text, size = _text(), max(round(characters), 0)
    start = text.find("\n", start % (len(text) - 1)) + 1
    return (text * (2 + size // len(text)))[start : start + size].rpartition(" ")[0]


def cross_section(text: str, characters: int) -> str:
    """Pieces from all over a text, which take as many tokens a character as the whole does."""
    if len(text) <= characters:
        return text
    starts = range(0, len(text), len(text) * _PIECE // characters)
    return " ".join(text[at : at + _PIECE].partition(" ")[2].rpartition(" ")[0] for at in starts)


@cache
def _text() -> str:
    from pydoc_data.topics import topics

    blocks = (block for name in sorted(topics) for block in topics[name].split("\n\n"))
    paragraphs = dict.fromkeys(" ".join(block.split()) for block in blocks)
    return "".join(f"{each}\n" for each in paragraphs if _is_prose(each))


def _is_prose(paragraph: str) -> bool:
    """Not a table, a grammar, code or a heading."""
    return len(re.findall(r" [a-z]{2,}(?=[ ,.])", paragraph)) >= max(5, len(paragraph) / 16)
