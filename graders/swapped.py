"""A word in the place of the gold's, which word overlap alone would forgive."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from functools import cache

from benchproof.parsing.locales import calendar

# In a longer gold, another word is more likely a paraphrase than another answer.
MOST_SHORT_WORDS = 6
ENDING = re.compile(r"(?<=\w{3})(?:e[ns]?|[ns])$")
_INFLECTION = re.compile(r"(?<=\w{3})(?:(?:at)?(?:ing|ions?|e[dns]?)|age|ments?|[ns])$")

_LANGUAGES = ("en", "de", "es", "fr")
# These are other words too, unless a number stands beside them.
_DOUBTFUL = frozenset({"may", "mar", "mars", "ago", "jan", "sept", "sat", "sun", "mon", "wed"})
_SLIGHT_WORDS = (
    "the a an it is are was of in within at on for and der die das den dem des ein eine einer "
    "einem einen im am und el la los las un una de del en y le les une du d l et"
)
_SLIGHT = frozenset(_SLIGHT_WORDS.split())


def with_calendar(tokens: Sequence[str]) -> list[str]:
    """With each month and weekday spelt one way, in capitals."""
    spelt = []
    for n, token in enumerate(tokens):
        name = _calendar_names().get(token)
        is_dated = any(each[0].isdigit() for each in tokens[max(n - 1, 0) : n + 2])
        is_sure = token not in _DOUBTFUL or is_dated or len(tokens) == 1
        spelt.append(name if name and is_sure else token)
    return spelt


def swaps_a_word(said: Sequence[str], wanted: Sequence[str], echoed: Collection[str] = ()) -> bool:
    """Whether it has another month or weekday, or lacks a word of a short gold and has a new one.

    The tokens are `with_calendar`. `echoed` are those of the question, which are not new.
    """
    own = [token for token in said if token in wanted or token not in echoed]
    (months, days), (gold_months, gold_days) = _calendar(own), _calendar(wanted)
    if gold_months and months != gold_months:
        return True
    # Beside a date, the weekday may be left out.
    if gold_days and days != gold_days and (days or not gold_months):
        return True
    given, gold = telling(own), telling(wanted)
    return len(gold) <= MOST_SHORT_WORDS and bool(given - gold) and bool(gold - given)


def telling(tokens: Sequence[str]) -> set[str]:
    """The stems of the words that carry meaning."""
    return {ENDING.sub("", token) for token in tokens if token not in _SLIGHT}


def _calendar(tokens: Sequence[str]) -> tuple[set[str], set[str]]:
    """The months and the weekdays."""
    named = {token for token in tokens if token.isupper()}
    days = {name for name in named if name.endswith("DAY")}
    return named - days, days


@cache
def _calendar_names() -> dict[str, str]:
    """Other languages' short weekdays are left out, since most are words: so, do, dim."""
    names = {"tues": "TUESDAY", "thur": "THURSDAY", "thurs": "THURSDAY"}
    for part in ("months", "days"):
        english = {n: name.upper() for name, n in sorted(calendar("en", part).items())}
        for language in _LANGUAGES:
            for name, n in calendar(language, part).items():
                if part == "months" or language == "en" or len(name) > 3:
                    names[name] = english[n]
    return names


def replaces_a_word(
    said: Sequence[str], wanted: Sequence[str], *, anywhere: bool, allowed: int
) -> bool:
    """Whether another number, or more new words than are `allowed`, stand where the gold has one.

    In an address or a name, whose parts have no fixed order, a new word may stand `anywhere`.
    """
    changes = SequenceMatcher(None, wanted, said, autojunk=False).get_opcodes()
    pairs = [(wanted[a:b], said[c:d]) for change, a, b, c, d in changes if change == "replace"]
    if any(len(old) == len(new) == 1 and (old[0] + new[0]).isdigit() for old, new in pairs):
        return True
    lost, gained = {*wanted} - {*said} - _SLIGHT, {*said} - {*wanted} - _SLIGHT
    alike = [(a, b) for a in lost for b in gained if _is_alike(*sorted((a, b), key=len))]
    lost, gained = lost - {a for a, _ in alike}, gained - {b for _, b in alike}
    places = [(wanted, said)] if anywhere else pairs
    return sum(min(len(lost & {*old}), len(gained & {*new})) for old, new in places) > allowed


def _is_alike(short: str, long: str) -> bool:
    """One is the other abbreviated, as Rd and Ave are, or with another ending."""
    letters = iter(long)
    is_abbreviation = len(short) < min(4, len(long)) or not re.search("[aeiou]", short)
    if is_abbreviation and short[0] == long[0] and short.isalpha():
        return all(letter in letters for letter in short.rstrip("ns"))  # Endings may be cut off.
    return _INFLECTION.sub("", short) == _INFLECTION.sub("", long)
