"""Comparing short texts as a person would: by their words, not by how they were typed."""

import re
import unicodedata
from collections import Counter

_PLAIN = {
    **dict.fromkeys(map(ord, "\u00ad\u061c\u200b\u200e\u200f\u2060\ufeff")),
    **dict.fromkeys(map(ord, "\u2018\u2019\u201a\u02bc`\u00b4"), "'"),
    **dict.fromkeys(map(ord, "\u201c\u201d\u201e\u00ab\u00bb"), '"'),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-"),
}
# Chinese and Japanese have no spaces, so each character is a token. 1.50 is one, and so is 1,50.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0e4e]"
    r"|(?<=\d)[.,](?=\d))++"
)
_BRITISH = re.compile(
    r"(?:(?<=colo)|(?<=favo)|(?<=flavo)|(?<=labo)|(?<=neighbo)|(?<=behavio)|(?<=harbo))ur"
    r"|(?:(?<=cent)|(?<=met)|(?<=lit)|(?<=theat)|(?<=fib))re(?=s?\b)|(?<=\bgr)ey\b"
    r"|(?:(?<=licen)|(?<=defen)|(?<=offen))ce|(?<=catalo)gue|(?<=[a-z]{4})is(?=ation|e[ds]?\b|ing)"
)
_AMERICAN = {"ur": "r", "re": "er", "ey": "ay", "ce": "se", "gue": "g", "is": "iz"}


def tidied(text: str) -> str:
    """With single spaces and plain quotes and dashes."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN)).split())


def normalised(text: str) -> str:
    """Tidied, and in one case. Accents are kept."""
    return tidied(text).casefold()


def folded(text: str) -> str:
    """Normalised, and without the accents of Latin letters."""
    letters = unicodedata.normalize("NFD", normalised(text))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", letters))


def in_us_spelling(text: str) -> str:
    """Of a normalised text, for comparing only: the common differences, such as colour."""
    return _BRITISH.sub(lambda found: _AMERICAN[found[0]], text)


def tokens(text: str) -> list[str]:
    """Its words and numbers, without punctuation."""
    return _TOKEN.findall(normalised(text))


def token_f1(a: str, b: str) -> float:
    """The overlap of two texts' tokens, from 0 to 1. Two texts without any share nothing."""
    first, second = Counter(tokens(a)), Counter(tokens(b))
    shared = (first & second).total()
    return 2 * shared / (first.total() + second.total()) if shared else 0.0
