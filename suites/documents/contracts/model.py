"""A contract as facts. A term that is None is one that the contract leaves out."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TypeVar

from benchproof.core.json_types import JsonObject
from benchproof.suites.documents.companies import COUNTRIES, Company, Country, coined_names, company
from benchproof.suites.documents.contracts.kinds import Kind

T = TypeVar("T")

_LAWS = (
    *("England and Wales", "Scotland", "Ireland", "Singapore", "Switzerland", "Sweden"),
    *("New York", "New South Wales", "New Zealand", "North Carolina", "British Columbia"),
)
_TOWNS = ("Leeds", "Dijon", "Bremen", "Bilbao", "Basel", "Austin", "Derby", "Nantes", "Reno")
# Any of them suits a party, an affiliate, an insurer or an adviser, so a name tells nothing.
_BUSINESSES = ("Holdings", "Partners", "Group", "International", "Associates", "Services")
_TERMS = (6, 9, 12, 18, 24, 30, 36, 48, 60)
_DAYS = (7, 10, 14, 15, 20, 21, 28, 30, 42, 45, 60, 75, 90)


@dataclass(frozen=True, kw_only=True)
class Contract:
    kind: Kind
    country: Country
    # One for each of the kind's roles, and sometimes a guarantor.
    parties: tuple[Company, ...]
    # An affiliate, an insurer and an adviser: one more than the two extra names allowed.
    bystanders: tuple[Company, ...]
    signed: date
    # Whether it takes effect with its last signature, rather than on a day that it names.
    starts_on_signing: bool
    # The fields, except for the parties.
    terms: JsonObject
    # For each field, a value that the text gives for something else.
    near_misses: JsonObject
    # A field whose clause a rider overrides, and the value that the clause still has.
    overridden: tuple[str, int] | None
    # Whether the rider gives only the difference from that value.
    is_by_difference: bool
    # Another field, and the value in a rider that was not adopted.
    declined: tuple[str, int] | None

    def gold(self) -> JsonObject:
        return {"parties": [party.name for party in self.parties], **_plain(self.terms)}

    def slips(self) -> list[JsonObject]:
        """Wrong answers that the text invites."""
        everyone = [each.name for each in (*self.parties, *self.bystanders)]
        return [_plain(self.near_misses), {"parties": everyone}]


def _plain(values: JsonObject) -> JsonObject:
    return {name: str(each) if isinstance(each, date) else each for name, each in values.items()}


def make_contract(rng: random.Random, kind: Kind) -> Contract:
    def unless_left_out(value: T, chance: float = 0.27) -> T | None:
        return None if rng.random() < chance else value

    def distinct(options: Sequence[T]) -> list[T]:
        return rng.sample(options, 3)

    country, names = rng.choice(COUNTRIES), coined_names(rng, 6)
    signed = date(2023, 1, 1) + timedelta(rng.randrange(1090))
    starts_on_signing = rng.random() < 0.2
    named_start = signed + timedelta(rng.choice((-1, 1, 1)) * rng.randint(8, 60))
    purposes, towns, laws = map(distinct, (kind.purposes, _TOWNS, _LAWS))
    months = distinct(_TERMS)
    numbers = {
        "notice_days": distinct(_DAYS[2:]),
        "payment_days": distinct(_DAYS[:-2]),
        "monthly_fee": distinct(range(850, 24_000, 25)),
        "liability_cap": distinct(range(50_000, 2_000_000, 25_000)),
    }
    term = unless_left_out(months[0], 0.22)
    terms: JsonObject = {
        "purpose": purposes[0].format(town=towns[0]),
        "effective_date": signed if starts_on_signing else unless_left_out(named_start, 0.22),
        "term_months": term,
        "renews_automatically": unless_left_out(rng.random() < 0.5, 0.15) if term else None,
        **{name: unless_left_out(values[0]) for name, values in numbers.items()},
        "governing_law": unless_left_out(laws[0]),
    }
    if not kind.is_paid:
        terms |= {"payment_days": None, "monthly_fee": None}
    stated = [name for name in numbers if terms[name] is not None]
    overridden = rng.choice(stated) if stated and rng.random() < 0.55 else None
    negotiable = list(numbers) if kind.is_paid else ["notice_days", "liability_cap"]
    declined = rng.choice([name for name in negotiable if name != overridden])
    companies = [company(rng, name, country, rng.choice(_BUSINESSES)) for name in names]
    return Contract(
        kind=kind,
        country=country,
        parties=tuple(companies[: rng.choice((2, 2, 2, 3))]),
        bystanders=tuple(companies[3:]),
        signed=signed,
        starts_on_signing=starts_on_signing,
        terms=terms,
        near_misses={
            "purpose": purposes[1].format(town=towns[1]),
            "effective_date": signed - timedelta(rng.randint(200, 900)),
            "term_months": months[1],
            **{name: values[1] for name, values in numbers.items()},
            "governing_law": laws[1],
        },
        overridden=(overridden, numbers[overridden][2]) if overridden else None,
        is_by_difference=bool(overridden) and rng.random() < 0.5,
        declined=(declined, numbers[declined][2]) if rng.random() < 0.45 else None,
    )
