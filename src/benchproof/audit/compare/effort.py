"""Tokens, time and cost, on the items that both candidates attempted."""

from collections.abc import Callable, Iterator, Sequence

from benchproof import registry
from benchproof.audit.compare.differences import why_not_measurements, why_not_timings
from benchproof.audit.compare.pairing import Pair
from benchproof.audit.compare.results import Effort
from benchproof.audit.compare.runs import is_speed_row
from benchproof.records import Metric, Metrics, Row
from benchproof.stats import usage
from benchproof.stats.quantiles import mean
from benchproof.stats.timings import is_noisy, sound

# For each item, its attempted samples before and after.
_Items = Sequence[Sequence[list[Row]]]
_ALL_NOISY = "every case was noisy on one side or the other: run again on a quiet machine"
_ALL_SPOILT = "every case was cached or retried on one side or the other: see `benchproof show`"


def effort(pair: Pair) -> Iterator[Effort]:
    """A figure that a difference makes meaningless has no values, and says why in `refused`."""
    every = pair.attempted
    before, after = _samples(every)
    has_noise = noisy_samples([*before, *after])
    quiet = _keeping(every, lambda row: not is_noisy(row)) if has_noise else every
    timed = [row for row in before if row.timed]
    if any(map(is_speed_row, timed)):
        yield from _speed_lines(pair, every, quiet)
        return
    in_flight = [usage.most_in_flight(rows) for rows in (before, after)]
    why_not_scores = (
        _why_not_pooled(pair) or pair.why_not_scores or why_not_measurements(pair.runs, in_flight)
    )
    # A measured score may be a timing, and that of a timed case is.
    yield from _lines(pair, _scores, quiet if timed else every, why_not_scores)
    yield from _lines(pair, _calls, every)
    are_counted = usage.is_counted([call for row in (*before, *after) for call in row.calls])
    counted = every if are_counted else _keeping(every, lambda row: usage.is_counted(row.calls))
    yield from _lines(pair, usage.tokens, counted)
    yield from _lines(pair, _noisy, every)
    # By the hour, a cost is a timing too.
    is_hourly = any(run.manifest.settings.get("hourly_price") for run in pair.runs)
    yield from _lines(pair, _cost, quiet if is_hourly else every)
    refused = why_not_timings(pair.runs, in_flight) if quiet else _ALL_NOISY
    yield from _lines(pair, _timings, quiet or every, refused, max(in_flight))


def _speed_lines(pair: Pair, every: _Items, quiet: _Items) -> Iterator[Effort]:
    """The suite's own figures. One over all its lengths, crowds or kinds of call describes none."""

    def figures(rows: Sequence[Row]) -> Metrics:
        given = registry.reporters()[pair.suite](list(filter(is_speed_row, rows))).metrics
        metrics = {n: m if isinstance(m, Metric) else Metric.of(**m) for n, m in given.items()}
        at_levels = {name: metric for name, metric in metrics.items() if "_at_" in name}
        # The others repeat one of these, or count the calls that were left out.
        return at_levels or {
            name: each
            for name, each in metrics.items()
            if "of" not in each.facts and each.unit != "count"
        }

    # Where a cache answered all of one candidate's calls, the other's would be of other prompts.
    timed = [item for item in quiet if all(sound(filter(is_speed_row, rows)) for rows in item)]
    # Each case sets its own concurrency, whatever the run's was.
    refused = why_not_timings(pair.runs, [1, 1])
    if not timed:
        timed, refused = list(every), refused or (_ALL_SPOILT if quiet else _ALL_NOISY)
    yield from _lines(pair, _noisy, every)
    lines = list(_lines(pair, figures, timed, refused))
    yield from lines or _lines(pair, _timings, timed, refused or _ALL_SPOILT)


def _lines(
    pair: Pair,
    figures: Callable[[Sequence[Row]], Metrics],
    items: _Items,
    refused: str | None = None,
    concurrency: int | None = None,
) -> Iterator[Effort]:
    before, after = ({n: m.value for n, m in figures(rows).items()} for rows in _samples(items))
    for name in before | after:
        was, now = before.get(name), after.get(name)
        # One call a case is the rule, and needs no line.
        if (was is None and now is None) or (name == "mean_calls" and was == now == 1):
            continue
        if refused:
            was = now = concurrency = None
        difference = None if was is None or now is None else now - was
        yield Effort(*pair.names, name, len(items), was, now, difference, concurrency, refused)


def _keeping(items: _Items, is_kept: Callable[[Row], bool]) -> _Items:
    """These samples, without the items that this leaves to one candidate only."""
    kept = ([list(filter(is_kept, rows)) for rows in item] for item in items)
    return [item for item in kept if all(item)]


def _samples(items: _Items) -> list[list[Row]]:
    return [[row for item in items for row in item[place]] for place in (0, 1)]


def _why_not_pooled(pair: Pair) -> str | None:
    """A suite's report nulls its mean where the cases measure different things."""
    means = [run.manifest.suites[pair.suite].metrics.get("measured_score") for run in pair.runs]
    if any(each and each.value is None for each in means):
        return "this suite's scores are not averaged together: see `benchproof show`"
    return None


def _scores(rows: Sequence[Row]) -> Metrics:
    return {"measured_score": mean(r.score for r in rows if r.outcome == "measured")}


def _calls(rows: Sequence[Row]) -> Metrics:
    return {"mean_calls": mean(map(len, [row.calls for row in rows]), "count")}


def _noisy(rows: Sequence[Row]) -> Metrics:
    return {"noisy_samples": Metric(value=noisy_samples(rows), unit="count")}


def noisy_samples(rows: Sequence[Row]) -> int | None:
    watched = [row for row in rows if row.contention]
    return sum(map(is_noisy, watched)) if watched else None


def _cost(rows: Sequence[Row]) -> Metrics:
    each = usage.cost(rows)["cost_per_item"]
    return {"cost_per_1000": each.replace(value=each.value and each.value * 1000)}


def _timings(rows: Sequence[Row]) -> Metrics:
    """Noisy samples come here only to name the figures that are refused."""
    return usage.timings(rows, noisy=all(map(is_noisy, rows)))
