"""Time, tokens and money: beside accuracy, and as curves."""

import re
from collections.abc import Iterator, Sequence

from benchproof.audit.compare.differences import why_not_timings
from benchproof.render.report.charts import Chart, Point, Series, shared_chance
from benchproof.render.report.numbers import Axis, written
from benchproof.render.report.runs import Shown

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
# Metrics that a sweep gives at each of its levels, as in `output_tokens_per_s_at_16`.
_CURVES = {
    "output_tokens_per_s": ("Throughput", "output tokens a second"),
    "prefill_tokens_per_s": ("Reading the prompt", "tokens a second"),
    "decode_tokens_per_s": ("Writing the reply", "tokens a second"),
    "ttft_p50_ms": ("Time to the first token", "ms, median"),
}
_SPEEDS = re.compile(
    r"(?:output|prefill|decode)_tokens_per_s_at_\d+|(?:decision|chat)_latency_p\d+_ms"
)
_TIMING = re.compile(r"_ms(?:_|$)|_per_s(?:_|$)|^seconds_per")


def speeds(suite: str, run: Shown) -> list[str]:
    """The main metrics of a suite that exists to be timed."""
    return list(filter(_SPEEDS.fullmatch, run.metrics(suite)))


def columns(suite: str, runs: Sequence[Shown]) -> dict[str, str]:
    """Of the table of what the answers took, those that hold a figure."""
    if any(speeds(suite, run) for run in runs):
        # Its cases are of unlike sizes, and its findings give each its own line.
        return {}
    known = (name for name in _COLUMNS if any(run.value(suite, name) is not None for run in runs))
    return {name: _COLUMNS[name] for name in known}


def timing_remarks(suite: str, run: Shown, metric: str = "latency_p50_ms") -> list[str]:
    at_once = _at_once(suite, run, metric) if _TIMING.search(metric) else 1
    return [f"timed with {at_once} at once"] if at_once > 1 else []


def why_not_together(suite: str, runs: Sequence[Shown], metric: str) -> str | None:
    timed = [run for run in runs if run.value(suite, metric) is not None]
    if len(timed) < 2 or not _TIMING.search(metric):
        return None
    in_flight = [_at_once(suite, run, metric) for run in timed]
    why = why_not_timings([run.stored for run in timed], in_flight)
    return why and f"TIMES NOT COMPARABLE: {why}"


def other_items(suite: str, runs: Sequence[Shown]) -> str | None:
    results = [run.manifest["suites"][suite] for run in runs]
    if len({(each["data_sha256"], each["selection_sha256"]) for each in results}) > 1:
        return "NOT THE SAME ITEMS in each run"
    return None


def effort_charts(suite: str, runs: Sequence[Shown], score: str) -> list[Chart]:
    return [*_curves(suite, runs), *_against_score(suite, runs, score)]


def _at_once(suite: str, run: Shown, metric: str) -> int:
    """A timing that does not say is made of the same calls as the median latency."""
    own, usual = (run.metrics(suite).get(name, {}) for name in (metric, "latency_p50_ms"))
    return int(own.get("concurrency") or usual.get("concurrency") or 1)


def _against_score(suite: str, runs: Sequence[Shown], score: str) -> Iterator[Chart]:
    name = score.replace("_", " ")
    for title, metric, unit in [
        (f"{name.capitalize()} against time", "mean_wall_ms", "ms a case"),
        (f"{name.capitalize()} against tokens", "mean_output_tokens", "output tokens a case"),
    ]:
        series = []
        for run in runs:
            spent, right = run.value(suite, metric), run.metrics(suite).get(score, {})
            if spent and right.get("value") is not None:
                about = f"{written(right['value'], score)} at {written(spent)} {unit}"
                point = Point(spent, right["value"], about, right.get("low"), right.get("high"))
                said = run.warnings(suite) + timing_remarks(suite, run, metric)
                series.append(Series(run, [point], about, said))
        if len(drawn := [each.run for each in series]) > 1:
            x = Axis.covering(unit, [each.points[0].x for each in series])
            notes = filter(
                None, [other_items(suite, drawn), why_not_together(suite, drawn, metric)]
            )
            chance = shared_chance(suite, drawn) if score == "accuracy" else None
            yield Chart(title, x, Axis.of_shares(name), series, chance=chance, notes=list(notes))


def _curves(suite: str, runs: Sequence[Shown]) -> Iterator[Chart]:
    for stem, (title, unit) in _CURVES.items():
        series = [
            Series(run, curve, "", run.warnings(suite))
            for run in runs
            if (curve := sorted(_curve(suite, run, stem)))
        ]
        points = [(each.run, point) for each in series for point in each.points]
        if len(levels := tuple(sorted({point.x for _, point in points}))) < 2:
            continue
        is_load = all(_at_once(suite, run, f"{stem}_at_{p.x}") == p.x for run, p in points)
        x = Axis("requests at once" if is_load else "prompt tokens", levels, is_log=True)
        y = Axis.covering(unit, [end for _, point in points for end in (point.y, point.high)])
        notes = (why_not_together(suite, runs, f"{stem}_at_{level}") for level in levels)
        yield Chart(title, x, y, series, notes=list(dict.fromkeys(filter(None, notes))))


def _curve(suite: str, run: Shown, stem: str) -> Iterator[Point]:
    for name, metric in run.metrics(suite).items():
        found = re.fullmatch(rf"{stem}_at_([1-9]\d*)", name)
        if found and (value := metric["value"]) is not None:
            about = f"{written(value)} at {int(found[1]):,}"
            yield Point(int(found[1]), value, about, metric.get("low"), metric.get("high"))
