"""How far one distribution is from another, and the mean of such distances with its interval."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from benchproof.records import Metric
from benchproof.stats.intervals import t_95

# A probability of 0 is most often one that was rounded, or cut from a top list.
FLOOR = 1e-6


def kl_divergence(base: Sequence[float], other: Sequence[float]) -> float:
    """In nats. Where `other` has 0 it would be infinite, so that counts as `FLOOR`."""
    terms = [p * math.log(p / (q or min(p, FLOOR))) for p, q in zip(base, other, strict=True) if p]
    return max(sum(terms), 0.0)


def mean_distance(distances: Iterable[tuple[Hashable, float]]) -> Metric:
    """Each is of one item, with its cluster. The 95% interval needs two clusters.

    Most distances are small and a few are large, so the t interval is that of the mean's logarithm.
    """
    clusters = defaultdict(list)
    for cluster, distance in distances:
        clusters[cluster].append(distance)
    sums = [(math.fsum(each), len(each)) for each in clusters.values()]
    n = sum(size for _, size in sums)
    value = math.fsum(total for total, _ in sums) / n if n else None
    if value is None or len(sums) < 2:
        return Metric(value=value, n=n)
    squares = math.fsum((total - value * size) ** 2 for total, size in sums)
    error = math.sqrt(squares * len(sums) / (len(sums) - 1)) / n
    factor = math.exp(t_95(len(sums) - 1) * error / value) if value else 1
    return Metric(value=value, low=value / factor, high=value * factor, n=n)
