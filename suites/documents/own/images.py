"""Handwriting, moderation, screenshots and pairs of images."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from benchproof.core.errors import BadInput
from benchproof.loaders.spelling import fold, usual_spellings
from benchproof.suites.documents import differences, handwriting, moderation, screenshots
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.differences.pairs import CHANGES
from benchproof.suites.documents.moderation.listings import POLICY
from benchproof.suites.documents.own.policy import advice, note_unused, read_policy
from benchproof.suites.documents.own.rows import Builder, Gold, Layout, Row, Unknown, each_row


def _line(row: Row) -> DocumentCase:
    images = row.images()
    if not row.cell("text") and row.gold.conventions.blank == "unknown":
        raise Unknown
    return handwriting.make_case(images, row.filled("text"), id="")


def _prepare_moderation(gold: Gold, rows: Sequence[Row]) -> Builder:
    own = read_policy(gold, "moderation", ["label"])
    policy = own[0]["label"] if own else POLICY
    opening = (
        " ".join(["Check this image against a policy.", *own[1]]) if own else moderation.OPENING
    )
    note_unused(gold, rows, "label", policy)

    def build(row: Row) -> DocumentCase:
        images, label = row.images(), row.label("label", list(policy), advice("moderation"))
        return moderation.make_case(images, label, id="", policy=policy, opening=opening)

    return build


def _prepare_screenshots(gold: Gold, rows: Sequence[Row]) -> Builder:
    answers = [fold(answer or "") for _, answer in _answers(rows, "answer")]
    guessable = (each for each in answers if each in ("", "yes", "no", "true", "false"))
    gold.check_guesses(guessable, len(answers), "answers")

    def build(row: Row) -> DocumentCase:
        images, question, answer = row.images(), row.filled("question"), row.answer("answer")
        also, wrong = row.several("also"), row.several("wrong")
        case = screenshots.make_case(
            images, answer, id="", question=question, also=also, rivals=wrong
        )
        return replace(case, graded_with=[also, wrong])

    return build


def _prepare_differences(gold: Gold, rows: Sequence[Row]) -> Builder:
    """The model chooses among the row's `thing` and its `others`, or else all the file's things."""
    things = _answers(rows, "thing")
    spelt = usual_spellings(thing for _, thing in things if thing)
    pairs = [thing and (fold(thing), fold(str(row.cells["change"]))) for row, thing in things]
    gold.check_guesses(pairs, len(pairs), "pairs")

    def build(row: Row) -> DocumentCase:
        images = (*row.images("before"), *row.images("after"))
        if len(images) > 2:
            raise BadInput("`before` and `after` must each be one image, or a file of one page")
        thing, change = row.answer("thing"), None
        if thing:
            thing, change = spelt[thing], row.label("change", [*CHANGES, "color"])
            if images[0].sha256 == images[1].sha256:
                raise BadInput("`before` and `after` are the same image, yet the row has a change")
        elif fold(row.cell("change")) in CHANGES:
            raise BadInput("the row has a `change` but no `thing`: name the thing that changed")
        offered = [*(row.several("others") or spelt.values()), *filter(None, [thing])]
        options = sorted({fold(each): each for each in offered}.values(), key=fold)
        if len(options) < 2:
            raise BadInput(
                "there is only one thing to choose: list more of the scene's in `others`"
            )
        answer = {"thing": thing, "change": "colour" if change == "color" else change}
        return differences.make_case(images, answer, id="", things=options)

    return build


def _answers(rows: Sequence[Row], name: str) -> list[tuple[Row, str | None]]:
    """Of the rows that have one. The faults of the others are listed when they are built."""
    found = []
    for row in rows:
        with suppress(BadInput, Unknown):
            found.append((row, row.answer(name)))
    return found


HANDWRITING = Layout(("file", "text"), (), each_row(_line))
MODERATION = Layout(("file", "label"), (), _prepare_moderation)
SCREENSHOTS = Layout(("file", "question", "answer"), ("also", "wrong"), _prepare_screenshots)
DIFFERENCES = Layout(("before", "after", "thing", "change"), ("others",), _prepare_differences)
