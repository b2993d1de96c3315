"""Every family of problems. selftest solves each again, from its statement, by another method."""

from benchproof.suites.numeric.families import (
    counting,
    finance,
    geometry,
    integers,
    probability,
    rates,
    schedules,
)
from benchproof.suites.numeric.problem import Family

FAMILIES: tuple[Family, ...] = (
    *rates.FAMILIES,
    *finance.FAMILIES,
    *probability.FAMILIES,
    *counting.FAMILIES,
    *integers.FAMILIES,
    *geometry.FAMILIES,
    *schedules.FAMILIES,
)
