"""The score by which two runs of a suite are compared, and by which a margin gates it."""

import math
from collections.abc import Iterable

from benchproof import registry
from benchproof.records import Metrics

ACCURACY = "accuracy"


def main_score(suite: str, metrics: Metrics) -> str:
    """The name of a metric. Any but accuracy is made of the cases' partial credit."""
    declared = [each.main_score for each in registry.suites() if each.name == suite]
    for name in (*declared, "field_accuracy"):
        if name in metrics and metrics[name].value is not None:
            return name
    return ACCURACY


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
