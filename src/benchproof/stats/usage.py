"""What the answers took: time, tokens and money."""

import math
from collections import defaultdict
from collections.abc import Sequence

from benchproof.stats.metric import Metric, Metrics, applicable, mean
from benchproof.stats.quantiles import quantile_value
from benchproof.stats.rows import ATTEMPTED, Call, Row, attempted, undisturbed

# With fewer calls, a 95th percentile is the slowest call under another name.
FEWEST_FOR_P95 = 10
TOKEN_COUNTS = ("prompt_tokens", "output_tokens", "reasoning_tokens")


def latency(rows: Sequence[Row]) -> Metrics:
    calls = _timed_calls(rows)
    return {
        "latency_p50_ms": _percentile(calls, "latency_ms", 0.5),
        "latency_p95_ms": _percentile(calls, "latency_ms", 0.95, FEWEST_FOR_P95),
    }


def streaming(rows: Sequence[Row]) -> Metrics:
    calls = _timed_calls(rows)
    # A later turn finds its prompt in the server's cache, so it would time something else.
    openings = [call for row in undisturbed(rows) for call in row.calls[:1] if call.timed]
    return applicable(
        {
            "ttft_p50_ms": _percentile(openings, "ttft_ms", 0.5),
            "first_answer_p50_ms": _percentile(openings, "first_answer_ms", 0.5),
            "decode_tokens_per_s": _percentile(calls, "decode_tokens_per_s", 0.5),
        }
    )


def wall(rows: Sequence[Row]) -> Metrics:
    timed = [row for row in undisturbed(rows) if row.wall_ms is not None]
    most = max((call.concurrency or 1 for row in timed for call in row.calls), default=1)
    label = {"concurrency": most} if most > 1 else {}
    return applicable({"mean_wall_ms": mean(row.wall_ms for row in timed) | label})


def per_case(rows: Sequence[Row]) -> Metrics:
    cases = [row.calls for row in attempted(rows) if row.calls]
    metrics = wall(rows)
    for field in TOKEN_COUNTS:
        counts = [getattr(call, field) for calls in cases for call in calls]
        metrics |= _mean_total(f"mean_{field}", counts, len(cases))
    return metrics


def cost(rows: Sequence[Row]) -> Metrics:
    """A case that ended in an error still paid for the calls that it got through."""
    if not any(row.is_priced for row in rows):
        return {}
    paid = [r.cost for r in rows if r.calls or r.outcome in ATTEMPTED or r.is_priced]
    total = None if None in paid else math.fsum(part or 0 for part in paid)
    return {
        "cost": {"value": total, "n": len(paid)},
        "cost_per_item": {"value": total and total / len(paid), "n": len(paid)},
    }


def layer_steps(rows: Sequence[Row]) -> Metrics:
    """What layers did: the calls that a case took, and how often each step was taken."""
    answered, taken = attempted(rows), defaultdict(list)
    for row in answered:
        for step, times in row.steps:
            taken[step].append(times)
    if not taken:
        return {}
    return {"mean_calls": mean(len(row.calls) for row in answered)} | {
        f"steps_{step}": {"value": sum(times), "cases": sum(map(bool, times)), "n": len(answered)}
        for step, times in sorted(taken.items())
    }


def option_mass(rows: Sequence[Row]) -> Metrics:
    masses = [m for row in attempted(rows) for c in row.calls if (m := c.option_mass) is not None]
    return applicable({"option_mass": mean(masses) | {"below_half": sum(m < 0.5 for m in masses)}})


def _mean_total(name: str, parts: Sequence[float | None], n: int) -> Metrics:
    """Absent if no part is known. None if only some are, as their sum would pass for the whole."""
    known = [part for part in parts if part is not None]
    if not known:
        return {}
    return {name: {"value": math.fsum(known) / n if len(known) == len(parts) else None, "n": n}}


def _timed_calls(rows: Sequence[Row]) -> list[Call]:
    return [call for row in undisturbed(rows) for call in row.calls if call.timed]


def _percentile(calls: Sequence[Call], field: str, quantile: float, fewest: int = 1) -> Metric:
    used = [call for call in calls if getattr(call, field) is not None]
    value = quantile_value((getattr(call, field) for call in used), quantile, fewest)
    concurrency = max((call.concurrency for call in used if call.concurrency), default=None)
    return {"value": value, "n": len(used), "concurrency": concurrency}
