"""Which timed calls a speed suite's figure leaves out."""

from collections import Counter
from collections.abc import Iterable

from benchproof.core.json_types import JsonObject
from benchproof.stats.timings import is_cached, is_noisy, retries, samples

_TIMINGS = ("latency_p", "ttft_p", "first_answer_p", "_per_s", "per_million", "memory_mib")
# A burst's figures hold the waits of its retries.
_OF_A_BURST = ("output_tokens_per_s", "total_tokens_per_s", "dollars_", "ttft_")
# A run's own metrics of these names count cases, as in any suite.
_OF_CASES = ("mean_", "cost", "noisy_samples", "unknown_contention")
_VERBS = {"decision": "decide", "chat": "chat"}


def left_out(
    metric: str, result: JsonObject, rows: Iterable[JsonObject]
) -> Counter[str | None] | None:
    measured = [row for row in rows if row["outcome"] == "measured" and row.get("timed")]
    # A user's case file may have one of these suites' names.
    if not measured or metric.startswith(_OF_CASES):
        return None
    if not any(word in metric for word in _TIMINGS) or metric.startswith(("cached_", "noisy_")):
        return Counter({None: len(measured)})
    name, _, level = metric.partition("_at_")
    wanted = int(level) if level else min(map(_level, measured))
    verb = _VERBS.get(result["metrics"][metric].get("of") or name.partition("_")[0])
    is_burst = bool(level) and "clients" in measured[0]["facts"] and name.startswith(_OF_A_BURST)
    tally = Counter(
        "noisy" if is_noisy(row) else _spoilt(call, is_burst)
        for row in measured
        if _level(row) == wanted
        for call in samples([row])
        if verb in (None, call["verb"])
    )
    if (unknown := tally[None] - result["metrics"][metric]["n"]) > 0:
        tally.update({None: -unknown, "without this figure": unknown})
    return tally


def _level(row: JsonObject) -> int:
    """A figure's plain name stands for the fewest clients, or the shortest prompt."""
    return int(row["facts"].get("clients") or row["facts"].get("length") or 0)


def _spoilt(call: JsonObject, is_burst: bool) -> str | None:
    return "cached" if is_cached(call) else "retried" if retries(call) and not is_burst else None
