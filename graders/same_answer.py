"""Whether a few words say what the gold says.

Word overlap alone would take "15 working days" for "14 working days", "not Mara Voss" for
"Mara Voss", "12 Apr 2025" for "12 Mar 2025", and a list of every candidate for the right one.
So those are ruled out first.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from benchproof.graders.swapped import ENDING, swaps_a_word, telling, with_calendar
from benchproof.reading import words
from benchproof.reading.dates import date_readings
from benchproof.reading.numerals import as_numeral, find_numerals

LEAST_F1 = 0.6
# A short answer has at most this many words beside the gold's.
MOST_EXTRA_WORDS = 8

# These and the patterns below cover English, German, Spanish and French, without accents.
_UNITS = {
    "eur": re.compile(r"€|(?<![a-z])eur(?:os?)?\b"),
    "usd": re.compile(r"(?:\bus)?\$|(?<![a-z])(?:usd|dollars?|dolares)\b"),
    "gbp": re.compile(r"£|(?<![a-z])gbp\b"),
    "percent": re.compile(r"%|\b(?:per ?cent|prozent|por ciento|pour ?cent)\b"),
    "kg": re.compile(r"(?<![a-z])(?:kgs?|kilos?|kilogram(?:s|os?|m|mes?)?)\b"),
}
_NEGATION = re.compile(
    r"n't\b|\bno\b(?!\.? ?\d)|\b(?:not|never|none|neither|nor|cannot|except|without|nicht"
    r"|nein|kein\w*|nie|ohne|nunca|ningun\w*|ni|non|pas|jamais|aucune?|sans|sauf)\b"
    r"|\b(?:(?:more|less|fewer) than|(?:mehr|weniger) als|(?:mas|menos|plus|moins) de)\b"
)
# These only look like negations.
_HARMLESS = re.compile(
    r"\b(?:not? (?:more|less|later) than|not (?:to )?exceed|at no|sans frais|nicht mehr als"
    r"|no mas de|pas plus de)"
)
_ALTERNATIVE = re.compile(r"\s(?:or|oder|o|ou)\s")
_SEPARATOR = re.compile(r"[,;/|&]|\s(?:and|und|y|et)\s")
_DOTTED_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?!\.?\d)")
_PRONOUN_ONE = re.compile(r"\b(the (?:\w+ )?)one\b(?! \w)")
_FILLER = frozenset({"yes", "no", "the", "a", "an", "it", "is", "was"})


def is_same_answer(
    given: str, gold: str, *, rivals: Iterable[str] = (), asked: str = "", whole: bool = False
) -> bool:
    """Token F1 of at least 0.6, or the gold inside a short answer; but the same numbers, the same
    sense, no word swapped for another, and one candidate only.

    `rivals` are the other values that the document offers. Words of the question, `asked`, may be
    repeated freely. A point or comma before exactly three digits groups thousands. With `whole`,
    every word of the gold is needed, but for the unit of a number.
    """
    days = [set(date_readings(text).values()) for text in (given, gold)]
    if len(days[0]) == len(days[1]) == 1:
        return days[0] == days[1]
    given, gold = _folded(given), _folded(gold)
    if given == gold:
        return True
    said, wanted, echoed = _tokens(given), _tokens(gold), set(_tokens(_folded(asked)))
    own = [token for token in said if token in wanted or token not in echoed]
    if not wanted or _figures(own) != _figures(wanted):
        return False
    if swaps_a_word(said, wanted, echoed):
        return False
    is_quantity = len(telling(wanted)) == 2 and len(_figures(wanted)) == 1
    if whole and not is_quantity and not telling(wanted) <= telling(said):
        return False
    if _is_negated(given) != _is_negated(gold):
        return False
    if _ALTERNATIVE.search(given) and not _ALTERNATIVE.search(gold):
        return False
    # A list of numbers has failed by now, so a comma after a number only adds a remark.
    if not _figures(wanted) and _parts(given, echoed - set(wanted)) > _parts(gold, set()):
        return False
    if any(_names_rival(own, wanted, _tokens(_folded(rival))) for rival in rivals):
        return False
    is_inside = Counter(wanted) <= Counter(said) and len(own) <= len(wanted) + MOST_EXTRA_WORDS
    return is_inside or _f1(said, wanted) >= LEAST_F1


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", words.normalised(text.strip().replace("\n", "; ")))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _tokens(text: str) -> list[str]:
    """Words, with numbers by their value, and a unit spelt one way."""
    units = []
    for unit, spellings in _UNITS.items():
        text, found = spellings.subn("", text)
        units += [unit] * bool(found)
    text = _DOTTED_THOUSANDS.sub(lambda number: number[0].replace(".", ""), text)
    text = _PRONOUN_ONE.sub(r"\1", text)
    tokens: list[str] = []
    start = 0
    for numeral in find_numerals(text):
        written = text[numeral.start : numeral.end]
        # A slash is more often a date's, or a choice between two values, than a fraction's.
        if numeral.value is not None and "/" not in written:
            tokens += [*words.tokens(text[start : numeral.start]), as_numeral(numeral.value)]
            start = numeral.end
    tokens = with_calendar(tokens + words.tokens(text[start:]))
    # What is counted may be inflected: a 14-day term, in 14 Tagen.
    stemmed = [
        ENDING.sub("", token) if before[-1:].isdigit() else token
        for before, token in zip(["", *tokens], tokens, strict=False)
    ]
    return stemmed + units


def _is_negated(text: str) -> bool:
    """Also by "more than 14", which says that it is not 14."""
    return bool(_NEGATION.search(_HARMLESS.sub("", text)))


def _figures(tokens: list[str]) -> list[str]:
    """In order, since 3/4 is not 4/3. Codes count as well as numbers."""
    return list(dict.fromkeys(token for token in tokens if re.search(r"\d", token)))


def _parts(text: str, echoed: set[str]) -> int:
    telling = (set(_tokens(part)) - echoed - _FILLER for part in _SEPARATOR.split(text))
    return max(1, sum(map(bool, telling)))


def _names_rival(said: list[str], wanted: list[str], rival: list[str]) -> bool:
    """Whether the answer holds the rival too, or is as near to it as to the gold."""
    its_own = set(rival) - set(wanted)
    if not its_own:
        return False
    return its_own <= set(said) or _f1(said, rival) >= max(_f1(said, wanted), LEAST_F1)


def _f1(said: list[str], wanted: list[str]) -> float:
    return words.token_f1(" ".join(said), " ".join(wanted))
