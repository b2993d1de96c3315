"""Grades a yes or a no for each of several labels, as one answer."""

from collections.abc import Collection, Sequence

from benchproof.core.decisions import Decision
from benchproof.core.errors import WrongAnswer
from benchproof.graders.verdict import conclude


def assert_label_set(decisions: Sequence[Decision], labels: Collection[str]) -> None:
    """Exactly `labels` must have a yes. Each decision's question names its label.

    Partial credit is the share that both have of the labels that either has. A label that got no
    valid answer is not chosen, and makes the case wrong.
    """
    __tracebackhide__ = True
    by_label = {str(decision.question.label): decision for decision in decisions}
    if unasked := {*labels} - {*by_label}:
        raise ValueError(f"no decision is about the label {min(unasked)!r}")
    gold = [label for label in by_label if label in labels]
    chosen = [label for label, decision in by_label.items() if decision.answer == "yes"]
    unread = [label for label, decision in by_label.items() if decision.answer not in ("yes", "no")]
    faults = {
        "missed": [label for label in gold if label not in (*chosen, *unread)],
        "added": [label for label in chosen if label not in gold],
        "gave no yes or no for": unread,
    }
    wrong = None
    if said := [f"{what} {', '.join(map(repr, which))}" for what, which in faults.items() if which]:
        credit = len({*gold} & {*chosen}) / len({*gold, *chosen, *unread})
        is_cut_off = any(by_label[label].cut_off for label in unread)
        wrong = WrongAnswer(
            "cut off" if is_cut_off else "invalid" if unread else "mismatch",
            "; ".join(said),
            credit,
        )
    odds = (by_label[label].certainty for label in (*faults["missed"], *faults["added"]))
    surest = max((each for each in odds if each is not None), default=None)
    conclude("label_set", wrong, gold=gold, answer=chosen, among=[*by_label], surest_miss=surest)
