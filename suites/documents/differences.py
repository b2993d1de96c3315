"""Spot the difference: name the thing, and how it changed, each from a closed list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from benchproof.core.chat import Hints
from benchproof.core.images import Image
from benchproof.graders.labels import assert_labels, labels_schema
from benchproof.records import Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, asking, item_rng, script
from benchproof.suites.documents.figures import graded, share
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.scenes import STAND_IN
from benchproof.suites.documents.scenes.shelves import Shelves, Ware, draw_shelves, stock_shelves
from benchproof.suites.documents.scenes.things import COLOURS, THINGS
from benchproof.suites.documents.suite import DocumentsSettings

NAME, COUNT = "differences", 15
_TASK = """\
The two images show the same scene, first before and then after a change to one thing. Small \
shifts of the whole frame and of the light do not count. As "thing", name the thing that changed. \
As "change", say how:

{}

Give null for both if no difference is there."""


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


def make_case(
    images: Sequence[Image],
    gold: Mapping[str, str | None],
    *,
    id: str,
    things: Sequence[str] = THINGS,
) -> DocumentCase:
    """`images` are before and after. `gold` has a `thing` of `things`, and a `change`."""
    options = {"thing": tuple(things), "change": tuple(CHANGES)}
    schema = labels_schema(options, nullable=True)
    meanings = "\n".join(f'- "{change}": {meaning}.' for change, meaning in CHANGES.items())
    mistakes = (
        {name: next((label for label in labels if label != gold[name]), None)}
        for name, labels in options.items()
    )
    return DocumentCase(
        id=id,
        suite=NAME,
        slices={"task": gold["change"] or "none"},
        prompt=asking(_TASK.format(meanings), schema),
        images=tuple(images),
        gold=dict(gold),
        grade=partial(assert_labels, gold=gold, options=options, nullable=True),
        hints=Hints(schema=schema),
        right=script(dict(gold)),
        wrong=tuple(script({**gold, **mistake}) for mistake in mistakes),
    )


def load(settings: DocumentsSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        # From the last, so that the subtler changes get the odd pairs.
        change = list(CHANGES)[-1 - n % len(CHANGES)]
        pair = compose_pair(item_rng(settings, NAME, n), change)
        images = [
            cached_image(draw_shelves, shelves, item_rng(settings, NAME, n, shot))
            for shot, shelves in enumerate((pair.first, pair.second))
        ]
        cases.append(make_case(images, {"thing": pair.thing, "change": change}, id=f"{NAME}-{n}"))
    return Loaded(cases, notes=(STAND_IN,), facts=pixel_facts(cases))


def compose_pair(rng: Random, change: str) -> Pair:
    shelves = stock_shelves(rng, rng.sample(THINGS, len(THINGS)))
    ware, *others = shelves.wares
    # Every scene has small things, so that one image alone does not give a change of size away.
    others[:2] = [replace(other, size=_SMALL) for other in others[:2]]
    before = replace(shelves, wares=(ware, *others))
    after = replace(shelves, wares=(*_changed(rng, ware, change, shelves), *others))
    is_reversed = change == "added" or (change == "size" and rng.random() < 0.5)
    return Pair(after, before, ware.thing) if is_reversed else Pair(before, after, ware.thing)


def _changed(rng: Random, ware: Ware, change: str, shelves: Shelves) -> list[Ware]:
    match change:
        case "moved":
            return [replace(ware, place=rng.choice(shelves.empty_places()))]
        case "colour":
            return [replace(ware, colour=rng.choice([c for c in COLOURS if c != ware.colour]))]
        case "size":
            return [replace(ware, size=_SMALL)]
        case "text":
            at = rng.choice((1, len(ware.price) - 2))
            digit = rng.choice([d for d in "123456789" if d != ware.price[at]])
            return [replace(ware, price=ware.price[:at] + digit + ware.price[at + 1 :])]
    return []


def report(rows: Sequence[Row]) -> Report:
    """Its bar is on `accuracy`, which every suite has: both the thing and the change are right."""
    named = [_names_the_thing(row) for row in graded(rows)]
    return Report(
        {"thing_accuracy": share(rows, _names_the_thing)},
        [f"the right thing named in {sum(named)} of {len(named)}"] if named else [],
    )


def _names_the_thing(row: Row) -> bool:
    return row.grades[0].facts["labels"]["thing"] in ("right", "empty")
