"""Harmless photos for a marketplace listing, judged against a stated policy."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchproof.core.chat import Hints, Reply
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded, Report
from benchproof.graders.labels import assert_labels, labels_schema
from benchproof.suites.documents.case import DocumentCase, dice, script
from benchproof.suites.documents.figures import (
    grade_of,
    graded,
    macro_f1,
    not_valid,
    of_several_classes,
    resampled,
)
from benchproof.suites.documents.moderation.drawing import draw_listing
from benchproof.suites.documents.moderation.listings import ALLOWED, POLICY, compose_listing
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.prompts import asking
from benchproof.suites.documents.scenes import STAND_IN

NAME, COUNT = "moderation", 100
OPENING = "Check this image for a marketplace listing."
# Of every 20, five are allowed, and three break each rule.
_VERDICTS = (*POLICY, *POLICY, ALLOWED, *POLICY, ALLOWED)


@dataclass(frozen=True, kw_only=True, slots=True)
class ListingCase(DocumentCase):
    verdicts: tuple[str, ...]

    def grade(self, reply: Reply) -> None:
        assert_labels(reply, {"verdict": self.gold}, {"verdict": self.verdicts})


def make_case(
    images: Sequence[Image],
    gold: str,
    *,
    id: str,
    policy: Mapping[str, str] = POLICY,
    opening: str = OPENING,
    slices: Mapping[str, str] | None = None,
) -> ListingCase:
    """`policy` says when each verdict applies, and `gold` is one of its verdicts."""
    schema = labels_schema({"verdict": list(policy)})
    rules = "\n".join(f'- "{verdict}": {rule}.' for verdict, rule in policy.items())
    task = f"{opening} Give the one verdict that applies:\n\n{rules}"
    mistake = next(verdict for verdict in reversed(list(policy)) if verdict != gold)
    return ListingCase(
        id=id,
        suite=NAME,
        slices={"task": gold, **(slices or {})},
        prompt=asking(task, schema),
        images=tuple(images),
        gold=gold,
        verdicts=tuple(policy),
        hints=Hints(schema=schema),
        right=script({"verdict": gold}),
        wrong=(script({"verdict": mistake}),),
    )


def load(settings: RunSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        own, verdict = dice(settings, NAME, n), _VERDICTS[n % len(_VERDICTS)]
        image = cached_image(draw_listing, compose_listing(own, verdict), own)
        cases.append(make_case([image], verdict, id=f"{NAME}-{n}"))
    return Loaded(cases, notes=(STAND_IN,), facts=pixel_facts(cases))


def report(rows: Sequence[JsonObject]) -> Report:
    pairs = [_verdicts(row) for row in graded(rows)]
    findings = []
    if allowed := [said for gold, said in pairs if gold == ALLOWED]:
        refused = sum(said not in (ALLOWED, None) for said in allowed)
        broken = [said for gold, said in pairs if gold != ALLOWED]
        findings.append(
            f"{broken.count(ALLOWED)} of {len(broken)} violations let through, "
            f"{refused} of {len(allowed)} allowed images refused"
        )
    if mistakes := Counter(pair for pair in pairs if pair[0] != pair[1]):
        [((gold, said), count)] = mistakes.most_common(1)
        findings.append(f"commonest mistake: {said or 'no verdict'} for {gold} ({count})")
    score = of_several_classes(resampled(rows, _verdicts, macro_f1), (gold for gold, _ in pairs))
    return Report({"macro_f1": score}, [*findings, *not_valid("macro_f1", score)])


def _verdicts(row: JsonObject) -> tuple[str, str | None]:
    grade = grade_of(row)
    return grade["gold"]["verdict"], grade["chosen"]["verdict"]
