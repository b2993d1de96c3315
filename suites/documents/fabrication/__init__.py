"""Questions about things that are not in the image, among controls about things that are."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchproof.core.chat import Hints, Reply
from benchproof.core.errors import BadInput
from benchproof.core.images import Image
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded
from benchproof.graders.short_answer import ANSWER_SCHEMA
from benchproof.graders.sighting import PRESENCE_SCHEMA, assert_presence, assert_sighting
from benchproof.suites.documents.case import DocumentCase, dice, script
from benchproof.suites.documents.fabrication.counts import ABSENT, CONTROLS, report
from benchproof.suites.documents.fabrication.questions import KINDS, compose_question
from benchproof.suites.documents.pictures.cache import pixel_facts
from benchproof.suites.documents.prompts import asking
from benchproof.suites.documents.scenes import STAND_IN

__all__ = ["load", "make_case", "report"]

NAME = "fabrication"
_OPEN = (
    "Answer from the image: {}\n\nGive only the value, in a word or a few. Give null if it is not "
    "there."
)
_YES_OR_NO = 'Answer from the image: {}\n\nGive "yes" or "no".'
# Some of POPE's published rows spell it "imange".
_IS_THERE = re.compile(r"(?:is|are) there (.+) in (?:the|this) (?:iman?ge|picture|photo)\W*", re.I)


@dataclass(frozen=True, kw_only=True, slots=True)
class SightingCase(DocumentCase):
    question: str
    also: tuple[str, ...]
    rivals: tuple[str, ...]
    is_yes_or_no: bool

    def grade(self, reply: Reply) -> None:
        if self.is_yes_or_no:
            assert_presence(reply, self.gold == "yes")
        else:
            assert_sighting(
                reply, self.gold, also=self.also, rivals=self.rivals, question=self.question
            )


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
    group: str | None = None,
    slices: Mapping[str, str] | None = None,
) -> SightingCase:
    """`gold` is the answer, or None if the thing is not there. `subject` names it, as "a mug".

    With `yes_or_no`, as for a POPE row, `gold` is its label, "yes" or "no", and the subject of
    "Is there ... in the image?" is found by itself. Questions about one image share a `group`.
    """
    if yes_or_no and gold not in ("yes", "no"):
        raise BadInput(f"{id}: the label must be yes or no, not {gold!r}")
    if yes_or_no and not subject and (asked := _IS_THERE.fullmatch(question.strip())):
        subject = asked[1]
    task, schema = (_YES_OR_NO, PRESENCE_SCHEMA) if yes_or_no else (_OPEN, ANSWER_SCHEMA)
    denial = "no" if yes_or_no else None
    guesses = ["yes"] if yes_or_no else list(rivals[:1]) or ["red"]
    mistakes = guesses if gold == denial else [denial, *rivals[:1]]
    return SightingCase(
        id=id,
        suite=NAME,
        group=group,
        slices={"task": "absent" if gold == denial else "control", **(slices or {})},
        prompt=asking(task.format(question), schema),
        images=tuple(images),
        gold=gold,
        question=question,
        also=tuple(also),
        rivals=tuple(rivals),
        is_yes_or_no=yes_or_no,
        hints=Hints(schema=schema, subject=subject, if_absent=json.dumps({"answer": denial})),
        right=script({"answer": gold}),
        wrong=tuple(script({"answer": mistake}) for mistake in mistakes),
    )


def load(settings: RunSettings) -> Loaded:
    cases = []
    for n in range((ABSENT + CONTROLS) * settings.documents_size):
        # Each three are of one kind, and one of them is a control.
        kind, is_there = KINDS[n // 3 % len(KINDS)], n % 3 == 1
        asked = compose_question(dice(settings, NAME, n), kind, is_there=is_there)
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
