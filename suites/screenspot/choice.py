"""The choice form: which of the elements annotated on this screenshot is meant?"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from benchproof.core.cases import DecisionCase
from benchproof.core.downloads import MissingData
from benchproof.core.images import ImageFile
from benchproof.core.json_types import derive_seed
from benchproof.core.questions import Question
from benchproof.graders.point import Box
from benchproof.suite import Loaded
from benchproof.suites.screenspot.screenshots import Element

# Boxes whose intersection is this share of their union are one element, annotated twice.
_SAME_ELEMENT = 0.7


@dataclass(frozen=True, kw_only=True)
class Ask:
    """A choice before pooling. `options` are the elements that this row knows, by their text."""

    id: str
    screenshot: ImageFile
    state: str
    instructions: str
    options: Mapping[str, Box]
    label: str
    slices: Mapping[str, str]


def ask_for(element: Element) -> Ask:
    """An option gives only a place: its kind or its words could be matched without the image."""
    box, (width, height) = element.box, element.screenshot.size
    option = f"x {box.left:g} to {box.right:g}, y {box.top:g} to {box.bottom:g}"
    return Ask(
        id=element.id,
        screenshot=element.screenshot,
        state=f"Instruction: {element.instruction}",
        instructions=(
            "Which region of the screenshot should be clicked to carry out the instruction? "
            f"Regions are in pixels from the top left corner; the screenshot is {width} pixels "
            f"wide and {height} high."
        ),
        options={option: box},
        label=option,
        slices=element.slices,
    )


def pooled_choices(suite: str, asks: Iterable[Ask]) -> Loaded:
    """The questions on one screenshot are neighbours, so that a backend can encode it once."""
    by_screenshot = defaultdict(list)
    for ask in asks:
        by_screenshot[ask.screenshot].append(ask)
    cases, excluded, merged = [], 0, 0
    for together in by_screenshot.values():
        pool = _pool(together)
        options = set(pool.values())
        merged += len(pool) - len(options)
        if len(options) < 2:
            excluded += len(together)
        else:
            cases += [_case(suite, ask, together[0].id, options, pool) for ask in together]
    if not cases:
        raise MissingData(
            f"no screenshot has two different elements to choose from ({excluded} rows)"
        )
    counted = {"excluded, with under 2 elements to choose from": excluded, "boxes merged": merged}
    notes = tuple(f"{what}: {count}" for what, count in counted.items() if count)
    return Loaded(cases, notes, facts={"excluded": excluded, "merged": merged})


def _pool(asks: Sequence[Ask]) -> dict[str, str]:
    """Each option, and the one that stands for it."""
    boxes = {option: box for ask in asks for option, box in ask.options.items()}
    kept: list[str] = []
    pool = {}
    for option in sorted(boxes):
        alike = (each for each in kept if _overlap(boxes[each], boxes[option]) >= _SAME_ELEMENT)
        pool[option] = next(alike, option)
        if pool[option] == option:
            kept.append(option)
    return pool


def _overlap(one: Box, other: Box) -> float:
    width = max(min(one.right, other.right) - max(one.left, other.left), 0)
    height = max(min(one.bottom, other.bottom) - max(one.top, other.top), 0)
    shared = width * height
    return shared / (one.width * one.height + other.width * other.height - shared)


def _case(
    suite: str, ask: Ask, group: str, options: set[str], pool: Mapping[str, str]
) -> DecisionCase:
    # The order owes nothing to the label or the file's order, and is the same in every run.
    shuffled = sorted(options, key=lambda option: (derive_seed(ask.id, option), option))
    return DecisionCase(
        id=ask.id,
        suite=suite,
        group=group,
        slices=ask.slices,
        state=ask.state,
        question=Question.choice(ask.instructions, shuffled),
        images=(ask.screenshot,),
        label=pool[ask.label],
    )
