"""Questions about things that may not be in the image: the user's own, or POPE's rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.loaders.files import Faults
from benchproof.loaders.jsonl import read_rows
from benchproof.loaders.spelling import fold
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.fabrication import make_case
from benchproof.suites.documents.own.rows import Builder, Gold, Layout, Row, each_row

_YES_OR_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}


def holds_pope_rows(path: Path) -> bool:
    if path.suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        return False
    _, first = next(read_rows(path, Faults(path)), (0, {}))
    return "question" not in first and not first.keys().isdisjoint(POPE.required)


def _question(row: Row) -> DocumentCase:
    images, question, answer = row.images(), row.filled("question"), row.answer("answer")
    label, also, wrong = (
        _YES_OR_NO.get(fold(answer or "")),
        row.several("also"),
        row.several("wrong"),
    )
    case = make_case(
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


def _prepare_pope(gold: Gold, rows: Sequence[Row]) -> Builder:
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

    def build(row: Row) -> DocumentCase:
        row.cells |= {"file": located(row.filled("image")), "id": row.filled("question_id")}
        images, label = row.images(), row.label("label", ("yes", "no"))
        return make_case(images, label, id="", question=row.filled("text"), yes_or_no=True)

    return build


QUESTIONS = Layout(
    ("file", "question", "answer"), ("subject", "also", "wrong"), each_row(_question)
)
POPE = Layout(("question_id", "image", "text", "label"), (), _prepare_pope)
