"""Finds the few words that a reply gives as its answer, where there are no options to look for."""

import re
from collections.abc import Iterator, Sequence

from benchproof.parsing.claims import Answer
from benchproof.parsing.field_values import bare, read_value
from benchproof.parsing.passages import WINDOW, pattern

_STYLE = r"[ \t*_\"]{0,8}+"
_MARKS = [
    pattern(rf"\bfinal[ _]answer{_STYLE}(?:is\b{_STYLE}:?|[:=\uff1a]|(?=\r?\n))"),
    pattern(rf"\banswer{_STYLE}(?:is\b{_STYLE}:?|[:\uff1a])|(?=\\boxed\{{|<answer>)"),
]
_NEXT_QUESTION = pattern(r"\n[ #*]{0,8}+(?:Q|question|problem|user|human) ?\d*+[ *]*+:")
_LINE = re.compile(r"(?:\s|\*\*|```\w*+(?=\n))*+(.*)")
_WRAPPED = re.compile(r"""["'“«<\[($*`_]++(\w.*?)["'”»>\])$*`_]++""")
_NOTE = pattern(r" \((?![^()]*\b(?:or|not|maybe|perhaps|possibly)\b)[^()]*+\)$")
_STATED = pattern(
    r"(?!.*(?:\b(?:not|if|or|but|maybe|perhaps)\b|n't))[^.,;?]*?\b(?:is|are|was|were) "
)
_BESIDE_A_SIGN = re.compile(r" (?!\w)|(?<!\w) ")
# A reply of more words than the gold's and these is a sentence, and not the answer alone.
_SPARE_WORDS = 3


def find_short_text(text: str, golds: Sequence[str]) -> Answer[str]:
    """What follows the last mark, or else a reply of one line. If that says a gold, the gold."""
    text = text.strip()
    if (turn := _NEXT_QUESTION.search(text)) and _marked(text[: turn.start()]):
        text = text[: turn.start()]
    marked = _marked(text)
    if marked is None and ("\n" in text or len(text) > WINDOW):
        return Answer(None)
    said = text if marked is None else marked
    wanted = {_key(gold): gold for gold in golds}
    if found := next((wanted[key] for key in map(_key, _forms(said)) if key in wanted), None):
        return Answer(found)
    if stated := _STATED.match(said):
        rest = said[stated.end() :]
        found = next((wanted[key] for key in map(_key, _forms(rest)) if key in wanted), None)
        if found:
            return Answer(found, is_marked=marked is not None)
    is_alone = len(said.split()) <= max(len(gold.split()) for gold in golds) + _SPARE_WORDS
    return Answer(said if marked or (said and is_alone) else None)


def _marked(text: str) -> str | None:
    for mark in _MARKS:
        for found in reversed([*mark.finditer(text, max(len(text) - 10 * WINDOW, 0))]):
            line = _LINE.match(text, found.end(), found.end() + WINDOW)
            if line and line[1].strip(" \r.*") not in ("", "<answer>"):
                return line[1].strip()
    return None


def _forms(said: str) -> Iterator[str]:
    """As it is, then with less and less around it, since brackets may be the answer itself."""
    yield said
    yield (said := bare(said.rstrip(".!。 ").strip("$")).removesuffix("**").rstrip(".!。 "))
    yield (said := bare(_NOTE.sub("", said)))
    said = re.sub(r'(?<=")\s*[,}]$', "", said)  # As a value in JSON.
    if wrapped := _WRAPPED.fullmatch(said):
        yield wrapped[1]


def _key(text: str) -> str:
    """As a `text` field is compared, and without an article or the spaces around signs."""
    text = re.sub(r"(?i)^(?:the|an?) (?=\w)", "", text.strip())
    return _BESIDE_A_SIGN.sub("", read_value("text", text)) or text
