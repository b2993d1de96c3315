"""Proportions with 95% intervals: Wilson's, at the number of independent items they are worth."""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from benchproof.core.json_types import Json
from benchproof.records import Metric
from benchproof.stats.answers import Item

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
Key = TypeVar("Key", bound=Hashable)

Z_95 = 1.959963984540054


@lru_cache
def t_95(freedom: float) -> float:
    """Student's t for a 95% interval. `freedom` is at least 1, and need not be whole."""
    from mpmath import betainc, findroot

    def excess(t: Any) -> Any:
        return betainc(0.5, freedom / 2, 0, t**2 / (freedom + t**2), regularized=True) - 0.95

    return float(findroot(excess, Z_95))


def wilson(share: float, n: float) -> tuple[float, float]:
    """The score interval for a share of `n` independent trials. `n` need not be whole."""
    pull = Z_95**2 / n
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    # At the ends, rounding would leave the share itself just outside.
    return (centre - reach if share > 0 else 0.0, centre + reach if share < 1 else 1.0)


def proportion(
    observed: Sequence[tuple[Item, float]], *, by_task: bool = False, **facts: Json
) -> Metric:
    """The mean of hits, where neither the samples of an item nor a group's items are independent.

    A hit is 0 or 1, or anything between for an item that is given once. With `by_task`, every
    task weighs the same.
    """
    if not observed:
        return Metric(value=None, unit="share", n=0, facts=facts)
    item_of, items = numbered([item for item, _ in observed])
    hits = np.array([hit for _, hit in observed], dtype=np.float64)
    task_of = (
        numbered([item.task for item in items])[0] if by_task else np.zeros(len(items), np.intp)
    )
    return mean_of_tasks(hits, item_of, task_of, clusters(items)).replace(facts=facts)


def clusters(items: Sequence[Item]) -> Places:
    """Each item's cluster: its group, or else itself."""
    # In a tuple, an id cannot be mistaken for the name of a group.
    return numbered([item.group or (item.id,) for item in items])[0]


def mean_of_tasks(observed: Floats, item_of: Places, task_of: Places, cluster_of: Places) -> Metric:
    """As `proportion`, given each hit's item, and each item's task and cluster, all from 0 up."""
    samples, hits = np.bincount(item_of), _totals(item_of, observed)
    task_sizes = np.bincount(task_of, samples)
    value = _sum(_totals(task_of, hits) / task_sizes) / len(task_sizes)

    # Ratios of whole numbers, so that repeating every row changes no bit of the result.
    scale = task_sizes[task_of] * len(task_sizes)
    weights, weighted_hits = samples / scale, hits / scale
    cluster_weights = _totals(cluster_of, weights)
    residuals = _totals(cluster_of, weighted_hits) - value * cluster_weights

    # Samples that all agree are one observation, however many there are.
    observations = np.where((hits == 0) | (hits == samples), 1, samples)
    n = min(_effective_n(value, cluster_weights, residuals), 1 / _sum(weights**2 / observations))
    # One heavy cluster moves the mean in coarser steps than Wilson allows for: add half the excess.
    step = max(float(cluster_weights.max()) - 1 / len(samples), 0) / 2
    low = wilson(max(value - step, 0), n)[0]
    high = wilson(min(value + step, 1), n)[1]
    return Metric(value=value, unit="share", low=low, high=high, n=len(observed))


def _effective_n(value: float, weights: Floats, residuals: Floats) -> float:
    """How many independent trials would vary as much as these clusters do."""
    concentration = _sum(weights**2)
    variance_if_alike = value * (1 - value) * concentration
    # Few misses say little about how misses bunch. One imagined cluster that went the other way
    # as a whole makes the estimate fall back, in that case, on one trial a cluster.
    doubt = concentration / len(weights)
    return (variance_if_alike + doubt) / (_sum(residuals**2) + doubt) / concentration


def numbered(keys: Iterable[Key]) -> tuple[Places, list[Key]]:
    """Each key's place among the distinct keys, and those keys."""
    places: dict[Key, int] = {}
    numbers = [places.setdefault(key, len(places)) for key in keys]
    return np.array(numbers, dtype=np.intp), list(places)


def _totals(places: Places, values: Floats) -> Floats:
    # Added smallest first, so that the order of the rows cannot change the rounding.
    order = np.argsort(values)
    return np.bincount(places[order], values[order]).astype(np.float64)


def _sum(values: Floats) -> float:
    return math.fsum(values.tolist())
