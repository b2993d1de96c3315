"""A field that holds one date, in numbers or with its month's name."""

import re
from datetime import date

from benchproof.parsing.locales import calendar, date_fillers, languages_of
from benchproof.parsing.words import folded

MAX_LENGTH = 100
ORDERS = ("dmy", "mdy")

_SPELLINGS = {"mrz": "marz", "maerz": "marz", "janner": "januar", "setiembre": "septiembre"}
_FILLERS = {"en": "on the day of tues thur thurs", "de": "am den der", "es": "el del", "fr": "le"}
_FILLERS |= {"pl": "r roku", "ru": "года", "th": "คศ", "vi": "ngay nam"}
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|ro|o|°)(?!\w)")
# The day stays as written, whatever the zone.
_TIME = re.compile(
    r"(?:(?<=\d)t|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|utc|gmt|[-+]\d\d:?\d\d)?$"
)
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/. 年년] ?(\d\d?) ?[-/. 月월] ?(\d\d?)[日号일]?|(\d{4})(\d\d)(\d\d)"
)
_WEEKDAY_LAST = re.compile(r" ?(?:\(\w\)|\(?(?:\w曜日|星期\w|[周週]\w|\w요일)\)?)$")
# 26. 3. 14. is a Korean date with its year first.
_YEAR_LAST = re.compile(r"(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|(?<!\. )\d\d)")


def date_readings(text: str) -> dict[str, date]:
    """Its day under each order, "dmy" and "mdy", that can read it. `03/04/2026` has two days.

    There is none unless the whole text is one whole date.
    """
    if len(text) > MAX_LENGTH:
        return {}
    bare = _WEEKDAY_LAST.sub("", _ORDINAL.sub("", _TIME.sub("", folded(text)))).strip(" ,.")
    if days := _in_numbers(bare):
        return days
    bare = re.sub(r"\b(?:thang|thg) (\d\d?)\b", r"thang_\1", bare)
    words = re.findall(r"\w+_\d+|[^\d\s,،/'()-]+", bare.replace(".", ""))
    numbers = re.findall(r"(?<![\d_])\d+", bare)
    if not words or len(numbers) not in (2, 3):
        return {}
    found = []
    for language in languages_of(words[0]):
        if days := _spelt(bare, words, numbers, language):
            if language == "en":
                return days
            found.append(days)
    return found[0] if found and all(days == found[0] for days in found) else {}


def read_date(text: str) -> date:
    """The one day of a text. Raises ValueError if it has none, or could have two.

    `03.04.2026` is 3 April: the countries that write dots put the day first.
    """
    readings = date_readings(text)
    if not readings:
        raise ValueError("it is not one whole date")
    if len(set(readings.values())) > 1 and not re.search(r"\d\. ?\d\d?\.", text):
        raise ValueError(f"it could be {readings['dmy']} or {readings['mdy']}")
    return next(iter(readings.values()))


def month_named(word: str, language: str) -> int | None:
    """Of a folded word. `sept` and `febr` begin one name only."""
    months, word = calendar(language, "months"), _SPELLINGS.get(word, word).replace("_", " ")
    word = word.removeprefix("\N{HEBREW LETTER BET}")  # "in"
    begun = {n for name, n in months.items() if 2 < len(word) < 5 and name.startswith(word)}
    return months.get(word) or (begun.pop() if len(begun) == 1 else None)


def _in_numbers(text: str) -> dict[str, date]:
    if found := _YEAR_LAST.fullmatch(text):
        first, _, second, year = found.groups()
        return _day(year, second, first, "dmy") | _day(year, first, second, "mdy")
    found = _YEAR_FIRST.fullmatch(text)
    return _day(*filter(None, found.groups()), *ORDERS) if found else {}


def _spelt(text: str, words: list[str], numbers: list[str], language: str) -> dict[str, date]:
    """All its words must be of one language, or "3 out of 20" would be a day in October."""
    fillers = date_fillers(language).union(_FILLERS.get(language, "").split())
    # In Spanish, mar is a weekday as well as a month.
    names = [word for word in words if word not in fillers] or words[-1:]
    if len(numbers) == 3:
        digits = re.sub(r"^\D+|\D+$", "", text)
        return _in_numbers(digits) if fillers.issuperset(words) else {}
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    month = len(names) == 1 and month_named(names[0], language)
    return _day(year, str(month), day, *ORDERS) if month else {}


def _day(year: str, month: str, day: str, *orders: str) -> dict[str, date]:
    number = int(year)
    if len(year) == 2 and not 40 <= number < 70:  # Between these, either century is likely.
        number += 2000 if number < 40 else 1900
    # Those of the Persian, Islamic and Buddhist calendars.
    if number < 1000 or (number < 1500 and not year.isascii()) or 2400 < number < 2700:
        return {}
    try:
        return dict.fromkeys(orders, date(number, int(month), int(day)))
    except (ValueError, OverflowError):
        return {}
