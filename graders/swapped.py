"""A word in the place of the gold's, which word overlap alone would forgive."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from benchproof.reading.dates import date_readings

# In a longer gold, another word is more likely a paraphrase than another answer.
MOST_SHORT_WORDS = 6
ENDING = re.compile(r"(?<=\w{3})(?:e[ns]?|[ns])$")

# English, German, Spanish and French, without accents.
_WEEKDAYS = (
    "monday mon montag lunes lundi",
    "tuesday tue tues dienstag martes mardi",
    "wednesday wed mittwoch miercoles mercredi",
    "thursday thu thur thurs donnerstag jueves jeudi",
    "friday fri freitag viernes vendredi",
    "saturday sat samstag sabado samedi",
    "sunday sun sonntag domingo dimanche",
)
_DAY_OF = {name: names.split()[0].upper() for names in _WEEKDAYS for name in names.split()}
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
        name = _DAY_OF.get(token) or _month_of(token)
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
    days = named.intersection(_DAY_OF.values())
    return named - days, days


@lru_cache(maxsize=4096)
def _month_of(token: str) -> str | None:
    days = date_readings(f"13 {token} 2000") if token.isalpha() else {}
    return next((f"{day:%B}".upper() for day in days.values()), None)
