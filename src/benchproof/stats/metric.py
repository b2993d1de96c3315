"""The plainest metric."""

import math
from collections.abc import Iterable

from benchproof.core.json_types import Json
from benchproof.records import Metric


def mean(values: Iterable[float | None], unit: str = "number", **facts: Json) -> Metric:
    """The mean of the values that are known; None, never 0, if there are none."""
    known = [value for value in values if value is not None]
    # fsum rounds only once, so the order of the rows cannot change the last bit.
    value = math.fsum(known) / len(known) if known else None
    return Metric(value=value, unit=unit, n=len(known), facts=facts)
