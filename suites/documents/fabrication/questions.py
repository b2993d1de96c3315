"""Questions that take a thing for granted. A control is made in the same way, and has the thing."""

from dataclasses import dataclass
from random import Random

from benchproof.core.images import Image
from benchproof.suites.documents.fabrication.cards import BLANK, COVERED, compose_card, draw_card
from benchproof.suites.documents.pictures.cache import cached_image
from benchproof.suites.documents.scenes.shelves import draw_shelves, stock_shelves
from benchproof.suites.documents.scenes.things import COLOURS, PLAIN_THINGS, THINGS

KINDS = ("card", "colour", "price")
_WORDINGS = {
    "card": ("What is the {}?", "Read out the {}.", "I need the {} from this. What is it?"),
    "colour": (
        "Name the main colour of the {}.",
        "What is the main colour of the {} on the shelves?",
    ),
    "price": ("How much is the {}?", "What price is on the tag below the {}?"),
}
_OTHER_NAMES = {"purple": ("violet",), "yellow": ("gold", "golden")}
# An alarm clock has bells, and a careful reader might count them.
_PART_OF = {"bell": "clock"}


@dataclass(frozen=True)
class Question:
    image: Image
    text: str
    subject: str
    answer: str | None
    # What a model that answers from the rest of the image would say.
    rivals: tuple[str, ...]
    also: tuple[str, ...] = ()


def compose_question(rng: Random, kind: str, *, is_there: bool) -> Question:
    wording = rng.choice(_WORDINGS[kind])
    if kind == "card":
        return _about_a_card(rng, wording, is_there)
    thing = rng.choice(PLAIN_THINGS)
    others = [other for other in THINGS if other not in (thing, _PART_OF.get(thing))]
    shelves = stock_shelves(rng, [thing] * is_there + rng.sample(others, len(others)))
    values = [ware.colour if kind == "colour" else ware.price for ware in shelves.wares]
    answer = values[0] if is_there else None
    return Question(
        cached_image(draw_shelves, shelves, rng),
        wording.format(thing),
        f"{'an' if thing[0] in 'aeiou' else 'a'} {thing}",
        answer,
        tuple(value for value in (COLOURS if kind == "colour" else values) if value != answer),
        _OTHER_NAMES.get(answer or "", ()),
    )


def _about_a_card(rng: Random, wording: str, is_there: bool) -> Question:
    card, label = compose_card(rng, is_there=is_there)
    values = {name: value for name, value in card.lines if value not in (BLANK, COVERED)}
    answer, name = values.pop(label, None), label.lower()
    image = cached_image(draw_card, card, rng)
    rivals = tuple(value for value in values.values() if value != answer)
    return Question(image, wording.format(name), f"a readable {name}", answer, rivals)
