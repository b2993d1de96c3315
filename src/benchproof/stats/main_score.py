"""The score by which two runs of a suite are compared, and by which a margin gates it."""

import math
from collections.abc import Iterable

from benchproof import registry
from benchproof.records import Figures

ACCURACY = "accuracy"
_BY_FIELD = "field_accuracy"


def main_score(suite: str, figures: Figures) -> str:
    """The name of a metric. Any but accuracy is made of the cases' partial credit."""
    for each in registry.suites():
        if each.name == suite and each.main_score != ACCURACY and _has(figures, each.main_score):
            return each.main_score
    # In a file that mixes kinds of case, fields speak for only some of them.
    kinds = [kind for kind in figures.slices.get("type", {}).values() if kind.counts.graded]
    return _BY_FIELD if _has(figures, _BY_FIELD) and len(kinds) < 2 else ACCURACY


def _has(scores: Figures, metric: str) -> bool:
    return metric in scores.metrics and scores.metrics[metric].value is not None


def credit(outcome: str, score: float | None) -> float:
    """What a graded sample earned. A test's own score may be on any scale, and then earns 0."""
    if outcome == "correct":
        return 1.0
    return score if score and 0 < score <= 1 else 0.0


def case_score(samples: Iterable[tuple[str, float | None]], *, by_credit: bool) -> float | None:
    """The mean over a case's outcomes and scores; None unless every sample was graded."""
    earned = []
    for outcome, score in samples:
        if outcome not in ("correct", "wrong"):
            return None
        earned.append(credit(outcome, score if by_credit else None))
    return math.fsum(earned) / len(earned)
