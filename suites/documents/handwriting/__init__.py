"""Handwritten lines to transcribe, half of them with digits."""

from collections.abc import Sequence
from functools import partial

from benchproof.core.chat import Hints
from benchproof.core.images import Image
from benchproof.graders.transcript import TRANSCRIPT_SCHEMA, assert_transcript
from benchproof.records import Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, asking, item_rng, script
from benchproof.suites.documents.figures import graded, share
from benchproof.suites.documents.handwriting.lines import compose_line
from benchproof.suites.documents.handwriting.pen import draw_line
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.suite import DocumentsSettings

NAME, COUNT = "handwriting", 20
_TASK = (
    "Transcribe the handwriting in the image exactly as it is written. Keep digits as digits, and "
    "correct nothing. Give null if no writing is there."
)


def make_case(images: Sequence[Image], gold: str, *, id: str) -> DocumentCase:
    has_digits = any(map(str.isdigit, gold))
    return DocumentCase(
        id=id,
        suite=NAME,
        slices={"task": "digits" if has_digits else "words"},
        prompt=asking(_TASK, TRANSCRIPT_SCHEMA),
        images=tuple(images),
        gold=gold,
        grade=partial(assert_transcript, gold=gold),
        hints=Hints(schema=TRANSCRIPT_SCHEMA),
        right=script({"text": gold}),
        wrong=(script({"text": _misread(gold)}),),
    )


def load(settings: DocumentsSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        rng = item_rng(settings, NAME, n)
        line = compose_line(rng, n // 2, with_digits=n % 2 == 1)
        cases.append(make_case([cached_image(draw_line, line, rng)], line, id=f"{NAME}-{n}"))
    note = "drawn handwriting stands in for real handwriting"
    return Loaded(cases, notes=(note,), facts=pixel_facts(cases))


def report(rows: Sequence[Row]) -> Report:
    lines = share(rows, lambda row: row.grades[0].correct)
    overlap = share(rows, lambda row: row.grades[0].facts["token_f1"])
    findings = []
    for task, kind in (("words", "without digits"), ("digits", "with digits")):
        if hits := [r.grades[0].correct for r in graded(rows) if r.slices["task"] == task]:
            findings.append(f"lines {kind}: {sum(hits)} of {len(hits)} right")
    if overlap.value is not None:
        findings.append(f"mean token F1 {overlap.value:.2f}")
    return Report({"line_accuracy": lines, "token_f1": overlap}, findings)


def _misread(line: str) -> str:
    """With one wrong digit, or else one wrong letter."""
    places = [n for n, c in enumerate(line) if c.isdigit()] or [len(line) // 2]
    at = places[-1]
    slip = "17" if line[at].isdigit() else "nu"
    return line[:at] + slip[line[at].lower() == slip[0]] + line[at + 1 :]
