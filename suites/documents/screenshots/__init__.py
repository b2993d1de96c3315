"""Questions about the generated screens of the ScreenSpot suites."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from benchproof.core.chat import Hints, Reply
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded, Report
from benchproof.graders.short_answer import ANSWER_SCHEMA, assert_short_answer
from benchproof.suites.documents.case import DocumentCase, dice, script
from benchproof.suites.documents.figures import grade_of, graded
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.pictures.wear import as_png
from benchproof.suites.documents.prompts import asking
from benchproof.suites.documents.screenshots.questions import SCREENS, Layout

NAME, COUNT = "screenshots", 20
_TASK = (
    "Answer this question about the screenshot: {}\n\nGive only the value, written as the screen "
    "writes such values. You may have to count or add. Give null if the answer can be neither "
    "read nor worked out from the screen."
)


@dataclass(frozen=True, kw_only=True, slots=True)
class ScreenCase(DocumentCase):
    question: str
    also: tuple[str, ...]
    rivals: tuple[str, ...]

    def grade(self, reply: Reply) -> None:
        assert_short_answer(
            reply, self.gold, also=self.also, rivals=self.rivals, question=self.question, whole=True
        )


def make_case(
    images: Sequence[Image],
    gold: str | None,
    *,
    id: str,
    question: str,
    also: Sequence[str] = (),
    rivals: Sequence[str] = (),
    slices: Mapping[str, str] | None = None,
) -> ScreenCase:
    """`also` are other wordings of the gold, and `rivals` are wrong values on the screen."""
    return ScreenCase(
        id=id,
        suite=NAME,
        slices=slices or {},
        prompt=asking(_TASK.format(question), ANSWER_SCHEMA),
        images=tuple(images),
        gold=gold,
        question=question,
        also=tuple(also),
        rivals=tuple(rivals),
        hints=Hints(schema=ANSWER_SCHEMA),
        right=script({"answer": gold}),
        wrong=(script({"answer": rivals[0] if rivals else "Settings"}),),
    )


def load(settings: RunSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        layout, platform, questions = SCREENS[n % len(SCREENS)]
        own = dice(settings, NAME, n)
        # The drawing gets a copy of the dice, and so lays out the same screen as the next line.
        image = cached_image(draw_screenshot, layout, own)
        asked = own.choice(list(questions(layout(own), own)))
        cases.append(
            make_case(
                [image],
                asked.answer,
                id=f"{NAME}-{n}",
                question=asked.text,
                rivals=asked.rivals,
                slices={"task": platform, "kind": asked.kind},
            )
        )
    return Loaded(cases, notes=("drawn screens stand in for real ones",), facts=pixel_facts(cases))


def draw_screenshot(layout: Layout, dice: Random) -> Image:
    return as_png(layout(dice).picture)


def report(rows: Sequence[JsonObject]) -> Report:
    """Its bar is on `accuracy`, which every suite has."""
    verdicts = Counter(grade_of(row)["verdict"] for row in graded(rows))
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    return Report({}, [f"answers: {counts}"] if verdicts else [])
