"""What the three reports share."""

from collections.abc import Iterable, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.stats.metric import Metric, Metrics
from benchproof.stats.quantiles import quantile
from benchproof.stats.timings import is_cached, is_noisy, quiet, retries, samples
from benchproof.stats.usage import FEWEST_FOR_P95

Rows = Sequence[JsonObject]


def median(values: Iterable[float | None]) -> Metric:
    return quantile(values, 0.5)


def p95(values: Iterable[float | None]) -> Metric:
    return quantile(values, 0.95, FEWEST_FOR_P95)


def field(calls: Rows, name: str) -> list[float | None]:
    return [call.get(name) for call in calls]


def usual_figures(calls: Rows, concurrency: int = 1) -> Metrics:
    """Those that every suite has, in place of ones that would count warm-up and spoilt calls."""
    figures = {
        "latency_p50_ms": median(field(calls, "latency_ms")),
        "latency_p95_ms": p95(field(calls, "latency_ms")),
        "ttft_p50_ms": median(field(calls, "ttft_ms")),
        "first_answer_p50_ms": median(field(calls, "first_answer_ms")),
        "decode_tokens_per_s": median(field(calls, "decode_tokens_per_s")),
    }
    return {name: metric | {"concurrency": concurrency} for name, metric in figures.items()}


def doubts(rows: Rows, unsaid: str = "") -> tuple[Metrics, list[str]]:
    """How many samples were left out or cannot be vouched for, and a line for each such kind."""
    measured = [row for row in rows if row["outcome"] == "measured"]
    calls = samples(quiet(rows))
    outside = samples(row for row in quiet(rows) if not row["facts"]["in_process"])
    kinds = {
        "noisy_calls": (len(samples(filter(is_noisy, measured))), "left out: a busy machine"),
        "cached_calls": (sum(map(is_cached, calls)), "left out: the prompt cache answered"),
        "retried_calls": (sum(retries(call) > 0 for call in calls), "left out: retried"),
        "cache_unknown_calls": (
            sum("cached_tokens" not in call for call in outside),
            "have no cache count from the backend",
        ),
    }
    n = len(samples(measured))
    metrics = {name: {"value": count if n else None, "n": n} for name, (count, _) in kinds.items()}
    said = [kind for name, kind in kinds.items() if name != unsaid]
    return metrics, [f"{count} of {n} timed calls {why}" for count, why in said if count]


def short_replies(rows: Rows) -> list[str]:
    """A server that cannot be told to run on may stop early."""
    short = sum(
        call["output_tokens"] < row["facts"]["reply_tokens"]
        for row in quiet(rows)
        for call in samples([row])
        if "output_tokens" in call
    )
    return [f"{short} replies ended before their full length"] if short else []


def shown(metric: Metric, style: str = ",.1f") -> str:
    """With its interval, where that has both ends."""
    if metric["value"] is None:
        return "-"
    low, high = metric.get("low"), metric.get("high")
    interval = "" if low is None or high is None else f" ({low:{style}}-{high:{style}})"
    return f"{metric['value']:{style}}{interval}"
