"""What a family draws: a statement, its exact value, and the form that the answer must take."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from random import Random

Exact = int | Fraction


@dataclass(frozen=True)
class Form:
    instruction: str
    places: int = 0
    # False where the value has no more than `places` decimals, so nothing is rounded away.
    is_rounded: bool = False

    @property
    def tolerance(self) -> Decimal:
        """Half of the last place: more digits than were asked for pass, a wrong digit does not."""
        return Decimal(5).scaleb(-self.places - 1) if self.is_rounded else Decimal(0)

    def write(self, value: Exact) -> Decimal:
        return Decimal(half_up(value * 10**self.places)).scaleb(-self.places)


WHOLE = Form("The answer is a whole number.")
DOLLARS = Form("Give the exact amount in dollars, with the cents as decimals.", 2)


def rounded(what: str, places: int) -> Form:
    return Form(f"Give the answer {what}, rounded to {places} decimal places.", places, True)


PROBABILITY = rounded("as a decimal fraction, not a percentage", 4)


@dataclass(frozen=True)
class Problem:
    statement: str
    value: Exact
    # Where a typical mistake leads.
    slip: Exact
    form: Form = WHOLE


# It returns None for numbers that do not make the problem it means to pose.
Family = Callable[[Random], Problem | None]


def half_up(value: Exact) -> int:
    return math.floor(value + Fraction(1, 2))


def money(cents: int) -> str:
    return f"${cents // 100}.{cents % 100:02}"


def clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def series(parts: Iterable[object]) -> str:
    *most, last = map(str, parts)
    return f"{', '.join(most)} and {last}" if most else last


def bullets(lines: Iterable[str]) -> str:
    return "\n" + "".join(f"- {line}\n" for line in lines)
