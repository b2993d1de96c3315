"""A field that holds one date, in numbers or in English, German, Spanish or French."""

import re
import unicodedata
from datetime import date

from benchproof.reading.words import normalised

MAX_LENGTH = 100
ORDERS = ("dmy", "mdy")

_MONTH_NAMES = (
    "january jan januar janner enero ene janvier janv",
    "february feb februar febr febrero fevrier fevr fev",
    "march mar marz maerz mrz marzo mars",
    "april apr abril abr avril avr",
    "may mai mayo",
    "june jun juni junio juin",
    "july jul juli julio juillet juil",
    "august aug agosto ago aout",
    "september sep sept septiembre setiembre septembre",
    "october oct oktober okt octubre octobre",
    "november nov noviembre novembre",
    "december dec dezember dez diciembre dic decembre",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_FILLER = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu|thurs?|fri|sat|sun"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|mo|di|mi|do|fr|sa|so"
    r"|lunes|martes|miercoles|jueves|viernes|sabado|domingo"
    r"|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|on|the|day|of|am|den|der|el|de|del|le)\b"
    r"|(?<=\d)(?:st|nd|rd|th|er|ro|o)\b"
)
# The day stays as written, whatever the zone.
_TIME = re.compile(r"(?:t|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?$")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d\d?)|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)")


def date_readings(text: str) -> dict[str, date]:
    """Its day under each order, "dmy" and "mdy", that can read it. `03/04/2026` has two days.

    There is none unless the whole text is one whole date.
    """
    if len(text) > MAX_LENGTH:
        return {}
    letters = unicodedata.normalize("NFD", _TIME.sub("", normalised(text)))
    bare = _FILLER.sub(" ", "".join(c for c in letters if not unicodedata.combining(c)))
    bare = bare.strip(" ,.")
    if found := _YEAR_LAST.fullmatch(bare):
        first, _, second, year = found.groups()
        days = {"dmy": _day(year, second, first), "mdy": _day(year, first, second)}
    elif found := _YEAR_FIRST.fullmatch(bare):
        days = dict.fromkeys(ORDERS, _day(*filter(None, found.groups())))
    else:
        days = dict.fromkeys(ORDERS, _spelt(bare))
    return {order: day for order, day in days.items() if day}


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


def _spelt(text: str) -> date | None:
    parts = re.findall(r"\d+|[^\d\s,./'-]+", text)
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    numbers = [part for part in parts if part.isdecimal()]
    if len(parts) != 3 or len(months) != 1 or len(numbers) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _day(year, str(months[0]), day)


def _day(year: str, month: str, day: str) -> date | None:
    number = int(year)
    if len(year) == 2 and not 40 <= number < 70:  # Between these, either century is likely.
        number += 2000 if number < 40 else 1900
    try:
        return date(number, int(month), int(day)) if number >= 1000 else None
    except (ValueError, OverflowError):
        return None
