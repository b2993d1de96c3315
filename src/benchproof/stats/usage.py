"""What the answers took in time, tokens and money, and what the contention guard found.

Every call of these rows counts, so they must have none that failed or was a rotation.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec import UNSET

from benchproof.records import Call, Metric, Metrics, Row
from benchproof.stats.quantiles import mean, quantile_value
from benchproof.stats.rows import ATTEMPTED, attempted
from benchproof.stats.timings import is_noisy, is_timed

# With fewer calls, a 95th percentile is the slowest call under another name.
FEWEST_FOR_P95 = 10
TOKEN_COUNTS = ("prompt_tokens", "output_tokens", "reasoning_tokens")


def timings(rows: Sequence[Row], *, noisy: bool = False) -> Metrics:
    """Without the samples that the guard called noisy, or of those alone."""
    rows = [row for row in attempted(rows) if is_noisy(row) == noisy]
    timed = [(row, call) for row in rows for call in row.calls if is_timed(row, call)]
    calls = [call for _, call in timed]
    # A later turn finds its prompt in the server's cache, so it would time something else.
    openings = [call for row, call in timed if call is row.calls[0]]
    whole = [row for row in rows if row.wall_ms is not None]
    most = most_in_flight(whole)
    overlap = {"concurrency": most} if most > 1 else {}
    return {
        "latency_p50_ms": _percentile(calls, "latency_ms", "ms"),
        "latency_p95_ms": _percentile(calls, "latency_ms", "ms", 0.95, FEWEST_FOR_P95),
        "ttft_p50_ms": _percentile(openings, "ttft_ms", "ms"),
        "first_answer_p50_ms": _percentile(openings, "first_answer_ms", "ms"),
        "decode_tokens_per_s": _percentile(calls, "decode_tokens_per_s", "tokens/s"),
        "mean_wall_ms": mean((row.wall_ms for row in whole), "ms", **overlap),
    }


def most_in_flight(rows: Sequence[Row]) -> int:
    return max({call.concurrency or 1 for row in rows for call in row.calls}, default=1)


def contention(rows: Sequence[Row]) -> Metrics:
    found = [row.contention for row in attempted(rows) if row.contention]
    busy, unknown = (
        [[each.source for each in watched.readings if each.state == state] for watched in found]
        for state in ("busy", "unknown")
    )
    noisy = timings(rows, noisy=True) if found else {}
    return {
        "noisy_samples": _counted([each.noisy for each in found], busy),
        "unknown_contention": _counted(list(map(bool, unknown)), unknown),
        "mean_guard_wait_s": mean((each.waited_s for each in found), "s"),
        **{f"noisy_{name}": metric for name, metric in noisy.items()},
    }


def tokens(rows: Sequence[Row]) -> Metrics:
    cases = [row.calls for row in attempted(rows) if is_counted(row.calls)]
    calls, metrics = [call for each in cases for call in each], {}
    for field in TOKEN_COUNTS:
        counts = list(map(attrgetter(field), calls))
        n, total = len(cases) if counts.count(None) < len(counts) else 0, total_of(counts)
        metrics[f"mean_{field}"] = Metric(value=total and total / n, unit="tokens", n=n)
    return metrics


def is_counted(calls: Sequence[Call]) -> bool:
    """A server gives no counts for a reply that it rejects, or breaks off for looping."""
    for call in calls:
        if call.output_tokens is None and call.finish_reason in ("malformed", "length"):
            return False
    return bool(calls)


def cost(rows: Sequence[Row]) -> Metrics:
    """A case that ended in an error still paid for the calls that it got through."""
    paid = [r.cost for r in rows if r.calls or r.outcome in ATTEMPTED or r.cost is not UNSET]
    n = len(paid) if paid.count(UNSET) < len(paid) else 0
    total = total_of([None if part is UNSET else part for part in paid])
    return {
        "cost": Metric(value=total, unit="dollars", n=n),
        "cost_per_item": Metric(value=total and total / n, unit="dollars", n=n),
    }


def layer_steps(rows: Sequence[Row]) -> Metrics:
    """What layers did: the calls that a case took, and how often each step was taken."""
    answered, taken = attempted(rows), defaultdict(list)
    for row in answered:
        for step, times in row.steps.items():
            taken[step].append(times)
    return {"mean_calls": mean((len(row.calls) for row in answered if taken), "count")} | {
        f"steps_{step}": Metric.of(
            value=sum(times), unit="count", n=len(answered), cases=sum(map(bool, times))
        )
        for step, times in sorted(taken.items())
    }


def option_mass(rows: Sequence[Row]) -> Metric:
    masses = [m for row in attempted(rows) for c in row.calls if (m := c.option_mass) is not None]
    return mean(masses, "0-1", below_half=sum(m < 0.5 for m in masses))


def total_of(parts: Sequence[float | None]) -> float | None:
    """None unless every part is known, as the sum of some would pass for the whole."""
    known = [part for part in parts if part is not None]
    return math.fsum(known) if known and len(known) == len(parts) else None


def _counted(hits: Sequence[bool], sources: Iterable[Iterable[str]]) -> Metric:
    tally = dict(sorted(Counter(source for each in sources for source in each).items()))
    return Metric.of(value=sum(hits), unit="count", n=len(hits), sources=tally)


def _percentile(
    calls: Sequence[Call], field: str, unit: str, share: float = 0.5, fewest: int = 1
) -> Metric:
    values = list(map(attrgetter(field), calls))
    used = [call for call, value in zip(calls, values, strict=True) if value is not None]
    value = quantile_value(values, share, fewest)
    concurrency = max({call.concurrency for call in used if call.concurrency}, default=None)
    return Metric.of(value=value, unit=unit, n=len(used), concurrency=concurrency)
