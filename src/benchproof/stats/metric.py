"""A metric is `{"value": x}` and whatever is needed to read it, in plain JSON types."""

import math
from collections.abc import Iterable

from benchproof.core.json_types import JsonObject

Metric = JsonObject
Metrics = dict[str, Metric]


def mean(values: Iterable[float | None]) -> Metric:
    """The mean of the values that are known; None, never 0, if there are none."""
    known = [value for value in values if value is not None]
    # fsum rounds only once, so the order of the rows cannot change the last bit.
    return {"value": math.fsum(known) / len(known) if known else None, "n": len(known)}


def applicable(metrics: Metrics) -> Metrics:
    """Without the metrics that had nothing to count."""
    return {name: metric for name, metric in metrics.items() if metric["n"]}
