"""Handwriting, moderation, screenshots, pairs of images, and things that may not be there."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.loaders.files import Faults
from benchproof.loaders.jsonl import read_rows
from benchproof.loaders.spelling import fold, usual_spellings
from benchproof.suites.documents import (
    differences,
    fabrication,
    handwriting,
    moderation,
    screenshots,
)
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.differences import CHANGES
from benchproof.suites.documents.moderation.listings import POLICY
from benchproof.suites.documents.own.policy import advice, note_unused, read_policy
from benchproof.suites.documents.own.rows import Builder, Gold, GoldRow, Layout, Unknown, each_row

_YES_OR_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}


def _line(row: GoldRow) -> DocumentCase:
    images = row.images()
    if not row.cell("text") and row.gold.conventions.blank == "unknown":
        raise Unknown
    return handwriting.make_case(images, row.filled("text"), id="")


def _prepare_moderation(gold: Gold, rows: Sequence[GoldRow]) -> Builder:
    own = read_policy(gold, "moderation", ["label"])
    policy = own[0]["label"] if own else POLICY
    opening = (
        " ".join(["Check this image against a policy.", *own[1]]) if own else moderation.OPENING
    )
    note_unused(gold, rows, "label", policy)

    def build(row: GoldRow) -> DocumentCase:
        images, label = row.images(), row.label("label", list(policy), advice("moderation"))
        return moderation.make_case(images, label, id="", policy=policy, opening=opening)

    return build


def _prepare_screenshots(gold: Gold, rows: Sequence[GoldRow]) -> Builder:
    answers = [fold(answer or "") for _, answer in _answers(rows, "answer")]
    guessable = (each for each in answers if each in ("", *_YES_OR_NO))
    gold.check_guesses(guessable, len(answers), "answers")

    def build(row: GoldRow) -> DocumentCase:
        images, question, answer = row.images(), row.filled("question"), row.answer("answer")
        also, wrong = row.several("also"), row.several("wrong")
        case = screenshots.make_case(
            images, answer, id="", question=question, also=also, rivals=wrong
        )
        return replace(case, graded_with=[also, wrong])

    return build


def _prepare_differences(gold: Gold, rows: Sequence[GoldRow]) -> Builder:
    """The model chooses among the row's `thing` and its `others`, or else all the file's things."""
    things = _answers(rows, "thing")
    spelt = usual_spellings(thing for _, thing in things if thing)
    pairs = [thing and (fold(thing), fold(str(row.cells["change"]))) for row, thing in things]
    gold.check_guesses(pairs, len(pairs), "pairs")

    def build(row: GoldRow) -> DocumentCase:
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


def _answers(rows: Sequence[GoldRow], name: str) -> list[tuple[GoldRow, str | None]]:
    """Of the rows that have one. The faults of the others are listed when they are built."""
    found = []
    for row in rows:
        with suppress(BadInput, Unknown):
            found.append((row, row.answer(name)))
    return found


def holds_pope_rows(path: Path) -> bool:
    if path.suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        return False
    _, first = next(read_rows(path, Faults(path)), (0, {}))
    return "question" not in first and not first.keys().isdisjoint(POPE.required)


def _question(row: GoldRow) -> DocumentCase:
    images, question, answer = row.images(), row.filled("question"), row.answer("answer")
    also, wrong = row.several("also"), row.several("wrong")
    label = _YES_OR_NO.get(fold(answer or ""))
    case = fabrication.make_case(
        images,
        label or answer,
        id="",
        question=question,
        subject=row.cell("subject") or None,
        yes_or_no=bool(label),
        also=also,
        rivals=() if label else wrong,
    )
    return replace(case, graded_with=[also, wrong, case.hints.subject])


def _prepare_pope(gold: Gold, rows: Sequence[GoldRow]) -> Builder:
    """POPE names its images without their folder."""
    folder = gold.path.parent
    beside = sorted(each.name for each in folder.iterdir() if each.is_dir())

    @cache
    def located(name: str) -> str:
        if (folder / name).exists():
            return name
        found = [f"{each}/{name}" for each in beside if (folder / each / name).exists()]
        if len(found) > 1:
            raise BadInput(f"{name} is in several folders ({', '.join(found)}): keep one")
        if not found:
            raise BadInput(
                f"{name} is neither in {folder} nor in a folder there: put or link it there"
            )
        return found[0]

    def build(row: GoldRow) -> DocumentCase:
        row.cells |= {"file": located(row.filled("image")), "id": row.filled("question_id")}
        images, label = row.images(), row.label("label", ("yes", "no"))
        question = row.filled("text")
        return fabrication.make_case(images, label, id="", question=question, yes_or_no=True)

    return build


HANDWRITING = Layout(("file", "text"), (), each_row(_line))
MODERATION = Layout(("file", "label"), (), _prepare_moderation)
SCREENSHOTS = Layout(("file", "question", "answer"), ("also", "wrong"), _prepare_screenshots)
DIFFERENCES = Layout(("before", "after", "thing", "change"), ("others",), _prepare_differences)
FABRICATION = Layout(
    ("file", "question", "answer"), ("subject", "also", "wrong"), each_row(_question)
)
POPE = Layout(("question_id", "image", "text", "label"), (), _prepare_pope)
