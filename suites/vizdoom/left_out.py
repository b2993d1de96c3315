"""A scenario's own metrics are each of one rubric and arm, and take all its episodes."""

from collections import Counter
from collections.abc import Iterable

from benchproof.core.json_types import JsonObject
from benchproof.suites.vizdoom.protocol import ARMS


def left_out(
    metric: str, result: JsonObject, _: Iterable[JsonObject]
) -> Counter[str | None] | None:
    if not metric.endswith(tuple(ARMS)):
        return None
    metrics = result["metrics"]
    steps = metric.replace("rule_ece", "rule_agreement").replace("rule_brier", "rule_agreement")
    n = metrics[metric]["n"]
    return Counter({None: n, "with no probabilities": metrics[steps]["n"] - n})
