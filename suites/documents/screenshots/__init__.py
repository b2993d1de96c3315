"""Questions about the generated screens of the ScreenSpot suites."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from random import Random

from benchproof.core.chat import Hints
from benchproof.core.images import Image
from benchproof.graders.short_answer import ANSWER_SCHEMA, assert_short_answer
from benchproof.records import Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, asking, item_rng, script
from benchproof.suites.documents.figures import graded, verdict_of
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.pictures.wear import as_png
from benchproof.suites.documents.screenshots.questions import SCREENS, Layout
from benchproof.suites.documents.suite import DocumentsSettings

NAME, COUNT = "screenshots", 20
_TASK = (
    "Answer this question about the screenshot: {}\n\nGive only the value, written as the screen "
    "writes such values. You may have to count or add. Give null if the answer can be neither "
    "read nor worked out from the screen."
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
) -> DocumentCase:
    """`also` are other wordings of the gold, and `rivals` are wrong values on the screen."""
    return DocumentCase(
        id=id,
        suite=NAME,
        slices=slices or {},
        prompt=asking(_TASK.format(question), ANSWER_SCHEMA),
        images=tuple(images),
        gold=gold,
        grade=partial(
            assert_short_answer, gold=gold, also=also, rivals=rivals, question=question, whole=True
        ),
        hints=Hints(schema=ANSWER_SCHEMA),
        right=script({"answer": gold}),
        wrong=(script({"answer": rivals[0] if rivals else "Settings"}),),
    )


def load(settings: DocumentsSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        layout, platform, questions = SCREENS[n % len(SCREENS)]
        rng = item_rng(settings, NAME, n)
        # The drawing gets a copy of `rng`, and so lays out the same screen as the next line.
        image = cached_image(draw_screenshot, layout, rng)
        asked = rng.choice(list(questions(layout(rng), rng)))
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


def draw_screenshot(layout: Layout, rng: Random) -> Image:
    return as_png(layout(rng).picture)


def report(rows: Sequence[Row]) -> Report:
    """Its bar is on `accuracy`, which every suite has."""
    verdicts = Counter(map(verdict_of, graded(rows)))
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    return Report({}, [f"answers: {counts}"] if verdicts else [])
