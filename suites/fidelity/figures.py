"""Means over positions. Those of one prompt go together, so intervals are clustered by prompt."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from benchproof.records import Metric
from benchproof.stats.intervals import Z_95, t_95, wilson
from benchproof.suites.fidelity.distance import Gap

NATS = "nats"
_WORST, _BULK = 0.99, 0.9
# Two prompts can put an end of the interval beyond any float.
_WIDEST = 20.0


@dataclass(frozen=True)
class Gaps:
    """Some replies, each with the id of its prompt."""

    each: Sequence[tuple[str, Gap]]

    def kl(self) -> Metric:
        """Its interval is taken of the logarithm, as a few positions hold most of the sum."""
        parts = [(id, math.fsum(gap.kl), len(gap.kl)) for id, gap in self.each if gap.kl]
        found = ratio(parts, NATS)
        if not (found.value and found.high is not None):
            return found
        factor = math.exp(min(found.high / found.value - 1, _WIDEST))
        return found.replace(low=found.value / factor, high=found.value * factor)

    def worst_kl(self) -> Metric:
        """Woodruff's interval: that of the share of positions above it, read back as KL."""
        positions = [(id, kl) for id, gap in self.each for kl in gap.kl]
        if not positions:
            return Metric(value=None, unit=NATS, n=0)
        values = [kl for _, kl in positions]
        # The few worst positions say little about how they bunch, so the worst tenth is asked.
        bulk = float(np.quantile(values, _BULK))
        worth = _worth(ratio(((id, kl <= bulk, 1) for id, kl in positions), "share"))
        shares = [_WORST, *(wilson(_WORST, worth) if worth else ())]
        ends = zip(("value", "low", "high"), np.quantile(values, shares).tolist(), strict=False)
        return Metric.of(unit=NATS, n=len(values), **dict(ends))

    def agreement(self) -> Metric:
        return _share([(id, n not in g.changed) for id, g in self.each for n in range(g.steps)])

    def same_replies(self) -> Metric:
        return _share([(id, not gap.changed) for id, gap in self.each if gap.steps])

    def first_difference(self, unit: str) -> Metric:
        """A reply that never differs counts with its length."""
        parts = [(id, min(g.changed, default=g.steps), 1) for id, g in self.each if g.steps]
        found = ratio(parts, unit)
        return found.replace(low=found.low and max(found.low, 0))


def ratio(parts: Iterable[tuple[str, float, int]], unit: str) -> Metric:
    """The sum of totals over the sum of counts, where parts of one id are one observation."""
    clusters = defaultdict(list)
    for id, total, count in parts:
        clusters[id].append((total, count))
    sums = [(math.fsum(t for t, _ in own), sum(n for _, n in own)) for own in clusters.values()]
    if not (n := sum(count for _, count in sums)):
        return Metric(value=None, unit=unit, n=0)
    value = math.fsum(total for total, _ in sums) / n
    if len(sums) < 2:
        return Metric(value=value, unit=unit, n=n)
    squares = math.fsum((total - value * count) ** 2 for total, count in sums)
    reach = t_95(len(sums) - 1) * math.sqrt(squares * len(sums) / (len(sums) - 1)) / n
    return Metric(value=value, unit=unit, low=value - reach, high=value + reach, n=n)


def _share(hits: Sequence[tuple[str, bool]]) -> Metric:
    found = ratio(((id, hit, 1) for id, hit in hits), "share")
    if not (worth := _worth(found)):
        return found
    low, high = wilson(found.value or 0, worth)
    return found.replace(low=low, high=high)


def _worth(share: Metric) -> float | None:
    """How many independent positions would give a share so wide an interval."""
    if share.value is None or share.high is None or share.n is None:
        return None
    variance = ((share.high - share.value) / Z_95) ** 2
    return min(share.value * (1 - share.value) / variance, share.n) if variance else share.n
