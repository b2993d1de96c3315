"""Local ways to write an amount and a date."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import TypeVar

T = TypeVar("T")

MONTHS = {
    "en": "January February March April May June July August September October November December",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "es": "enero febrero marzo abril mayo junio julio agosto "
    "septiembre octubre noviembre diciembre",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
}
_HOME = {"de": "DE", "es": "ES", "fr": "FR"}
# Between thousands, and before the cents.
_SEPARATORS = {"GB": ",.", "US": ",.", "DE": ".,", "ES": ".,", "FR": " ,", "CH": "'."}
_IN_DIGITS = {
    "US": "{m:02}/{d:02}/{y}",
    **dict.fromkeys(("DE", "CH"), "{d:02}.{m:02}.{y}"),
    **dict.fromkeys(("GB", "ES", "FR"), "{d:02}/{m:02}/{y}"),
}
_IN_WORDS = {
    "en": ("{d} {month} {y}", "{month} {d}, {y}", "{d:02}-{month:.3}-{y}", "{month:.3} {d}, {y}"),
    "de": ("{d}. {month} {y}",),
    "es": ("{d} de {month} de {y}",),
    "fr": ("{d} {month} {y}",),
}
_ISO = "{y}-{m:02}-{d:02}"
# A bare $ could be any of several currencies.
_SIGNS = {"EUR": "€", "GBP": "£", "USD": "US$"}


def pick(rng: random.Random, options: Sequence[T]) -> T:
    """One draw however many the options, so that the draws of all languages stay in step."""
    return options[int(rng.random() * len(options))]


@dataclass(frozen=True, kw_only=True)
class Forms:
    language: str
    separators: str
    date_form: str
    uses_signs: bool

    def number(self, value: Decimal, form: str = ",.2f") -> str:
        return format(value, form).translate(str.maketrans(",.", self.separators))

    def percent(self, rate: Decimal | int) -> str:
        return self.number(Decimal(rate), "f") + ("%" if self.language == "en" else " %")

    def money(self, amount: Decimal, currency: str) -> str:
        mark = _SIGNS.get(currency, currency) if self.uses_signs else currency
        if self.separators.endswith(","):
            return f"{self.number(amount)} {mark}"
        if mark == currency:
            return f"{mark} {self.number(amount)}"
        return f"{'-' * (amount < 0)}{mark}{self.number(abs(amount))}"

    def date(self, day: date) -> str:
        month = MONTHS[self.language].split()[day.month - 1]
        return self.date_form.format(d=day.day, m=day.month, y=day.year, month=month)


def local_forms(rng: random.Random, language: str, country: str, dated: date) -> Forms:
    """In English a writer keeps the forms of its own country.

    Dates are in local digits only if the document's own date, `dated`, shows which is the day.
    """
    place = _HOME.get(language, country)
    in_words = pick(rng, _IN_WORDS[language])
    in_digits = _IN_DIGITS[place] if dated.day > 12 else in_words
    return Forms(
        language=language,
        separators=_SEPARATORS[place],
        date_form=pick(rng, (in_digits, in_digits, in_digits, in_digits, in_words, _ISO)),
        uses_signs=rng.random() < 0.5,
    )
