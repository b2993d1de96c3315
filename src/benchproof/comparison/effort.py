"""Tokens, time and cost, on the items that both sides attempted."""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np

from benchproof.comparison.differences import why_not_measurements, why_not_timings
from benchproof.comparison.pairing import Pair
from benchproof.comparison.runs import Sample
from benchproof.plain import JsonObject
from benchproof.stats.rows import ATTEMPTED
from benchproof.stats.usage import FEWEST_FOR_P95, TOKEN_COUNTS

_TIMINGS = (
    "latency_p50_ms",
    "latency_p95_ms",
    "ttft_p50_ms",
    "decode_tokens_per_s",
    "mean_wall_ms",
)


def effort(pair: Pair) -> Iterator[JsonObject]:
    """A figure that a difference makes meaningless has no values, and says why in `refused`."""
    sides = [attempted_samples(items) for items in pair.attempted]
    before, after = map(_figures, sides)
    overlapped = any(c.concurrency > 1 for side in sides for s in side for c in s.calls)
    refusals: dict[str, str | None] = dict.fromkeys(
        _TIMINGS, why_not_timings(pair.runs, overlapped)
    )
    # A measured score may be a timing.
    refusals["measured_score"] = (
        _why_not_pooled(pair) or pair.why_not_scores or why_not_measurements(pair.runs, overlapped)
    )
    for name in before:
        was, now, refused = before[name], after[name], refusals.get(name)
        if was is None and now is None:
            continue
        if refused:
            was = now = None
        yield pair.names | {
            "figure": name,
            "items": len(pair.attempted[0]),
            "before": was,
            "after": now,
            "difference": None if was is None or now is None else now - was,
            "refused": refused,
        }


def _why_not_pooled(pair: Pair) -> str | None:
    """A suite's report nulls its mean where the cases measure different things."""
    means = [
        run.manifest["suites"][pair.suite]["metrics"].get("measured_score") for run in pair.runs
    ]
    if any(mean and mean["value"] is None for mean in means):
        return "this suite's scores are not averaged together: see `benchproof show`"
    return None


def attempted_samples(items: Sequence[Sequence[Sample]]) -> list[Sample]:
    return [sample for samples in items for sample in samples if sample.outcome in ATTEMPTED]


def mean_of_all(parts: Sequence[float | None], per: int) -> float | None:
    """None unless every part is known, as the sum of some would pass for the whole."""
    known = [part for part in parts if part is not None]
    return math.fsum(known) / per if known and len(known) == len(parts) else None


def _figures(samples: Sequence[Sample]) -> dict[str, float | None]:
    """Defined as the metrics of the same names are."""
    calls = [call for sample in samples for call in sample.calls]
    timed = [call for call in calls if not call.batched and call.attempts == 1]
    firsts = [sample.calls[0] for sample in samples if sample.calls]
    openings = [call for call in firsts if not call.batched and call.attempts == 1]
    latencies = [call.latency_ms for call in timed]
    walls = [sample.wall_ms for sample in samples if sample.wall_ms is not None]
    measured = [s.score for s in samples if s.outcome == "measured" and s.score is not None]
    cost = mean_of_all([sample.cost for sample in samples], len(samples))
    return {
        "measured_score": mean_of_all(measured, len(measured)),
        **{
            f"mean_{name}": mean_of_all(list(map(attrgetter(name), calls)), len(firsts))
            for name in TOKEN_COUNTS
        },
        "latency_p50_ms": _quantile(latencies, 0.5),
        "latency_p95_ms": _quantile(latencies, 0.95, FEWEST_FOR_P95),
        "ttft_p50_ms": _quantile([call.ttft_ms for call in openings], 0.5),
        "decode_tokens_per_s": _quantile([call.decode_tokens_per_s for call in timed], 0.5),
        "mean_wall_ms": mean_of_all(walls, len(walls)),
        "cost_per_1000": None if cost is None else cost * 1000,
    }


def _quantile(values: Sequence[float | None], quantile: float, fewest: int = 1) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.quantile(known, quantile)) if len(known) >= fewest else None
