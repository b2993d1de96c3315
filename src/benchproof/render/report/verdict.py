"""Each suite's main figures against bars, chance and published results."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from benchproof.core.json_types import JsonObject
from benchproof.gates.bars import part_judged
from benchproof.gates.gate import some
from benchproof.gates.shipped import bars_of
from benchproof.records import Gate, Metric, Metrics, Remark
from benchproof.render.report.charts import Axis
from benchproof.render.report.effort import speeds
from benchproof.render.report.runs import Shown
from benchproof.render.scoreboard import ABSENT, bar_title
from benchproof.render.table import Table, figures, written
from benchproof.stats.labels import is_of_labels

# A sentence, and "good", "bad" or "unsure".
Reading = tuple[str, str]
_TONES = {"pass": "good", "fail": "bad"}
_WORDS = {"pass": "meets the bar", "fail": "misses the bar", "invalid": "no verdict on the bar"}
_SUITES_NAMED = 3
# For a suite that has no right answers and names no metric of its own.
_LAST_RESORT = ("measured_score", "latency_p50_ms")


class Line(NamedTuple):
    """One run's figure."""

    run: Shown
    metric: Metric
    bars: list[float]
    readings: list[Reading]
    chance: float | None = None
    remarks: Sequence[Remark] = ()


class Measure(NamedTuple):
    """Lines that share an axis."""

    name: str
    lines: list[Line]
    published: Sequence[JsonObject] = ()
    has_withheld: bool = False

    @property
    def unit(self) -> str:
        return _unit_of(line.metric for line in self.lines)

    def axis(self) -> Axis:
        values = [each["value"] for each in self.published]
        for line in self.lines:
            metric = line.metric
            values += [metric.value, metric.low, metric.high, *line.bars, line.chance]
        return Axis.of_unit(self.unit, values)


def tone(verdict: str) -> str:
    return _TONES.get(verdict, "unsure")


def headlines(run: Shown) -> Iterator[Reading]:
    """The whole run in a few words."""
    manifest = run.manifest
    for verb, noun, gates in [("Passes", "gate", manifest.gates), ("Meets", "bar", manifest.bars)]:
        if verdicts := Counter(gate.verdict for gate in gates):
            passed, total = verdicts["pass"], len(gates)
            others = "".join(f", {n} {name}" for name, n in verdicts.items() if name not in _TONES)
            worst = "fail" if verdicts["fail"] else "pass" if passed == total else ""
            yield f"{verb} {passed} of {total} {noun}{'s' * (total > 1)}{others}", tone(worst)
    beats = {}
    for suite in manifest.suites:
        tests = (_against_chance(run, suite, name) for name in _main_metrics(run, suite))
        if found := [is_above for chance, is_above in tests if chance is not None]:
            beats[suite] = all(found)
    # Not every suite has a chance level, so these say which ones they mean.
    if above := [suite for suite in beats if beats[suite]]:
        yield f"Above chance on {some(above, _SUITES_NAMED)}", "good"
    if below := [suite for suite in beats if not beats[suite]]:
        yield f"Not clearly above chance on {some(below, _SUITES_NAMED)}", "bad"


def shipped_bars(runs: Sequence[Shown]) -> list[Measure]:
    found = defaultdict(list)
    for run in runs:
        for bar, judged in zip(bars_of(run.manifest), run.manifest.bars, strict=True):
            suites = [suite for suite in bar.suites if suite in run.manifest.suites]
            why, said = judged.summary, [each for suite in suites for each in run.warnings(suite)]
            if judged.facts.get("partial"):
                # The bar's own count spans all its suites.
                part = part_judged(run.manifest, bar)
                why = why.removesuffix(f"; PARTIAL: {part}")
                said = [each for each in said if each.kind != "partial"]
                said.insert(0, Remark.warning(f"PARTIAL ({part})"))
            said = [Remark(why)] * (judged.verdict == "invalid") + said + judged.notes
            figure = _judged_figure(run, judged)
            readings, remarks = [_reading(judged, figure)], [*dict.fromkeys(said)]
            found[bar_title(judged)].append(
                Line(run, figure, [*_ends(judged).values()], readings, remarks=remarks)
            )
    return [Measure(test, lines) for test, lines in found.items()]


def measures(suite: str, runs: Sequence[Shown]) -> Iterator[Measure]:
    names = dict.fromkeys(name for run in runs for name in _main_metrics(run, suite))
    for name in names or ["accuracy"]:
        listed = (each for run in runs for each in _references(run, suite, name))
        known = {each["name"]: each for each in listed if "lead" not in each}.values()
        # They share one axis with every run, so each run must have done what they did.
        published = [each for each in known if all(_is_like(each, run, suite) for run in runs)]
        lines = [_line(run, suite, name) for run in runs]
        yield Measure(name, lines, published, has_withheld=len(published) < len(known))


def main_score(suite: str, runs: Sequence[Shown]) -> str:
    """What time and tokens are set against: a suite's own score comes before its accuracy."""
    shares = (each.name for each in measures(suite, runs) if each.unit == "share")
    return next((n for n in shares if n.endswith(("accuracy", "_score", "_f1"))), "accuracy")


def every_metric(metrics: Metrics) -> Table:
    table = Table(["metric", *figures("value", "low", "high", "n")])
    for name, metric in metrics.items():
        if metric.value is not None:
            ends = (written(end, metric.unit) for end in (metric.value, metric.low, metric.high))
            table.add(name, *ends, written(metric.n))
    return table


def _main_metrics(run: Shown, suite: str) -> list[str]:
    named = ["accuracy", *(each["metric"] for each in _references(run, suite)), *speeds(suite, run)]
    named += ["macro_f1"] * is_of_labels(run.metric(suite, "macro_f1"))
    found = [bar.metric for bar in _bars(run, suite) if bar.metric]
    found += [name for name in named if run.has(suite, name)]
    return list(dict.fromkeys(found)) or [n for n in _LAST_RESORT if run.has(suite, n)][:1]


def _bars(run: Shown, suite: str) -> Iterator[Gate]:
    """A bar on a slice belongs beside the suite's figure only if that is the one it judged."""
    for bar in [*run.manifest.bars, *run.manifest.gates]:
        if bar.suite == suite and bar.metric and "min_confidence" not in bar.facts:
            is_same = bar.facts.get("value") == run.metric(suite, bar.metric).value
            if not bar.slice or ("test" in bar.facts and is_same):
                yield bar


def _unit_of(metrics: Iterable[Metric]) -> str:
    """Plain where runs disagree, so that 42 cannot become 4200%. Absent ones have no say."""
    units = {each.unit for each in metrics if each.value is not None or each.unit != ABSENT.unit}
    return units.pop() if len(units) == 1 else ABSENT.unit


def _ends(bar: Gate) -> dict[str, float]:
    ends = {"at least": bar.facts.get("min"), "at most": bar.facts.get("max")}
    return {words: end for words, end in ends.items() if end is not None}


def _judged_figure(run: Shown, bar: Gate) -> Metric:
    """Where the run has no such metric, the bar's terms say whether it is a share."""
    suites = [s for s in bar.facts.get("pooled") or [bar.suite] if s in run.manifest.suites]
    unit = _unit_of(run.metric(suite, bar.metric or "") for suite in suites)
    unit = "share" if bar.facts.get("percent") else unit
    return Metric.of(unit=unit, **{end: bar.facts.get(end) for end in ("value", "low", "high")})


def _reading(bar: Gate, figure: Metric) -> Reading:
    ends, low, high = _ends(bar), figure.low, figure.high
    limits = " and ".join(f"{words} {written(end, figure.unit)}" for words, end in ends.items())
    words = _WORDS.get(bar.verdict, f"{bar.verdict} on the bar")
    is_inside = low is not None and high is not None and any(low < e < high for e in ends.values())
    return f"{words} ({limits}){', within noise' * is_inside}", tone(bar.verdict)


def _references(run: Shown, suite: str, metric: str | None = None) -> list[JsonObject]:
    listed = run.manifest.suites[suite].facts.get("references", ())
    return [each for each in listed if metric in (None, each["metric"])]


def _is_like(reference: JsonObject, run: Shown, suite: str) -> bool:
    if reference not in _references(run, suite):
        return False
    if "n" in reference:
        return bool(run.metric(suite, reference["metric"]).n == reference["n"])
    result = run.manifest.suites[suite]
    return not (result.partial or result.counts.unsupported or result.counts.error)


def _line(run: Shown, suite: str, name: str) -> Line:
    metric, bars = run.metric(suite, name), [b for b in _bars(run, suite) if b.metric == name]
    readings = list(dict.fromkeys(_reading(bar, _judged_figure(run, bar)) for bar in bars))
    chance, is_above = _against_chance(run, suite, name)
    if chance is not None:
        is_majority = name == "accuracy" and _level(run, suite) != "chance"
        level = "the commonest label" if is_majority else "chance"
        said = f"{'above' if is_above else 'not clearly above'} {level}"
        readings.append((f"{said} ({written(chance, metric.unit)})", tone("pass" * is_above)))
    return Line(run, metric, [end for bar in bars for end in _ends(bar).values()], readings, chance)


def _level(run: Shown, suite: str) -> str:
    """The better of two ways to answer without reading: at random, or with the commonest label."""
    chance, majority = (run.metric(suite, name) for name in ("chance", "majority_accuracy"))
    is_better = is_of_labels(majority) and (majority.value or 0) > (chance.value or 0)
    return "majority_accuracy" if is_better else "chance"


def _against_chance(run: Shown, suite: str, name: str) -> tuple[float | None, bool]:
    """The chance level if there is one, and whether the whole interval is above it."""
    if not run.has(suite, name):
        return None, False
    for each in _references(run, suite, name):
        if "lead" in each:
            # This level is itself an estimate, so the suite works out the lead over it.
            return each["value"], (run.metric(suite, each["lead"]).low or 0) > 0
    chance = run.metric(suite, _level(run, suite)).value if name == "accuracy" else None
    return chance, chance is not None and (run.metric(suite, name).low or 0) > chance
