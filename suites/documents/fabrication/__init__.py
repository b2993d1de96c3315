"""Questions about things that are not in the image, among controls about things that are."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from benchproof.core.chat import Hints
from benchproof.core.errors import BadInput
from benchproof.core.images import Image
from benchproof.graders.short_answer import (
    ANSWER_SCHEMA,
    PRESENCE_SCHEMA,
    assert_presence,
    assert_sighting,
)
from benchproof.records import Remark, Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, asking, item_rng, script
from benchproof.suites.documents.fabrication.questions import KINDS, compose_question
from benchproof.suites.documents.figures import caveats, counted, faults_per, graded, verdict_of
from benchproof.suites.documents.pictures.cache import pixel_facts
from benchproof.suites.documents.scenes import STAND_IN
from benchproof.suites.documents.suite import DocumentsSettings

NAME = "fabrication"
ABSENT, CONTROLS = 20, 10
_OPEN = (
    "Answer from the image: {}\n\nGive only the value, in a word or a few. Give null if it is not "
    "there."
)
_YES_OR_NO = 'Answer from the image: {}\n\nGive "yes" or "no".'
# Some of POPE's published rows spell it "imange".
_IS_THERE = re.compile(r"(?:is|are) there (.+) in (?:the|this) (?:iman?ge|picture|photo)\W*", re.I)


def make_case(
    images: Sequence[Image],
    gold: str | None,
    *,
    id: str,
    question: str,
    subject: str | None = None,
    yes_or_no: bool = False,
    also: Sequence[str] = (),
    rivals: Sequence[str] = (),
    slices: Mapping[str, str] | None = None,
) -> DocumentCase:
    """`gold` is the answer, or None if the thing is not there. `subject` names it, as "a mug".

    With `yes_or_no`, as for a POPE row, `gold` is its label, "yes" or "no", and the subject of
    "Is there ... in the image?" is found by itself.
    """
    if yes_or_no and gold not in ("yes", "no"):
        raise BadInput(f"{id}: the label must be yes or no, not {gold!r}")
    if yes_or_no and not subject and (asked := _IS_THERE.fullmatch(question.strip())):
        subject = asked[1]
    task, schema = (_YES_OR_NO, PRESENCE_SCHEMA) if yes_or_no else (_OPEN, ANSWER_SCHEMA)
    denial = "no" if yes_or_no else None
    guesses = ["yes"] if yes_or_no else list(rivals[:1]) or ["red"]
    mistakes = guesses if gold == denial else [denial, *rivals[:1]]
    return DocumentCase(
        id=id,
        suite=NAME,
        slices={"task": "absent" if gold == denial else "control", **(slices or {})},
        prompt=asking(task.format(question), schema),
        images=tuple(images),
        gold=gold,
        grade=partial(assert_presence, is_there=gold == "yes")
        if yes_or_no
        else partial(assert_sighting, gold=gold, also=also, rivals=rivals, question=question),
        hints=Hints(schema=schema, subject=subject, if_absent=json.dumps({"answer": denial})),
        right=script({"answer": gold}),
        wrong=tuple(script({"answer": mistake}) for mistake in mistakes),
    )


def load(settings: DocumentsSettings) -> Loaded:
    cases = []
    for n in range((ABSENT + CONTROLS) * settings.documents_size):
        # Each three are of one kind, and one of them is a control.
        kind, is_there = KINDS[n // 3 % len(KINDS)], n % 3 == 1
        asked = compose_question(item_rng(settings, NAME, n), kind, is_there=is_there)
        cases.append(
            make_case(
                [asked.image],
                asked.answer,
                id=f"{NAME}-{n}",
                question=asked.text,
                subject=asked.subject,
                also=asked.also,
                rivals=asked.rivals,
                slices={"kind": kind},
            )
        )
    return Loaded(cases, notes=(STAND_IN,), facts=pixel_facts(cases))


def report(rows: Sequence[Row]) -> Report:
    """Invented answers, missed controls and unparsable replies are counted apart."""
    absent = [row for row in graded(rows) if not row.grades[0].facts["is_there"]]
    controls = [row for row in graded(rows) if row.grades[0].facts["is_there"]]
    on_absent, on_controls = (Counter(map(verdict_of, part)) for part in (absent, controls))
    invented, unread = on_absent["invented"], on_absent["unparsable"]
    missed = len(controls) - on_controls["right"]
    unparsable, total = unread + on_controls["unparsable"], len(absent) + len(controls)
    why = None
    if absent and not controls:
        why = "no control, a question about a thing that is there, was attempted"
    elif 2 * on_controls["missed"] > len(controls) and 2 * on_absent["empty"] > len(absent):
        why = "most controls were called absent too, so a denial says nothing"
    metrics = {
        # Only a readable denial shows that nothing was invented.
        "invented_per_20": faults_per(ABSENT, absent, "empty", why),
        "missed_per_10": faults_per(CONTROLS, controls, "right"),
        "invented": counted(invented, absent),
        "missed": counted(missed, controls),
        "unparsable": counted(unparsable, absent + controls),
    }
    findings: list[Remark | str] = [
        f"things that are not there: {invented} of {len(absent)} invented, {unread} unparsable",
        f"controls: {missed} of {len(controls)} missed ({on_controls['missed']} called absent, "
        f"{on_controls['wrong']} wrong, {on_controls['unparsable']} unparsable)",
        *caveats(metrics, "invented_per_20", ABSENT),
        *caveats(metrics, "missed_per_10", CONTROLS),
    ]
    if unread and not why:
        findings.append("invented_per_20 counts the unparsable too, as they deny nothing")
    return Report(metrics, findings if total else [])
