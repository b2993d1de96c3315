"""The difference between two runs on the same items, with a 95% interval.

Tango's score interval for paired proportions, at the number of independent items that the
clusters are worth. It keeps its width with few items, and when no item has changed.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from benchproof.core.errors import BadInput
from benchproof.records import Metric
from benchproof.stats.intervals import Z_95

Pair = tuple[Hashable, float, float]
"""One item: its cluster, its score before and its score after, from 0 to 1."""

_HALVINGS = 50
_MOST_ITEMS = 10_000_000


@dataclass(frozen=True)
class Spread:
    """All that the interval needs of the pairs."""

    gained: float
    lost: float
    """Mean score gained and lost, each counted apart."""
    concentration: float
    """The sum of the clusters' squared weights: one over their number, if they are of one size."""
    variance: float
    """Of the mean difference, by clusters."""
    clusters: float
    step: float
    """How much more coarsely the heaviest cluster moves the mean than one item does, halved."""

    def times(self, factor: float) -> "Spread":
        """What a set `factor` times as large would show, if it were otherwise the same."""
        shrunk = (self.concentration / factor, self.variance / factor)
        return Spread(self.gained, self.lost, *shrunk, self.clusters * factor, self.step / factor)


def paired_difference(pairs: Iterable[Pair]) -> Metric:
    """After minus before, as a mean over items. With no pairs, the figures are None."""
    if not (changes := changes_by_cluster(pairs)):
        return Metric.of(value=None, unit="share", low=None, high=None, n=0, clusters=0)
    n = sum(map(len, changes))
    value = math.fsum(change for cluster in changes for change in cluster) / n
    low, high = interval(spread(changes))
    low, high = min(low, value), max(high, value)
    return Metric.of(value=value, unit="share", low=low, high=high, n=n, clusters=len(changes))


def changes_by_cluster(pairs: Iterable[Pair]) -> list[list[float]]:
    changes: dict[Hashable, list[float]] = defaultdict(list)
    for cluster, before, after in pairs:
        if not (0 <= before <= 1 and 0 <= after <= 1):
            raise BadInput(f"Paired scores must lie between 0 and 1, not {before} and {after}.")
        changes[cluster].append(after - before)
    return list(changes.values())


def spread(changes: list[list[float]]) -> Spread:
    # fsum rounds only once, so the order of the pairs cannot change the last bit.
    each = [change for cluster in changes for change in cluster]
    n = len(each)
    gained = math.fsum(change for change in each if change > 0) / n
    lost = math.fsum(-change for change in each if change < 0) / n
    sizes = np.array([len(cluster) for cluster in changes])
    residuals = np.array([math.fsum(cluster) for cluster in changes]) - (gained - lost) * sizes
    concentration = int((sizes**2).sum()) / n**2
    variance = math.fsum((residuals**2).tolist()) / n**2
    return Spread(gained, lost, concentration, variance, len(changes), int(sizes.max() - 1) / n / 2)


def interval(seen: Spread) -> tuple[float, float]:
    return _low(seen, seen.gained, seen.lost), -_low(seen, seen.lost, seen.gained)


def _low(seen: Spread, gained: float, lost: float) -> float:
    value = gained - lost
    variance_if_alike = (gained + lost - value**2) * seen.concentration
    # Few changes say little about how changes bunch. One imagined cluster that changed as a
    # whole makes the estimate fall back, in that case, on one trial a cluster.
    doubt = seen.concentration / seen.clusters
    n = (variance_if_alike + doubt) / (seen.variance + doubt) / seen.concentration
    # However alike the clusters seen, this share of others could be lost whole and not show.
    pull = Z_95**2 * seen.concentration
    unseen = value - (1 + value) * pull / (1 + pull)
    return max(min(_tango_low(gained, lost, n) - seen.step, unseen), -1.0)


def _tango_low(gained: float, lost: float, n: float) -> float:
    """The lowest difference that the score test does not reject."""
    rejected, kept = -1.0, gained - lost
    for _ in range(_HALVINGS):
        tried = (rejected + kept) / 2
        # The likeliest share of losses, were the difference `tried`, is a quadratic's root.
        linear = (2 - gained + lost) * tried - gained - lost
        losses = (math.sqrt(max(linear**2 + 8 * lost * tried * (1 - tried), 0)) - linear) / 4
        if n * (gained - lost - tried) ** 2 > Z_95**2 * (2 * losses + tried * (1 - tried)):
            rejected = tried
        else:
            kept = tried
    return rejected


def margin_verdict(seen: Spread, margin: float) -> Literal["pass", "fail", "inconclusive"]:
    """A pass needs the whole interval above minus `margin`; "not significantly worse" is none."""
    low, high = interval(seen)
    return "pass" if low > -margin else "fail" if high < -margin else "inconclusive"


def items_to_settle(seen: Spread, n: int, margin: float) -> int | None:
    """How many items like these `n` would give a verdict; None if no number within reason would."""
    sizes = range(n, max(n, _MOST_ITEMS))
    first = bisect_left(
        sizes, True, key=lambda size: margin_verdict(seen.times(size / n), margin) != "inconclusive"
    )
    return sizes[first] if first < len(sizes) else None
