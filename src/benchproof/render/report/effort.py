"""Time, tokens and money: beside accuracy, and as curves."""

import re
from collections.abc import Iterator, Sequence

from benchproof.audit.compare.differences import why_not_timings
from benchproof.records import Remark
from benchproof.render.bar_table import items_differ
from benchproof.render.report.charts import Axis, Chart, Point, Series, shared_chance
from benchproof.render.report.runs import Shown
from benchproof.render.report.terms import spoken
from benchproof.render.table import written

_COLUMNS = {
    "latency_p50_ms": "call p50, ms",
    "latency_p95_ms": "call p95, ms",
    "ttft_p50_ms": "first token, ms",
    "decode_tokens_per_s": "decode, tokens/s",
    "mean_calls": "calls a case",
    "mean_prompt_tokens": "prompt tokens",
    "mean_output_tokens": "output tokens",
    "mean_reasoning_tokens": "thinking tokens",
    "cost": "cost, $",
}


def columns(suite: str, runs: Sequence[Shown]) -> dict[str, str]:
    """Of the table of what the answers took, those that hold a figure."""
    if not all(run.display(suite).has_means for run in runs):
        return {}
    return {n: title for n, title in _COLUMNS.items() if any(run.has(suite, n) for run in runs)}


def timing_remarks(suite: str, run: Shown, metric: str = "latency_p50_ms") -> list[Remark]:
    at_once = _at_once(suite, run, metric) if _is_timing(suite, run, metric) else 1
    return [Remark(f"timed with {at_once} at once")] if at_once > 1 else []


def why_not_together(suite: str, runs: Sequence[Shown], metric: str) -> list[str]:
    timed = [run for run in runs if run.has(suite, metric) and _is_timing(suite, run, metric)]
    in_flight = [_at_once(suite, run, metric) for run in timed]
    why = len(timed) > 1 and why_not_timings([run.stored for run in timed], in_flight)
    return [f"TIMES NOT COMPARABLE: {why}"] if why else []


def other_items(suite: str, runs: Sequence[Shown]) -> list[str]:
    differ = items_differ(run.manifest.suites[suite] for run in runs)
    return ["NOT THE SAME CASES in each run"] if differ else []


def effort_charts(suite: str, runs: Sequence[Shown], score: str) -> list[Chart]:
    return [*_curves(suite, runs), *_against_score(suite, runs, score)]


def _is_timing(suite: str, run: Shown, metric: str) -> bool:
    unit = run.metric(suite, metric).unit
    return unit in ("ms", "s") or unit.endswith("/s")


def _at_once(suite: str, run: Shown, metric: str) -> int:
    """A timing that does not say is made of the same calls as the median latency."""
    own, usual = (run.metric(suite, name).facts for name in (metric, "latency_p50_ms"))
    return int(own.get("concurrency") or usual.get("concurrency") or 1)


def _against_score(suite: str, runs: Sequence[Shown], score: str) -> Iterator[Chart]:
    name = spoken(score)
    opening = name[0].upper() + name[1:]
    for title, metric, unit in [
        (f"{opening} against time", "mean_wall_ms", "ms a case"),
        (f"{opening} against tokens", "mean_output_tokens", "output tokens a case"),
    ]:
        series = []
        for run in runs:
            spent, right = run.metric(suite, metric).value, run.metric(suite, score)
            if spent and right.value is not None:
                about = f"{written(right.value, right.unit)} at {written(spent)} {unit}"
                point = Point(spent, right.value, about, right.low, right.high)
                said = run.warnings(suite) + timing_remarks(suite, run, metric)
                series.append(Series(run, [point], about, said))
        if len(drawn := [each.run for each in series]) > 1:
            x = Axis.covering(unit, [each.points[0].x for each in series])
            notes = other_items(suite, drawn) + why_not_together(suite, drawn, metric)
            chance = shared_chance(suite, drawn) if score == "accuracy" else None
            yield Chart(title, x, Axis.of_shares(name), series, chance=chance, notes=notes)


def _curves(suite: str, runs: Sequence[Shown]) -> Iterator[Chart]:
    declared = dict.fromkeys(curve for run in runs for curve in run.display(suite).curves)
    for stem, title, over, unit in declared:
        series = [
            Series(run, curve, "", run.warnings(suite))
            for run in runs
            if (curve := sorted(_curve(suite, run, stem)))
        ]
        points = [point for each in series for point in each.points]
        if len(levels := tuple(sorted({point.x for point in points}))) < 2:
            continue
        x = Axis(over, levels, is_log=True)
        y = Axis.covering(unit, [end for point in points for end in (point.y, point.high)])
        notes = (why for n in levels for why in why_not_together(suite, runs, f"{stem}_at_{n}"))
        yield Chart(title, x, y, series, notes=list(dict.fromkeys(notes)))


def _curve(suite: str, run: Shown, stem: str) -> Iterator[Point]:
    for name, metric in run.manifest.suites[suite].metrics.items():
        found = re.fullmatch(rf"{stem}_at_([1-9]\d*)", name)
        if found and metric.value is not None:
            about = f"{written(metric.value, metric.unit)} at {int(found[1]):,}"
            yield Point(int(found[1]), metric.value, about, metric.low, metric.high)
