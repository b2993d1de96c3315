"""The log of a public works office. The facts asked for are worded like all the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product
from random import Random

_STEMS = (
    "Ash Black Bridge Brook Clay Cold Deer East Elm Fair Fox Glen Green Hart Hay High King Lake "
    "Long Marsh Mill Moor North Oak Red Rock Rose Salt Sand South Stone Thorn West White Wood"
)
_ENDINGS = "bank borough bury dale field ford gate ham land ley mouth port ton well wick worth"
_BUILDINGS = (
    "library school clinic depot market station museum harbour tunnel stadium theatre reservoir "
    "hospital airfield college garage"
)
_TRADES = "roofing drainage wiring paving glazing painting heating fencing plumbing"
_FIRM_KINDS = "Builders Works Group Engineering Construction Partners Services Contractors"

PLACES = [stem + ending for stem, ending in product(_STEMS.split(), _ENDINGS.split())]
BUILDINGS, TRADES, FIRM_KINDS = _BUILDINGS.split(), _TRADES.split(), _FIRM_KINDS.split()

_CREWS = (
    "The survey team",
    "The site manager",
    "A safety officer",
    "The clerk of works",
    "An auditor",
)
_FINDINGS = (
    "found the access road muddy but passable",
    "asked for better lighting along the north fence",
    "noted that the spare materials are now stored under cover",
    "reported that the neighbours have made no further complaints about noise",
    "saw that the warning signs had been put back after the storm",
    "thought the work was going about as fast as planned",
    "wanted the drawings brought up to date before the next visit",
    "found standing water near the entrance and had it pumped away",
    "met the residents and explained how the traffic will be diverted",
)
_SEQUELS = (
    "No action is needed for now.",
    "Photographs have been added to the file.",
    "The matter will be raised at the weekly meeting.",
    "A short written report is to follow.",
    "The office will check again when the weather improves.",
    "",
    "",
)
_ENTRIES_A_DAY = 9
# Fitted to SmolLM2, which spends a token on each digit. Larger vocabularies mostly need fewer.
_TOKENS_A_CHARACTER, _MORE_FOR_A_DIGIT = 0.21, 1.08


@dataclass(frozen=True)
class Entry:
    # From 0, the start of the log, to 1.
    depth: float
    text: str


def estimate_tokens(text: str) -> float:
    digits = sum(map(text.count, "0123456789"))
    return len(text) * _TOKENS_A_CHARACTER + digits * _MORE_FOR_A_DIGIT


def visit(rng: Random, project: str) -> Entry:
    """An entry that names a project and settles nothing."""
    text = f"{rng.choice(_CREWS)} visited the {project} and {rng.choice(_FINDINGS)}."
    return Entry(rng.random(), f"{text} {rng.choice(_SEQUELS)}".rstrip())


def fill(threads: Iterator[Sequence[Entry]], kept: Sequence[Entry], tokens: float) -> list[Entry]:
    """`kept`, and whole threads until the next would take the log past `tokens`."""
    entries, left = list(kept), tokens - _cost(kept)
    for thread in threads:
        left -= _cost(thread)
        if left < 0:
            break
        entries += thread
    return entries


def write_log(entries: Iterable[Entry], first_day: date) -> str:
    lines = [entry.text for entry in sorted(entries, key=lambda entry: entry.depth)]
    return "".join(
        _heading(first_day + timedelta(day)) + " ".join(lines[start : start + _ENTRIES_A_DAY])
        for day, start in enumerate(range(0, len(lines), _ENTRIES_A_DAY))
    )


def _heading(day: date) -> str:
    return f"\n\nLog for {day}\n"


def _cost(entries: Sequence[Entry]) -> float:
    text = "".join(f"{entry.text} " for entry in entries)
    return estimate_tokens(text) + len(entries) * _HEADING_SHARE


_HEADING_SHARE = estimate_tokens(_heading(date.min)) / _ENTRIES_A_DAY
