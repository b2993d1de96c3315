"""Two ways to compare the wording of short texts."""

import re
from collections import Counter

from benchproof.parsing.words import tokens

_BRITISH = re.compile(
    r"(?:(?<=colo)|(?<=favo)|(?<=flavo)|(?<=labo)|(?<=neighbo)|(?<=behavio)|(?<=harbo))ur"
    r"|(?:(?<=cent)|(?<=met)|(?<=lit)|(?<=theat)|(?<=fib))re(?=s?\b)|(?<=\bgr)ey\b"
    r"|(?:(?<=licen)|(?<=defen)|(?<=offen))ce|(?<=catalo)gue|(?<=[a-z]{4})is(?=ation|e[ds]?\b|ing)"
)
_AMERICAN = {"ur": "r", "re": "er", "ey": "ay", "ce": "se", "gue": "g", "is": "iz"}


def in_us_spelling(text: str) -> str:
    """Of a normalised text, for comparing only: the common differences, such as colour."""
    return _BRITISH.sub(lambda found: _AMERICAN[found[0]], text)


def token_f1(a: str, b: str) -> float:
    """The overlap of two texts' tokens, from 0 to 1. Two texts without any share nothing."""
    first, second = Counter(tokens(a)), Counter(tokens(b))
    shared = (first & second).total()
    return 2 * shared / (first.total() + second.total()) if shared else 0.0
