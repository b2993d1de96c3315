"""Each suite's main figures against bars, chance and published results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from benchproof.core.json_types import JsonObject
from benchproof.gates.bars import part_judged
from benchproof.gates.shipped import bars_of
from benchproof.gates.thresholds import OF_KEPT
from benchproof.records import Gate, Metric, Remark
from benchproof.render.report.charts import Axis
from benchproof.render.report.runs import Shown
from benchproof.render.scoreboard import ABSENT, bar_title
from benchproof.render.table import written
from benchproof.stats.labels import is_of_labels
from benchproof.suite import Panel

# A sentence, and "good", "bad" or "unsure".
Reading = tuple[str, str]
_TONES = {"pass": "good", "fail": "bad"}
_WORDS = {"pass": "meets the bar", "fail": "misses the bar", "invalid": "no verdict on the bar"}
_PUBLISHED = {"within noise": "good", "out of reach": "bad"}
# A threshold works these out, so no manifest gives their unit.
_SHARES_OF_ROWS = ("precision", "recall", "f1", *OF_KEPT)
_USUAL = ("field_accuracy", "accuracy", "row_precision", "row_recall")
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


def beats_chance(run: Shown, suite: str) -> bool | None:
    """None where the suite has no chance level."""
    tests = (_against_chance(run, suite, name) for name in _main_metrics(run, suite))
    found = [is_above for chance, is_above in tests if chance is not None]
    return all(found) if found else None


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
            figure = judged_figure(run, judged)
            readings, remarks = [_reading(judged, figure)], [*dict.fromkeys(said)]
            found[bar_title(judged)].append(
                Line(run, figure, [*ends_of(judged).values()], readings, remarks=remarks)
            )
    return [Measure(test, lines) for test, lines in found.items()]


def measures(suite: str, runs: Sequence[Shown]) -> Iterator[Measure]:
    names = dict.fromkeys(name for run in runs for name in _main_metrics(run, suite))
    for name in names or ["accuracy"]:
        listed = (each for run in runs for each in _references(run, suite, name))
        known = {each["name"]: each for each in listed if "lead" not in each}.values()
        # They share one axis with every run, so each run must have done what they did.
        published = [each for each in known if all(_is_like(each, run, suite) for run in runs)]
        withheld = len(published) < len(known)
        cards = (run.metric(suite, run.display(suite).published.get(name, "")) for run in runs)
        values = dict.fromkeys(card.value for card in cards if card.value is not None)
        published += [{"name": "The figure to match", "value": value} for value in values]
        lines = [_line(run, suite, name) for run in runs]
        yield Measure(name, lines, published, has_withheld=withheld)


def main_measure(suite: str, runs: Sequence[Shown]) -> Measure:
    """The one that sums the suite up."""
    return next(measures(suite, runs))


def shared_warnings(suite: str, runs: Sequence[Shown]) -> list[Remark]:
    """Those that hold for each of several runs, and so need be said only once."""
    first, *others = (run.warnings(suite) for run in runs)
    return [each for each in first if others and all(each in other for other in others)]


def panels(suite: str, runs: Sequence[Shown]) -> Iterable[Panel]:
    return {each.title: each for run in runs for each in run.display(suite).panels}.values()


def every_metric(suite: str, runs: Sequence[Shown]) -> dict[str, str]:
    return {name: name for run in runs for name in run.manifest.suites[suite].metrics}


def _main_metrics(run: Shown, suite: str) -> list[str]:
    declared = [name for name in run.display(suite).main if run.has(suite, name)]
    # Beside a suite's own figure, accuracy would be a second answer to the same question.
    named = [] if declared else [*_USUAL]
    named += [each["metric"] for each in _references(run, suite)]
    named += ["macro_f1"] * is_of_labels(run.metric(suite, "macro_f1"))
    found = declared or [name for name in [run.stored.main_score(suite)] if run.has(suite, name)]
    found = found + [bar.metric for bar in _bars(run, suite) if bar.metric]
    found += [name for name in named if run.has(suite, name)]
    if found or run.display(suite).reading:
        return list(dict.fromkeys(found))
    return [name for name in _LAST_RESORT if run.has(suite, name)][:1]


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


def ends_of(bar: Gate) -> dict[str, float]:
    ends = {"at least": bar.facts.get("min"), "at most": bar.facts.get("max")}
    return {words: end for words, end in ends.items() if end is not None}


def judged_figure(run: Shown, bar: Gate) -> Metric:
    """Where the run has no such metric, the bar's terms say whether it is a share."""
    suites = [s for s in bar.facts.get("pooled") or [bar.suite] if s in run.manifest.suites]
    unit = _unit_of(run.metric(suite, bar.metric or "") for suite in suites)
    is_of_rows = unit == ABSENT.unit and bar.metric in _SHARES_OF_ROWS
    unit = "share" if bar.facts.get("percent") or is_of_rows else unit
    return Metric.of(unit=unit, **{end: bar.facts.get(end) for end in ("value", "low", "high")})


def _reading(bar: Gate, figure: Metric) -> Reading:
    ends, low, high = ends_of(bar), figure.low, figure.high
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
    if run.display(suite).reading and name not in _main_metrics(run, suite):
        # Its word stands in the figure's place, as for a reference that is held to itself.
        return Line(run, ABSENT, [], [])
    metric, bars = run.metric(suite, name), [b for b in _bars(run, suite) if b.metric == name]
    readings = list(dict.fromkeys(_reading(bar, judged_figure(run, bar)) for bar in bars))
    card = run.metric(suite, run.display(suite).published.get(name, ""))
    if (found := card.facts.get("verdict", "unknown")) != "unknown":
        said = f"the published {written(card.value, card.unit)} is {found}"
        readings.append((said, _PUBLISHED.get(found, "unsure")))
    chance, is_above = _against_chance(run, suite, name)
    if chance is not None:
        is_majority = name == "accuracy" and _level(run, suite) != "chance"
        level = "the commonest label" if is_majority else "chance"
        said = f"{'above' if is_above else 'not clearly above'} {level}"
        readings.append((f"{said} ({written(chance, metric.unit)})", tone("pass" * is_above)))
    return Line(
        run, metric, [end for bar in bars for end in ends_of(bar).values()], readings, chance
    )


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
