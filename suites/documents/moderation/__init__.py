"""Harmless photos for a marketplace listing, judged against a stated policy."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from benchproof.core.chat import Hints
from benchproof.core.images import Image
from benchproof.graders.labels import assert_labels, labels_schema
from benchproof.records import Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, asking, item_rng, script
from benchproof.suites.documents.figures import caveats, graded, label_pairs, macro_f1, over_classes
from benchproof.suites.documents.moderation.drawing import draw_listing
from benchproof.suites.documents.moderation.listings import ALLOWED, POLICY, compose_listing
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.scenes import STAND_IN
from benchproof.suites.documents.suite import DocumentsSettings

NAME, COUNT = "moderation", 100
OPENING = "Check this image for a marketplace listing."
# Of every 20, five are allowed, and three break each rule.
_VERDICTS = (*POLICY, *POLICY, ALLOWED, *POLICY, ALLOWED)


def make_case(
    images: Sequence[Image],
    gold: str,
    *,
    id: str,
    policy: Mapping[str, str] = POLICY,
    opening: str = OPENING,
) -> DocumentCase:
    """`policy` says when each verdict applies, and `gold` is one of its verdicts."""
    options = {"verdict": list(policy)}
    schema = labels_schema(options)
    rules = "\n".join(f'- "{verdict}": {rule}.' for verdict, rule in policy.items())
    task = f"{opening} Give the one verdict that applies:\n\n{rules}"
    mistake = next(verdict for verdict in reversed(list(policy)) if verdict != gold)
    return DocumentCase(
        id=id,
        suite=NAME,
        slices={"task": gold},
        prompt=asking(task, schema),
        images=tuple(images),
        gold=gold,
        grade=partial(assert_labels, gold={"verdict": gold}, options=options),
        hints=Hints(schema=schema),
        right=script({"verdict": gold}),
        wrong=(script({"verdict": mistake}),),
    )


def load(settings: DocumentsSettings) -> Loaded:
    cases = []
    for n in range(COUNT * settings.documents_size):
        rng, verdict = item_rng(settings, NAME, n), _VERDICTS[n % len(_VERDICTS)]
        image = cached_image(draw_listing, compose_listing(rng, verdict), rng)
        cases.append(make_case([image], verdict, id=f"{NAME}-{n}"))
    return Loaded(cases, notes=(STAND_IN,), facts=pixel_facts(cases))


def report(rows: Sequence[Row]) -> Report:
    pairs = label_pairs(graded(rows), "verdict")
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
    metrics = {"macro_f1": over_classes(rows, "verdict", partial(macro_f1, name="verdict"))}
    return Report(metrics, [*findings, *caveats(metrics, "macro_f1")])
