"""Seconds a document, from the timings of the rows' calls."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Report
from benchproof.stats.metric import Metric
from benchproof.stats.rows import GRADED
from benchproof.stats.timings import is_noisy

# Why a row's time is left out. The first that applies is counted.
_LEFT_OUT = {
    "failed": "with a failed or retried call",
    "untimed": "not timed (no model, or replayed)",
    "unread": "with no field right",
    "noisy": "timed on a busy machine",
}


def speed_report(rows: Sequence[JsonObject]) -> Report:
    """The mean over the documents that were answered, of all the calls that each one took."""
    asked = [row for row in rows if row["outcome"] != "unsupported"]
    faults = [_fault(row) for row in asked]
    seconds = [_seconds(row) for row, fault in zip(asked, faults, strict=True) if not fault]
    counts = Counter(faults)
    left_out = ", ".join(f"{counts[key]} {why}" for key, why in _LEFT_OUT.items() if counts[key])
    metrics = {f"{key}_documents": {"value": counts[key], "n": len(asked)} for key in _LEFT_OUT}
    # A few that went well must not speak for a run that mostly did not.
    if 2 * len(seconds) <= len(asked):
        why = f"of {len(asked)} receipts, {left_out}" if asked else "no receipt was attempted"
        speed: Metric = {"value": None, "n": len(seconds), "why": why}
        finding = f"speed not measured: {why}"
    else:
        speed = _mean(seconds)
        finding = (
            f"{speed['value']:.2f} s a document over {len(seconds)} "
            f"(median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s)"
            + (f"; left out: {left_out}" if left_out else "")
        )
    return Report({"seconds_per_document": speed, **metrics}, [finding])


def _answered(row: JsonObject) -> list[JsonObject]:
    """A graded row may hold a call that was refused, if a layer found a way round it."""
    return [call for call in row["calls"] if "error" not in call]


def _seconds(row: JsonObject) -> float:
    """A timed case's calls take turns, so even a backend that batches had one at a time."""
    return math.fsum(call["latency_ms"] for call in _answered(row)) / 1000


def _fault(row: JsonObject) -> str | None:
    calls = _answered(row)
    # A retry's time holds the wait before it.
    if row["outcome"] not in GRADED or any(call.get("attempts", 1) > 1 for call in calls):
        return "failed"
    if not calls or any("latency_ms" not in c or c.get("extra", {}).get("replayed") for c in calls):
        return "untimed"
    # An empty or constant reply comes quickly, and is no document read.
    if not row["score"]:
        return "unread"
    return "noisy" if is_noisy(row) else None


def _mean(seconds: Sequence[float]) -> Metric:
    n, mean = len(seconds), statistics.fmean(seconds)
    if n == 1:
        return {"value": mean, "n": n}
    from scipy.special import stdtrit

    reach = float(stdtrit(n - 1, 0.975)) * statistics.stdev(seconds) / math.sqrt(n)
    return {"value": mean, "low": max(mean - reach, 0), "high": mean + reach, "n": n}
