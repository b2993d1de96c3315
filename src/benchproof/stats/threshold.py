"""A confidence threshold that reaches a target accuracy, with a guarantee for any number of cases.

Each of a fixed list of thresholds gets an exact binomial test and an equal part of the allowed
risk. From the highest down, one that passes hands its part on to the next. This is Wiens's
fallback procedure, used as in Learn then Test (Angelopoulos and others, 2021): the chance that
any threshold passes though it misses the target is at most that risk.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchproof.core.json_types import derive_seed
from benchproof.records import Metric
from benchproof.stats.calibration import kept_from
from benchproof.stats.intervals import Floats
from benchproof.stats.recalibration import CannotFit, Decided

RISK = 0.05
# Users check a threshold on a further sample, which has its own noise. With one of the same size
# the spread is 1.41 times as wide, and a risk of 1% for the true accuracy comes to 5% there.
_TESTED_AT = 0.01
# Chosen before any data is seen, as the guarantee needs.
LEVELS = (
    *(1.0, 0.999999, 0.99999, 0.9999),
    *(thousandths / 1000 for thousandths in range(999, 990, -1)),
    *(hundredths / 100 for hundredths in range(99, -1, -1)),
)


@dataclass(frozen=True)
class Threshold:
    """Act on confidence of at least `value`. The figures are of the answers that chose it."""

    value: float
    error_rate: Metric
    coverage: Metric
    # How many of the answers are independent, and were tested.
    independent: int


def fit_threshold(decisions: Sequence[Decided], target: float) -> Threshold:
    """On confidence as the model gave it. An answer without one is never kept."""
    if not 0 < target < 1:
        raise CannotFit("the target must lie between 0 and 1, as no sample can prove 100%")
    drawn = _one_of_each_cluster(decisions)
    claims = [(a.confidence, a.correct) for d in drawn if (a := d.answer).confidence is not None]
    fewest = math.ceil(math.log(_TESTED_AT / len(LEVELS)) / math.log(target))
    if len(claims) < fewest:
        raise CannotFit(
            f"the data cannot support one for {target:.1%}: it takes at least {fewest:,} "
            f"independent answers with a confidence, and there are {len(claims):,}"
        )
    confidence, right = np.array(claims, dtype=np.float64).T
    if (value := lowest_proven(confidence, right == 1, target)) is None:
        raise CannotFit(
            f"the data cannot support one for {target:.1%}: at no confidence are enough of the "
            f"{len(claims):,} independent answers right. Add cases, or lower --target-accuracy"
        )
    kept = kept_from([(each.item, each.answer) for each in decisions], value)
    return Threshold(value, kept["error_rate"], kept["coverage"], len(drawn))


def lowest_proven(confidence: Floats, right: NDArray[np.bool_], target: float) -> float | None:
    lowest, parts = None, 0
    for level in LEVELS:
        kept, parts = right[confidence >= level], parts + 1
        if _at_most(int((~kept).sum()), len(kept), 1 - target) <= _TESTED_AT * parts / len(LEVELS):
            lowest = level
        else:
            parts = 0
    return lowest


def _at_most(errors: int, n: int, rate: float) -> float:
    """The chance of so few errors in `n` answers, at this rate of them."""
    counts = np.arange(errors)
    steps = np.log((n - counts) / (counts + 1) * rate / (1 - rate))
    return float(np.exp(n * math.log1p(-rate) + np.append(0, steps).cumsum()).sum())


def _one_of_each_cluster(decisions: Sequence[Decided]) -> list[Decided]:
    """The samples of an item, and the items of a group, are not independent."""
    clusters: dict[str | tuple[str], list[Decided]] = {}
    for each in decisions:
        clusters.setdefault(each.item.group or (each.item.id,), []).append(each)
    return [
        each[derive_seed("draw", name) % len(each)] if len(each) > 1 else each[0]
        for name, each in clusters.items()
    ]
