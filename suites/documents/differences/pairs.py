"""Two shelves that differ in one way, in one thing."""

from dataclasses import dataclass, replace
from random import Random

from benchproof.suites.documents.scenes.shelves import Shelves, Ware, stock_shelves
from benchproof.suites.documents.scenes.things import COLOURS, THINGS

CHANGES = {
    "added": "it is only in the second image",
    "removed": "it is only in the first image",
    "moved": "it is in another place",
    "colour": "it has another colour",
    "size": "it is clearly larger or smaller",
    "text": "the writing on it or on its tag, such as its price, is different",
}
_SMALL = 72


@dataclass(frozen=True)
class Pair:
    first: Shelves
    second: Shelves
    thing: str


def compose_pair(dice: Random, change: str) -> Pair:
    shelves = stock_shelves(dice, dice.sample(THINGS, len(THINGS)))
    ware, *others = shelves.wares
    # Every scene has small things, so that one image alone does not give a change of size away.
    others[:2] = [replace(other, size=_SMALL) for other in others[:2]]
    before = replace(shelves, wares=(ware, *others))
    after = replace(shelves, wares=(*_changed(dice, ware, change, shelves), *others))
    is_reversed = change == "added" or (change == "size" and dice.random() < 0.5)
    return Pair(after, before, ware.thing) if is_reversed else Pair(before, after, ware.thing)


def _changed(dice: Random, ware: Ware, change: str, shelves: Shelves) -> list[Ware]:
    match change:
        case "moved":
            return [replace(ware, place=dice.choice(shelves.empty_places()))]
        case "colour":
            return [replace(ware, colour=dice.choice([c for c in COLOURS if c != ware.colour]))]
        case "size":
            return [replace(ware, size=_SMALL)]
        case "text":
            at = dice.choice((1, len(ware.price) - 2))
            digit = dice.choice([d for d in "123456789" if d != ware.price[at]])
            return [replace(ware, price=ware.price[:at] + digit + ware.price[at + 1 :])]
    return []
