"""The verdict: each suite's main figures against bars, chance and published results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchproof.core.json_types import JsonObject
from benchproof.gates.gate import some
from benchproof.render.report.bars import TONES, Reading, bar_ends, bar_reading, tone
from benchproof.render.report.effort import speeds
from benchproof.render.report.numbers import Axis, is_share, written
from benchproof.render.report.runs import Shown

_SUITES_NAMED = 3
# For a suite that has no right answers and names no metric of its own.
_LAST_RESORT = ("measured_score", "latency_p50_ms")


@dataclass(frozen=True)
class Line:
    """One run's figure."""

    run: Shown
    metric: JsonObject
    bars: list[float]
    chance: float | None
    # None where there is no chance level.
    beats_chance: bool | None
    readings: list[Reading]


@dataclass(frozen=True)
class Measure:
    name: str
    axis: Axis
    lines: list[Line]
    published: list[JsonObject]
    has_withheld: bool


def measures(suite: str, runs: Sequence[Shown]) -> list[Measure]:
    names = dict.fromkeys(name for run in runs for name in _main_metrics(run, suite))
    return [_measure(suite, name, runs) for name in names or ["accuracy"]]


def main_score(suite: str, runs: Sequence[Shown]) -> str:
    """What time and tokens are set against: of invoices the fields, not the flawless documents."""
    names = (name for run in runs for name in _main_metrics(run, suite))
    scores = (n for n in names if is_share(n) and n.endswith(("accuracy", "_score", "_f1")))
    return next(scores, "accuracy")


def headlines(run: Shown) -> Iterator[Reading]:
    """The whole run in a few words."""
    manifest = run.manifest
    if gates := Counter(gate["verdict"] for gate in manifest["gates"]):
        yield _tally("Passes {} of {} gate", gates)
    if bars := Counter(bar["verdict"] for bar in manifest.get("bars", ())):
        yield _tally("Meets {} of {} bar", bars)
    tests = {suite: _tests_of_chance(run, suite) for suite in manifest["suites"]}
    beats = {suite: all(found) for suite, found in tests.items() if found}
    # Not every suite has a chance level, so these say which ones they mean.
    if above := [suite for suite in beats if beats[suite]]:
        yield f"Above chance on {some(above, _SUITES_NAMED)}", "good"
    if others := [suite for suite in beats if not beats[suite]]:
        yield f"Not clearly above chance on {some(others, _SUITES_NAMED)}", "bad"


def _tally(words: str, verdicts: Counter[str]) -> Reading:
    total = verdicts.total()
    open_ones = "".join(f", {n} {name}" for name, n in verdicts.items() if name not in TONES)
    worst = "fail" if verdicts["fail"] else "pass" if verdicts["pass"] == total else ""
    return words.format(verdicts["pass"], total) + "s" * (total > 1) + open_ones, tone(worst)


def _tests_of_chance(run: Shown, suite: str) -> list[bool]:
    lines = (_line(run, suite, name) for name in _main_metrics(run, suite))
    return [line.beats_chance for line in lines if line.beats_chance is not None]


def _main_metrics(run: Shown, suite: str) -> list[str]:
    barred = [bar["metric"] for bar in _bars(run, suite)]
    named = ["accuracy", *(each["metric"] for each in _references(run, suite))]
    named += speeds(suite, run)
    found = barred + [name for name in named if run.value(suite, name) is not None]
    last = [name for name in _LAST_RESORT if run.value(suite, name) is not None]
    return list(dict.fromkeys(found or last[:1]))


def _bars(run: Shown, suite: str) -> list[JsonObject]:
    """A bar on a slice belongs beside the suite's figure only if that is the one it judged."""
    return [
        bar
        for bar in [*run.manifest.get("bars", ()), *run.manifest["gates"]]
        if bar.get("suite") == suite and "metric" in bar
        if not bar.get("slice")
        or ("test" in bar and bar.get("value") == run.value(suite, bar["metric"]))
    ]


def _references(run: Shown, suite: str, metric: str | None = None) -> list[JsonObject]:
    listed = run.manifest["suites"][suite].get("facts", {}).get("references", ())
    return [each for each in listed if metric in (None, each["metric"])]


def _is_comparable(reference: JsonObject, run: Shown, suite: str) -> bool:
    if "n" in reference:
        return bool(run.metrics(suite).get(reference["metric"], {}).get("n") == reference["n"])
    result = run.manifest["suites"][suite]
    return not (result["partial"] or result["counts"]["unsupported"] or result["counts"]["error"])


def _measure(suite: str, name: str, runs: Sequence[Shown]) -> Measure:
    lines = [_line(run, suite, name) for run in runs]
    known = {
        each["name"]: each
        for run in runs
        for each in _references(run, suite, name)
        if "lead" not in each
    }
    # They share one axis with every run, so each run must have done what they did.
    published = [
        each
        for each in known.values()
        if all(each in _references(run, suite) and _is_comparable(each, run, suite) for run in runs)
    ]
    values = [each["value"] for each in published]
    for line in lines:
        values += [*map(line.metric.get, ("value", "low", "high")), *line.bars, line.chance]
    return Measure(
        name, Axis.of_metric(name, values), lines, published, len(published) < len(known)
    )


def _line(run: Shown, suite: str, name: str) -> Line:
    metric, bars = run.metrics(suite).get(name, {"value": None}), _bars(run, suite)
    bars = [bar for bar in bars if bar["metric"] == name]
    ends = [end for bar in bars for end in bar_ends(bar)]
    readings = list(dict.fromkeys(bar_reading(bar) for bar in bars))
    chance, beats = _against_chance(run, suite, name)
    if chance is not None:
        said = f"{'above' if beats else 'not clearly above'} chance ({written(chance, name)})"
        readings.append((said, "good" if beats else "unsure"))
    return Line(run, metric, ends, chance, beats, readings)


def _against_chance(run: Shown, suite: str, name: str) -> tuple[float | None, bool | None]:
    """The chance level, and whether the whole interval is above it."""
    metrics = run.metrics(suite)
    if run.value(suite, name) is None:
        return None, None
    for each in _references(run, suite, name):
        if "lead" in each:
            # This level is itself an estimate, so the suite works out the lead over it.
            return each["value"], metrics[each["lead"]].get("low", 0) > 0
    chance = run.value(suite, "chance") if name == "accuracy" else None
    return chance, None if chance is None else metrics[name]["low"] > chance
