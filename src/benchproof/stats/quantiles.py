"""Means, and quantiles with 95% intervals that assume nothing about the distribution's shape."""

import math
from collections.abc import Iterable

from benchproof.core.json_types import Json
from benchproof.records import Metric

_TAIL = 0.025


def mean(values: Iterable[float | None], unit: str = "number", **facts: Json) -> Metric:
    """The mean of the values that are known; None, never 0, if there are none."""
    known = [value for value in values if value is not None]
    # fsum rounds only once, so the order of the rows cannot change the last bit.
    value = math.fsum(known) / len(known) if known else None
    return Metric(value=value, unit=unit, n=len(known), facts=facts)


def quantile(values: Iterable[float | None], share: float, unit: str, fewest: int = 1) -> Metric:
    """Of the known values. An end of the interval is None where too few samples bound it.

    A sample known only to be slower than the rest is given as infinity; what rests on it is None.
    """
    ordered = sorted(value for value in values if value is not None)
    n = len(ordered)
    low, high = (_rank(n, share), _rank(n, 1 - share)) if n >= fewest else (0, 0)
    return Metric.of(
        value=quantile_value(ordered, share, fewest),
        unit=unit,
        low=_finite(ordered[low - 1]) if low else None,
        high=_finite(ordered[-high]) if high else None,
        n=n,
    )


def quantile_value(values: Iterable[float | None], share: float, fewest: int = 1) -> float | None:
    """As `quantile`, without the interval."""
    ordered = sorted([value for value in values if value is not None])
    if len(ordered) < fewest:
        return None
    position = (len(ordered) - 1) * share
    below, above = ordered[math.floor(position)], ordered[math.ceil(position)]
    return _finite(below + (above - below) * (position % 1))


def _rank(n: int, share: float) -> int:
    """The highest rank, from 1, whose sample lies above the true quantile at most 2.5% of the time.

    The number of samples below that quantile is binomial. 0 if even the first is too often above.
    """
    tail = 0.0
    for k in range(n):
        ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
        tail += math.exp(ways + k * math.log(share) + (n - k) * math.log1p(-share))
        if tail > _TAIL:
            return k
    return n


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
