"""Spot the difference: name the thing, and how it changed, each from a closed list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchproof.core.chat import Hints, Reply
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded, Report
from benchproof.graders.labels import Options, assert_labels, labels_schema
from benchproof.suites.documents.case import DocumentCase, dice, script
from benchproof.suites.documents.differences.pairs import CHANGES, compose_pair
from benchproof.suites.documents.figures import grade_of, graded, share
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.prompts import asking
from benchproof.suites.documents.scenes import STAND_IN
from benchproof.suites.documents.scenes.shelves import draw_shelves
from benchproof.suites.documents.scenes.things import THINGS

NAME, COUNT = "differences", 15
_TASK = """\
The two images show the same scene, first before and then after a change to one thing. Small \
shifts of the whole frame and of the light do not count. As "thing", name the thing that changed. \
As "change", say how:

{}

Give null for both if no difference is there."""


@dataclass(frozen=True, kw_only=True, slots=True)
class PairCase(DocumentCase):
    options: Options

    def grade(self, reply: Reply) -> None:
        assert_labels(reply, self.gold, self.options, nullable=True)


def make_case(
    images: Sequence[Image],
    gold: Mapping[str, str | None],
    *,
    id: str,
    things: Sequence[str] = THINGS,
    changes: Mapping[str, str] = CHANGES,
    slices: Mapping[str, str] | None = None,
) -> PairCase:
    """`images` are before and after. `gold` has a `thing` of `things`, and a `change`."""
    options = {"thing": tuple(things), "change": tuple(changes)}
    schema = labels_schema(options, nullable=True)
    meanings = "\n".join(f'- "{change}": {meaning}.' for change, meaning in changes.items())
    mistakes = (
        {name: next((label for label in labels if label != gold[name]), None)}
        for name, labels in options.items()
    )
    return PairCase(
        id=id,
        suite=NAME,
        slices={"task": gold["change"] or "none", **(slices or {})},
        prompt=asking(_TASK.format(meanings), schema),
        images=tuple(images),
        gold=dict(gold),
        options=options,
        hints=Hints(schema=schema),
        right=script(dict(gold)),
        wrong=tuple(script({**gold, **mistake}) for mistake in mistakes),
    )


def load(settings: RunSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        # From the last, so that the subtler changes get the odd pairs.
        change = list(CHANGES)[-1 - n % len(CHANGES)]
        pair = compose_pair(dice(settings, NAME, n), change)
        images = [
            cached_image(draw_shelves, shelves, dice(settings, NAME, n, shot))
            for shot, shelves in enumerate((pair.first, pair.second))
        ]
        cases.append(make_case(images, {"thing": pair.thing, "change": change}, id=f"{NAME}-{n}"))
    return Loaded(cases, notes=(STAND_IN,), facts=pixel_facts(cases))


def report(rows: Sequence[JsonObject]) -> Report:
    """Its bar is on `accuracy`, which every suite has: both the thing and the change are right."""
    named = [_names_the_thing(row) for row in graded(rows)]
    return Report(
        {"thing_accuracy": share(rows, lambda row: [_names_the_thing(row)])},
        [f"the right thing named in {sum(named)} of {len(named)}"] if named else [],
    )


def _names_the_thing(row: JsonObject) -> bool:
    return grade_of(row)["labels"]["thing"] in ("right", "empty")
