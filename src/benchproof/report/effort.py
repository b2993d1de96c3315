"""Time, tokens and money: beside accuracy, and as curves."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchproof.comparison.differences import why_not_timings
from benchproof.report.answers import Answers
from benchproof.report.charts import Chart, Point, Series, shared_chance
from benchproof.report.numbers import Axis, written
from benchproof.report.runs import Shown

_COLUMNS = {
    "latency_p50_ms": "call p50, ms",
    "latency_p95_ms": "call p95, ms",
    "ttft_p50_ms": "first token, ms",
    "decode_tokens_per_s": "decode, tokens/s",
    "mean_prompt_tokens": "prompt tokens",
    "mean_output_tokens": "output tokens",
    "mean_reasoning_tokens": "thinking tokens",
    "cost": "cost, $",
}
_TIMING = re.compile(r"_ms(?:_|$)|_per_s(?:_|$)|^seconds_per|^measured_score$")
# A figure at one level of a sweep, such as `output_tokens_per_s_at_16`.
_SWEPT = re.compile(r"(?!accuracy_at|coverage_at)(.+)_at_([1-9]\d*)")


def columns(suite: str, runs: Sequence[Shown]) -> dict[str, str]:
    """Of the table of what the answers took, those that hold a figure."""
    known = (name for name in _COLUMNS if any(r.value(suite, name) is not None for r in runs))
    return {name: _COLUMNS[name] for name in known}


def timing_warnings(suite: str, run: Shown, answers: Answers) -> list[str]:
    return [*run.warnings(suite), *timing_doubts(suite, run, answers, "latency_p50_ms")]


def timing_doubts(suite: str, run: Shown, answers: Answers, metric: str) -> list[str]:
    if not _TIMING.search(metric):
        return []
    at_once = _at_once(suite, run)
    return [
        *([f"NOISY: {answers.noisy:,} timed on a busy machine"] if answers.noisy else []),
        *([f"timed with up to {at_once} at once"] if at_once > 1 else []),
    ]


def effort_charts(suite: str, answers: Mapping[Shown, Answers]) -> list[Chart]:
    return [*_curves(suite, answers), *_against_accuracy(suite, answers)]


def _at_once(suite: str, run: Shown) -> int:
    return int(run.metrics(suite).get("latency_p50_ms", {}).get("concurrency") or 1)


def why_not_together(suite: str, runs: Sequence[Shown]) -> str | None:
    runs = [run for run in runs if run.value(suite, "latency_p50_ms") is not None]
    overlapped = any(_at_once(suite, run) > 1 for run in runs)
    why = why_not_timings([run.stored for run in runs], overlapped)
    return f"TIMES NOT COMPARABLE: {why}" if why and len(runs) > 1 else None


def other_items(suite: str, runs: Sequence[Shown]) -> str | None:
    results = [run.manifest["suites"][suite] for run in runs]
    if len({(each["data_sha256"], each["selection_sha256"]) for each in results}) > 1:
        return "NOT THE SAME ITEMS in each run"
    return None


def _against_accuracy(suite: str, answers: Mapping[Shown, Answers]) -> Iterator[Chart]:
    for title, metric, unit in [
        ("Accuracy against time", "mean_wall_ms", "ms a case"),
        ("Accuracy against tokens", "mean_output_tokens", "output tokens a case"),
    ]:
        is_time, series = metric == "mean_wall_ms", []
        for run, each in answers.items():
            spent, right = run.value(suite, metric), run.metrics(suite).get("accuracy", {})
            if spent and right.get("value") is not None:
                about = f"{right['value']:.1%} at {written(spent)} {unit}"
                point = Point(spent, right["value"], about, right.get("low"), right.get("high"))
                said = timing_warnings(suite, run, each) if is_time else run.warnings(suite)
                series.append(Series(run, [point], about, said))
        if len(runs := [each.run for each in series]) > 1:
            x = Axis.covering(unit, [each.points[0].x for each in series])
            note = other_items(suite, runs) or (why_not_together(suite, runs) if is_time else None)
            chance = shared_chance(suite, runs)
            yield Chart(title, x, Axis.of_shares("accuracy"), series, chance=chance, note=note)


def _curves(suite: str, answers: Mapping[Shown, Answers]) -> Iterator[Chart]:
    swept: dict[str, dict[Shown, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for run in answers:
        for name, metric in run.metrics(suite).items():
            if (found := _SWEPT.fullmatch(name)) and metric["value"] is not None:
                about = f"{written(metric['value'], name)} at {int(found[2]):,}"
                ends = metric.get("low"), metric.get("high")
                swept[found[1]][run].append(Point(int(found[2]), metric["value"], about, *ends))
    for name, curves in swept.items():
        points = [point for curve in curves.values() for point in curve]
        x = Axis("level", tuple(sorted({point.x for point in points})), is_log=True)
        y = Axis.covering("", [end for point in points for end in (point.y, point.high)])
        series = [
            Series(run, sorted(curve), "", timing_warnings(suite, run, answers[run]))
            for run, curve in curves.items()
        ]
        note = why_not_together(suite, list(curves))
        yield Chart(name.replace("_", " "), x, y, series, note=note)
