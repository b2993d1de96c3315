"""A text's words as they are compared: numbers by their value, and each unit spelt one way.

The patterns cover English, German, Spanish and French, without accents.
"""

import re
from collections.abc import Collection, Sequence

from benchproof.graders.swapped import ENDING, with_calendar
from benchproof.graders.wording import in_us_spelling
from benchproof.parsing import words
from benchproof.parsing.numerals import as_numeral, find_numerals, habit_of

_EACH = r"\b(?:per|an?|each|every|pro|im|jede[ns]?|al|a la|por|cada|par|chaque) |/ ?"
# A span of time, its names, and the words for once in each.
_SPANS = {
    "hour": ("hours?|stunden?|horas?|heures?", "hourly|stundlich"),
    "day": ("days?|tag(?:en?)?|dias?|jours?", r"daily|taglich\w*|diari[oa]s?"),
    "week": ("weeks?|wochen?|semanas?|semaines?", r"weekly|wochentlich\w*|semanal\w*|hebdo\w*"),
    "month": ("months?|monat(?:en?)?|mes(?:es)?|mois", r"monthly|monatlich\w*|mensu[ae]l\w*"),
    "quarter": ("quarters?|quartale?|trimestres?", r"quarterly|vierteljahrlich\w*"),
    "year": (
        r"years?|jahr(?:en?)?|anos?|ans|(?<=par )an|(?<=\b1 )an|annees?|annum",
        r"yearly|ann?u[ae]l\w*|jahrlich\w*",
    ),
}
RATES = {
    f"per{span}": re.compile(rf"(?:{_EACH})(?:{names})\b|\b(?:{adverbs})\b")
    for span, (names, adverbs) in _SPANS.items()
}
_SPAN_NAMES = {span: re.compile(rf"(?<![a-z])(?:{names})\b") for span, (names, _) in _SPANS.items()}
_UNITS = RATES | {
    "eur": re.compile(r"€|(?<![a-z])eur(?:os?)?\b"),
    "usd": re.compile(r"(?:\bus)?\$|(?<![a-z])(?:usd|dollars?|dolares)\b"),
    "gbp": re.compile(r"£|(?<![a-z])gbp\b"),
    "percent": re.compile(r"%|\b(?:per ?cent|prozent|por ciento|pour ?cent)\b"),
    "kg": re.compile(r"(?<![a-z])(?:kgs?|kilos?|kilogram(?:s|os?|m|mes?)?)\b"),
}
# Left where they stand, as they say how the number beside them is read.
_KEPT = {"eur": "€", "usd": "$", "kg": " kg"}
_PRONOUN_ONE = re.compile(r"\b(the (?:\w+ )?)one\b(?! \w)")


def terms(text: str) -> list[str]:
    """A number whose value is in doubt stays as it is written."""
    text = in_us_spelling(words.folded(text))
    units = []
    for unit, spellings in _UNITS.items():
        text, found = spellings.subn(_KEPT.get(unit, ""), text)
        units += [unit] * bool(found and unit != "kg")
    for span, names in _SPAN_NAMES.items():
        text = names.sub(span, text)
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
    # What is counted may be inflected: a 14-pallet load, mit 14 Paletten.
    stemmed = [
        ENDING.sub("", token) if before[-1:].isdigit() else token
        for before, token in zip(["", *tokens], tokens, strict=False)
    ]
    return stemmed + units


def ungrouped(text: str, question: str) -> str:
    """A document that is asked about in German or Spanish has points between its thousands."""
    if habit_of(question) not in ("foreign", ","):
        return text
    return re.sub(
        r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![.,]?\d)", lambda n: n[0].replace(".", ""), text
    )


def figures(tokens: Sequence[str]) -> list[str]:
    """In order, since 3/4 is not 4/3. Codes count as well as numbers."""
    return list(dict.fromkeys(token for token in tokens if re.search(r"\d", token)))


def closed_up(text: str, others: Collection[str]) -> str:
    """With two words made one where `others`, the other side's terms, have them so: Wi-Fi, WiFi."""

    def close(pair: re.Match[str]) -> str:
        return pair[1] if words.folded(pair[1] + pair[2]) in others else pair[0]

    return re.sub(r"\b([^\W\d_]++)[ \u2010\u2011-](?=([^\W\d_]++))", close, text)
