"""Passages about four things with like names, and a question about one of them.

Each attribute is stated for three of the four. So a handbook is written the same way whether the
question falls on a stated value or on a gap, and a gap is always beside tempting values.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from random import Random

from benchproof.core.json_types import JsonObject
from benchproof.suites.agent.logbook import PLACES
from benchproof.suites.documents.phrasebook import people, phrases

_PERSON, _TOWN = ("person", range(0)), ("town", range(0))
# Each attribute's kind and its numbers. They come in pairs that are easily confused.
TOPICS: dict[str, dict[str, tuple[str, range]]] = {
    "warehouse": {
        "parcels": ("days", range(5, 61)),
        "returns": ("days", range(5, 61)),
        "manager": _PERSON,
        "safety": _PERSON,
        "pallet": ("kg", range(400, 1500, 25)),
        "lift": ("kg", range(400, 2500, 25)),
    },
    "plan": {
        "monthly": ("euros", range(61, 240)),
        "setup": ("euros", range(61, 400)),
        "notice": ("days", range(21, 61)),
        "trial": ("days", range(21, 61)),
        "discount": ("percent", range(2, 21)),
        "surcharge": ("percent", range(2, 21)),
    },
    "machine": {
        "warranty": ("months", range(12, 61)),
        "service": ("months", range(3, 37)),
        "weight": ("kg", range(150, 1400, 5)),
        "load": ("kg", range(150, 2400, 10)),
        "assembly": _TOWN,
        "repair": _TOWN,
    },
    "course": {
        "fee": ("euros", range(450, 2400, 10)),
        "resit": ("euros", range(100, 450, 5)),
        "trainer": _PERSON,
        "examiner": _PERSON,
        "pass_mark": ("percent", range(50, 91)),
        "attendance": ("percent", range(60, 96)),
    },
    "project": {
        "budget": ("euros", range(90_000, 900_000, 500)),
        "reserve": ("euros", range(8_000, 80_000, 500)),
        "lead": _PERSON,
        "approver": _PERSON,
        "office": _TOWN,
        "archive": _TOWN,
    },
}
_THINGS, _CODED = 4, 3
# How often a value that does not hold is quoted: for what is asked, and for anything else.
_VOID_IF_ASKED, _VOID = 0.5, 0.2


@dataclass(frozen=True)
class Asked:
    """`answer` and `passage` are both None if the passages hold no answer."""

    # By id.
    passages: Mapping[str, str]
    question: str
    answer: str | None
    passage: str | None
    # Wrong values that the passages offer, the most tempting first, each with its passage's id.
    rivals: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class _Statement:
    thing: str
    attribute: str
    value: str
    holds: bool


def write_handbook(rng: Random, topic: str, is_answerable: bool, language: str) -> Asked:
    words, attributes = phrases(__file__, language), list(TOPICS[topic])
    stem = rng.choice(PLACES)[:3]
    things = rng.sample([place for place in PLACES if place.startswith(stem)], _THINGS)
    gaps = [thing for _ in attributes[::2] for thing in rng.sample(things, 2)]
    lacking = dict(zip(attributes, gaps, strict=True))
    attribute = rng.choice(attributes)
    sibling = attributes[attributes.index(attribute) ^ 1]
    # Either way the sibling attribute is stated for the thing that is asked about.
    stated = rng.choice([t for t in things if t not in (lacking[attribute], lacking[sibling])])
    thing = stated if is_answerable else lacking[attribute]

    cells = list(product(things, attributes))
    said = [(*cell, True) for cell in cells if lacking[cell[1]] != cell[0]]
    odds = {(thing, attribute): _VOID_IF_ASKED}
    said += [(*cell, False) for cell in cells if rng.random() < odds.get(cell, _VOID)]
    values = _values(rng, [TOPICS[topic][each[1]] for each in said], stem, words)
    statements = [_Statement(t, a, v, holds) for (t, a, holds), v in zip(said, values, strict=True)]
    passages, homes = _passages(rng, statements, things, words, topic)

    def distance(other: _Statement) -> tuple[bool, bool]:
        return other.thing != thing, other.attribute != attribute

    alike = sorted((s for s in statements if s.attribute in (attribute, sibling)), key=distance)
    gold = next((s for s in alike if s.holds and not any(distance(s))), None)
    return Asked(
        passages,
        words[topic][attribute]["asks"].format(e=thing),
        gold.value if gold else None,
        homes[gold] if gold else None,
        tuple((other.value, homes[other]) for other in alike if other is not gold),
    )


def _values(rng: Random, kinds: list[tuple[str, range]], stem: str, words: JsonObject) -> list[str]:
    """No value occurs twice, so an answer has one passage."""
    names = {
        "person": people(rng, sum(kind == _PERSON for kind in kinds)),
        "town": rng.sample([place for place in PLACES if not place.startswith(stem)], len(kinds)),
    }
    values, used = [], set()
    for kind, numbers in kinds:
        if kind in names:
            values.append(names[kind].pop())
            continue
        while (number := rng.choice(numbers)) in used:
            pass
        used.add(number)
        values.append(words["units"][kind].format(f"{number:,}".replace(",", words["thousands"])))
    return values


def _passages(
    rng: Random, statements: list[_Statement], things: list[str], words: JsonObject, topic: str
) -> tuple[dict[str, str], dict[_Statement, str]]:
    """The passages by id, and the id of each statement's passage."""
    letter, numbers = rng.choice("BDKMRT"), rng.sample(range(101, 990), _CODED)
    codes = {t: f"{letter}{n}" for t, n in zip(rng.sample(things, _CODED), numbers, strict=True)}
    key = " ".join(rng.choice(words["codes"]).format(e=t, code=code) for t, code in codes.items())
    written: list[tuple[str, list[_Statement]]] = [(key, [])]
    for thing in things:
        own = [statement for statement in statements if statement.thing == thing]
        rng.shuffle(own)
        asides = rng.sample(words[topic]["asides"], len(words[topic]["asides"]))
        for start in range(0, len(own), 2):
            # Mostly by its code, so that an answer takes the key's passage too.
            name = codes.get(thing, thing) if rng.random() < 0.8 else thing
            part = own[start : start + 2]
            sentences = [_sentence(rng, statement, name, words, topic) for statement in part]
            sentences.insert(rng.randint(1, len(part)), asides.pop())
            written.append((" ".join(sentences), part))
    rng.shuffle(written)
    by_id = {f"P{n}": passage for n, passage in enumerate(written, 1)}
    homes = {statement: name for name, (_, part) in by_id.items() for statement in part}
    return {name: text for name, (text, _) in by_id.items()}, homes


def _sentence(rng: Random, statement: _Statement, name: str, words: JsonObject, topic: str) -> str:
    template: str = rng.choice(words[topic][statement.attribute]["says"])
    sentence = template.format(e=name, v=statement.value)
    if statement.holds:
        return sentence
    return str(rng.choice(words["void"]).format(sentence.removesuffix(".")))
