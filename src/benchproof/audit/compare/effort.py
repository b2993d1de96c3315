"""Tokens, time and cost, on the items that both sides attempted."""

import math
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from benchproof.audit.compare.differences import why_not_measurements, why_not_timings
from benchproof.audit.compare.pairing import Pair
from benchproof.audit.compare.runs import Sample
from benchproof.core.json_types import JsonObject
from benchproof.stats.figures import built_in_reporters
from benchproof.stats.quantiles import quantile_value
from benchproof.stats.rows import ATTEMPTED
from benchproof.stats.timings import sound
from benchproof.stats.usage import FEWEST_FOR_P95, TOKEN_COUNTS

_Items = Sequence[Sequence[Sample]]
_Figures = dict[str, float | None]
_ALL_NOISY = "every item was noisy on one side or the other: run again on a quiet machine"
_ALL_SPOILT = "every item was cached or retried on one side or the other: see `benchproof show`"


def effort(pair: Pair) -> Iterator[JsonObject]:
    """A figure that a difference makes meaningless has no values, and says why in `refused`."""
    every, quiet = pair.attempted, _undisturbed(*pair.attempted)
    if any(sample.speed_row for sample in attempted_samples(every[0])):
        yield from _speed_lines(pair, every, quiet)
        return
    in_flight = [_most_in_flight(items) for items in every]
    # A measured score may be a timing, and that of a timed case is.
    is_timed = any(sample.timed for sample in attempted_samples(every[0]))
    why_not_scores = (
        _why_not_pooled(pair) or pair.why_not_scores or why_not_measurements(pair.runs, in_flight)
    )
    yield from _lines(pair, _scores, quiet if is_timed else every, why_not_scores)
    yield from _lines(pair, _amounts, every, None)
    # By the hour, a cost is a timing too.
    is_hourly = any(run.manifest["settings"].get("hourly_price") for run in pair.runs)
    yield from _lines(pair, _cost, quiet if is_hourly else every, None)
    label = {"concurrency": max(in_flight)}
    for line in _lines(pair, _timings, quiet, why_not_timings(pair.runs, in_flight)):
        yield line if line["refused"] else line | label
    if every[0] and not quiet[0]:
        yield from _lines(pair, _timings, every, _ALL_NOISY)


def _speed_lines(
    pair: Pair, every: tuple[_Items, _Items], quiet: tuple[_Items, _Items]
) -> Iterator[JsonObject]:
    """The suite's own figures. One over all its lengths, crowds or kinds of call describes none."""
    report = built_in_reporters()[pair.suite]
    assert report is not None

    def figures(samples: Sequence[Sample]) -> _Figures:
        metrics = report([s.speed_row for s in samples if s.speed_row]).metrics
        has_levels = any("_at_" in name for name in metrics)
        return {
            name: metric["value"]
            for name, metric in metrics.items()
            # The others repeat one of these, or count the calls that were left out.
            if ("_at_" in name if has_levels else "of" not in metric and name[-6:] != "_calls")
        }

    # Where a cache answered all of one side's calls, the other's would be of other prompts.
    both = [each for each in zip(*quiet, strict=True) if all(map(_has_sound_call, each))]
    timed: tuple[_Items, _Items] = [ours for ours, _ in both], [theirs for _, theirs in both]
    # Each case sets its own concurrency, whatever the run's was.
    refused = why_not_timings(pair.runs, [1, 1])
    if not both:
        timed, refused = every, refused or (_ALL_SPOILT if quiet[0] else _ALL_NOISY)
    yield from _lines(pair, _noisy, every, None)
    lines = list(_lines(pair, figures, timed, refused))
    yield from lines or _lines(pair, _timings, timed, refused or _ALL_SPOILT)


def _has_sound_call(samples: Sequence[Sample]) -> bool:
    return bool(sound(sample.speed_row for sample in samples if sample.speed_row))


def _lines(
    pair: Pair,
    figures: Callable[[Sequence[Sample]], _Figures],
    sides: tuple[_Items, _Items],
    refused: str | None,
) -> Iterator[JsonObject]:
    before, after = (figures(attempted_samples(items)) for items in sides)
    for name in before | after:
        was, now = before.get(name), after.get(name)
        # One call a case is the rule, and needs no line.
        if (was is None and now is None) or (name == "mean_calls" and was == now == 1):
            continue
        if refused:
            was = now = None
        yield pair.names | {
            "figure": name,
            "items": len(sides[0]),
            "before": was,
            "after": now,
            "difference": None if was is None or now is None else now - was,
            "refused": refused,
        }


def _undisturbed(before: _Items, after: _Items) -> tuple[_Items, _Items]:
    """Without noisy samples, and without the items that this leaves on one side only."""
    kept = (
        [[s for s in samples if s.outcome in ATTEMPTED and not s.is_noisy] for samples in both]
        for both in zip(before, after, strict=True)
    )
    shared = [both for both in kept if all(both)]
    return [ours for ours, _ in shared], [theirs for _, theirs in shared]


def _most_in_flight(items: _Items) -> int:
    return max([1, *(c.concurrency for sample in attempted_samples(items) for c in sample.calls)])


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


def _scores(samples: Sequence[Sample]) -> _Figures:
    measured = [s.score for s in samples if s.outcome == "measured" and s.score is not None]
    return {"measured_score": mean_of_all(measured, len(measured))}


def _amounts(samples: Sequence[Sample]) -> _Figures:
    """These and the timings are defined as the metrics of the same names are."""
    calls = [call for sample in samples for call in sample.calls]
    asking = sum(bool(sample.calls) for sample in samples)
    return {
        "mean_calls": len(calls) / len(samples) if calls else None,
        **{
            f"mean_{name}": mean_of_all(list(map(attrgetter(name), calls)), asking)
            for name in TOKEN_COUNTS
        },
        **_noisy(samples),
    }


def _noisy(samples: Sequence[Sample]) -> _Figures:
    guarded = [sample for sample in samples if sample.contention]
    return {"noisy_samples": sum(sample.is_noisy for sample in guarded) if guarded else None}


def _cost(samples: Sequence[Sample]) -> _Figures:
    cost = mean_of_all([sample.cost for sample in samples], len(samples))
    return {"cost_per_1000": None if cost is None else cost * 1000}


def _timings(samples: Sequence[Sample]) -> _Figures:
    timed = [c for sample in samples for c in sample.calls if not c.batched and c.attempts == 1]
    openings = [c for s in samples for c in s.calls[:1] if not c.batched and c.attempts == 1]
    latencies = [call.latency_ms for call in timed]
    walls = [sample.wall_ms for sample in samples if sample.wall_ms is not None]
    return {
        "latency_p50_ms": quantile_value(latencies, 0.5),
        "latency_p95_ms": quantile_value(latencies, 0.95, FEWEST_FOR_P95),
        "ttft_p50_ms": quantile_value([call.ttft_ms for call in openings], 0.5),
        "decode_tokens_per_s": quantile_value([call.decode_tokens_per_s for call in timed], 0.5),
        "mean_wall_ms": mean_of_all(walls, len(walls)),
    }
