"""What the three reports share, and which timed calls their figures leave out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from benchproof.core.json_types import Json
from benchproof.records import Call, Figures, Metric, Metrics, Remark, Row
from benchproof.stats.quantiles import quantile
from benchproof.stats.timings import is_cached, is_noisy, is_timing, quiet, retries, samples
from benchproof.stats.usage import FEWEST_FOR_P95

_TIMINGS = ("latency_p", "ttft_p", "first_answer_p", "_per_s", "per_million", "memory_mib")
# A burst's figures hold the waits of its retries.
_OF_A_BURST = ("output_tokens_per_s", "total_tokens_per_s", "dollars_", "ttft_")
# A run's own metrics of these names count cases, as in any suite.
_OF_CASES = ("mean_", "cost", "noisy_samples", "unknown_contention")
VERBS = {"decision": "decide", "chat": "chat"}


def median(values: Iterable[float | None], unit: str = "ms") -> Metric:
    return quantile(values, 0.5, unit)


def p95(milliseconds: Iterable[float | None]) -> Metric:
    return quantile(milliseconds, 0.95, "ms", FEWEST_FOR_P95)


def with_facts(metrics: Metrics, **facts: Json) -> Metrics:
    return {name: metric.replace(facts=metric.facts | facts) for name, metric in metrics.items()}


def by_level(rows: Iterable[Row]) -> dict[int, list[Row]]:
    """Ascending. A case that failed before it began has no facts, and so no level."""
    levels = defaultdict(list)
    for row in rows:
        if row.facts:
            levels[_level(row)].append(row)
    return dict(sorted(levels.items()))


def usual_figures(calls: Sequence[Call], concurrency: int = 1) -> Metrics:
    """Those that every suite has, in place of ones that would count warm-up and spoilt calls."""
    figures = {
        "latency_p50_ms": median(call.latency_ms for call in calls),
        "latency_p95_ms": p95(call.latency_ms for call in calls),
        "ttft_p50_ms": median(call.ttft_ms for call in calls),
        "first_answer_p50_ms": median(call.first_answer_ms for call in calls),
        "decode_tokens_per_s": median((call.decode_tokens_per_s for call in calls), "tokens/s"),
    }
    return with_facts(figures, concurrency=concurrency)


def doubtful_calls(rows: Sequence[Row]) -> tuple[Metrics, list[Remark]]:
    """How many samples were left out or cannot be vouched for, and a remark for each such kind."""
    measured = [row for row in rows if row.outcome == "measured"]
    calls = samples(quiet(rows))
    outside = samples(row for row in quiet(rows) if not row.facts["in_process"])
    kinds = {
        "noisy_calls": (len(samples(filter(is_noisy, measured))), "left out: a busy machine"),
        "cached_calls": (sum(map(is_cached, calls)), "left out: the prompt cache answered"),
        "retried_calls": (sum(retries(call) > 0 for call in calls), "left out: retried"),
        "cache_unknown_calls": (
            sum(call.cached_tokens is None for call in outside),
            "have no cache count from the backend",
        ),
    }
    n, metrics, remarks = len(samples(measured)), {}, []
    for kind, (count, why) in kinds.items():
        metrics[kind] = Metric(value=count if n else None, unit="count", n=n)
        if count:
            remarks.append(Remark(f"{count} of {n} timed calls {why}", kind))
    return metrics, remarks


def short_replies(rows: Sequence[Row]) -> list[Remark]:
    """A server that cannot be told to run on may stop early."""
    short = sum(
        call.output_tokens < row.facts["reply_tokens"]
        for row in quiet(rows)
        for call in samples([row])
        if call.output_tokens is not None
    )
    return [Remark(f"{short} replies ended before their full length", "short replies")] * (
        short > 0
    )


def shown(metric: Metric, style: str = ",.1f") -> str:
    """With its interval, where that has both ends."""
    if metric.value is None:
        return "-"
    low, high = metric.low, metric.high
    interval = "" if low is None or high is None else f" ({low:{style}}-{high:{style}})"
    return f"{metric.value:{style}}{interval}"


def left_out(metric: str, figures: Figures, rows: Iterable[Row]) -> Counter[str | None] | None:
    measured = list(filter(is_timing, rows))
    # A user's case file may have one of these suites' names.
    if not measured or metric.startswith(_OF_CASES):
        return None
    if not any(word in metric for word in _TIMINGS) or metric.startswith(("cached_", "noisy_")):
        return Counter({None: len(measured)})
    name, _, level = metric.partition("_at_")
    wanted = int(level) if level else min(map(_level, measured))
    verb = VERBS.get(figures.metrics[metric].facts.get("of") or name.partition("_")[0])
    is_burst = bool(level) and "clients" in measured[0].facts and name.startswith(_OF_A_BURST)
    tally = Counter(
        "noisy" if is_noisy(row) else _spoilt(call, is_burst)
        for row in measured
        if _level(row) == wanted
        for call in samples([row])
        if verb in (None, call.verb)
    )
    if (unknown := tally[None] - (figures.metrics[metric].n or 0)) > 0:
        tally.update({None: -unknown, "without this figure": unknown})
    return tally


def _level(row: Row) -> int:
    """A figure's plain name stands for the fewest clients, or the shortest prompt."""
    return int(row.facts.get("clients") or row.facts.get("length") or 0)


def _spoilt(call: Call, is_burst: bool) -> str | None:
    return "cached" if is_cached(call) else "retried" if retries(call) and not is_burst else None
