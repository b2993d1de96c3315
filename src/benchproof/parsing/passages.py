"""Bounded pieces of a reply. Close reading happens only in these, so its cost has a ceiling."""

import re

WINDOW = 4000
_BLANK = re.compile(r"\s*+")
_SENTENCE_END = re.compile(
    r"(?<!\bapprox)(?<!\be\.g)(?<!\bi\.e)(?<!\bRs)(?!(?<=^[A-Z])\. )[.!?][)\"*]*+(?=\s|$)|\n", re.M
)


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def starting_at(text: str, start: int) -> str:
    """It never ends within a word, which would make one number of another."""
    first = skip(_BLANK, text, start)
    passage, blank = text[first : first + WINDOW], text[start:first]
    if first + WINDOW < len(text):
        passage = passage.rsplit(maxsplit=1)[0]
    return ("\n" * min(2, blank.count("\n")) or " " * bool(blank)) + passage


def ending_at(text: str, end: int, length: int = WINDOW) -> str:
    if end <= length:
        return text[:end]
    passage = text[end - length : end]
    space = re.search(r"\s", passage)
    return passage[space.start() :] if space else passage


def sentence_end(passage: str, position: int = 0) -> int:
    end = _SENTENCE_END.search(passage, position)
    return end.end() if end else len(passage)


def sentences(passage: str) -> list[tuple[int, int]]:
    """The start and end of each."""
    ends = [end.end() for end in _SENTENCE_END.finditer(passage)]
    return list(zip([0, *ends], [*ends, len(passage)], strict=True))


def skip(pattern: re.Pattern[str], passage: str, position: int) -> int:
    found = pattern.match(passage, position)
    return found.end() if found else position
