"""What the contention guard found, and the timings of the samples that it called noisy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from benchproof.stats import usage
from benchproof.stats.metric import Metrics, applicable, mean
from benchproof.stats.rows import Row, attempted


def contention(rows: Sequence[Row]) -> Metrics:
    found = [row.contention for row in attempted(rows) if row.contention]
    if not found:
        return {}
    noisy = [replace(row, contention=None) for row in rows if row.is_noisy]
    timings = usage.latency(noisy) | usage.streaming(noisy) | usage.wall(noisy)
    return {
        "noisy_samples": {
            "value": sum(each.noisy for each in found),
            "n": len(found),
            "sources": _tally(each.busy for each in found),
        },
        "unknown_contention": {
            "value": sum(bool(each.unknown) for each in found),
            "n": len(found),
            "sources": _tally(each.unknown for each in found),
        },
        "mean_guard_wait_s": mean(each.waited_s for each in found),
        **{f"noisy_{name}": metric for name, metric in applicable(timings).items()},
    }


def _tally(sources: Iterable[Sequence[str]]) -> dict[str, int]:
    return dict(sorted(Counter(source for each in sources for source in each).items()))
