"""Emails to a supplier of business equipment, routed by a policy that the prompt states."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from benchproof.core.chat import Hints
from benchproof.graders.labels import assert_labels, labels_schema
from benchproof.records import Metric, Remark, Row
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, item_rng, reply_as, script
from benchproof.suites.documents.figures import (
    caveats,
    graded,
    label_pairs,
    macro_f1,
    over_classes,
    share,
)
from benchproof.suites.documents.inbox.emails import write_email
from benchproof.suites.documents.inbox.policy import CATEGORIES, POLICY, Policy
from benchproof.suites.documents.suite import DocumentsSettings

WEIGHTS = {"category": 0.6, "urgency": 0.2, "department": 0.2}
_ITEMS = 100
_PROMPT = """\
Route the email below by this policy.

{policy}

<email>
{email}
</email>

Give the email's {names}. Each has a label, so none is null. Write the labels as the policy \
does, whatever the email's language.
{reply_as}"""


def make_case(
    id: str,
    email: str,
    gold: Mapping[str, str],
    *,
    policy: Policy = POLICY,
    suite: str = "inbox",
    slices: Mapping[str, str] | None = None,
) -> DocumentCase:
    """`gold` has a label for each of the policy's options, which always have a category."""
    *others, last = policy.options
    names = " and ".join(filter(None, [", ".join(others), last]))
    schema = labels_schema(policy.options)
    weights = {name: WEIGHTS[name] for name in policy.options}
    slips = [
        {**gold, name: label}
        for name, labels in policy.options.items()
        for label in [other for other in labels if other != gold[name]][:1]
    ]
    return DocumentCase(
        id=id,
        suite=suite,
        slices={"task": gold["category"], **(slices or {})},
        prompt=_PROMPT.format(
            policy=policy.text, email=email, names=names, reply_as=reply_as(schema)
        ),
        gold=dict(gold),
        hints=Hints(schema=schema, document=email),
        grade=partial(assert_labels, gold=gold, options=policy.options, weights=weights),
        right=script(dict(gold)),
        wrong=tuple(map(script, slips)),
    )


def load(settings: DocumentsSettings) -> Loaded:
    count = _ITEMS * settings.documents_size
    return Loaded([_case(settings, n, "en", "inbox", f"inbox-{n}") for n in range(count)])


def parallel_case(settings: DocumentsSettings, n: int, language: str, suite: str) -> DocumentCase:
    """The same email in every language."""
    return _case(settings, n, language, suite, f"{suite}-inbox-{n}-{language}")


def _case(settings: DocumentsSettings, n: int, language: str, suite: str, id: str) -> DocumentCase:
    # Each run of items holds every category once, in a drawn order, so that an id tells nothing.
    block, place = divmod(n, len(CATEGORIES))
    order = item_rng(settings, suite, "inbox", "order", block).sample(CATEGORIES, len(CATEGORIES))
    email = write_email(item_rng(settings, suite, "inbox", n), order[place], language)
    return make_case(id, email.text, email.facts.labels(), suite=suite, slices={"trap": email.trap})


def report(rows: Sequence[Row]) -> Report:
    rows = graded(rows)
    category = over_classes(rows, "category", partial(macro_f1, name="category"))
    accuracies = {name: _accuracy(rows, name) for name in ("urgency", "department")}
    metrics = {"routing_score": routing_score(rows), "category_macro_f1": category}
    metrics |= {f"{name}_accuracy": metric for name, metric in accuracies.items()}
    if not rows:
        return Report(metrics)
    parts = {"category macro-F1": category, **accuracies}
    known = [f"{name} {m.value:.1%}" for name, m in parts.items() if m.value is not None]
    findings = [Remark(", ".join(known))] * bool(known) + caveats(metrics, "routing_score")
    if unasked := " and ".join(name for name in WEIGHTS if name not in rows[0].grades[0].gold):
        findings.append(Remark(f"routing_score is without {unasked}, which the gold lacks"))
    pairs = label_pairs(rows, "category")
    if mixed_up := Counter(pair for pair in pairs if pair[1] not in (pair[0], None)):
        worst = (f"{gold} as {given} ({n})" for (gold, given), n in mixed_up.most_common(3))
        findings.append(Remark(f"most often misfiled: {', '.join(worst)}"))
    return Report(metrics, findings)


def routing_score(rows: Sequence[Row]) -> Metric:
    """Of the category's macro-F1, and the accuracy of urgency and department."""
    return over_classes(rows, "category", _weighted)


def _accuracy(rows: Sequence[Row], name: str) -> Metric:
    return share((row for row in rows if name in row.grades[0].gold), partial(_is_right, name))


def _weighted(rows: Sequence[Row]) -> float:
    """Over the parts that the gold has: a user's may have only a category."""
    scores = {"category": macro_f1(rows, "category")} | {
        name: sum(_is_right(name, row) for row in rows) / len(rows)
        for name in ("urgency", "department")
        if name in rows[0].grades[0].gold
    }
    earned = math.fsum(WEIGHTS[name] * score for name, score in scores.items())
    return earned / math.fsum(WEIGHTS[name] for name in scores)


def _is_right(name: str, row: Row) -> bool:
    return bool(row.grades[0].facts["labels"][name] == "right")
