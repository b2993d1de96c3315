"""Judges a run against bars: those of its thresholds file, and those shipped with its suites."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import msgspec

from benchproof import registry
from benchproof.core.errors import suggestion
from benchproof.gates.covering import Part, coverage
from benchproof.gates.gate import ReadRows, gate, is_left_out, narrowed, some, unfinished
from benchproof.gates.label_bars import worked_out
from benchproof.gates.thresholds import BUILT_IN, Bar
from benchproof.records import Gate, GateVerdict, Manifest, Metric, Remark, Row, ThresholdsFile
from benchproof.stats.figures import figures_of
from benchproof.stats.intervals import wilson
from benchproof.stats.labels import UNITS

# 0.7 + 0.1 must meet a floor of 0.8.
_ROUNDING = 1e-12


class _Invalid(Exception):
    """Why a bar cannot be judged."""


class _Judged(NamedTuple):
    """A bar's figure, or that of one of its labels."""

    label: str
    metric: Metric
    verdict: GateVerdict
    summary: str
    # How far it is from missing the bar.
    room: float = 0

    @classmethod
    def of(cls, bar: Bar, label: str, metric: Metric) -> Self:
        try:
            verdict, summary = _against(bar, metric)
        except _Invalid as why:
            return cls(label, metric, "invalid", str(why))
        ends = [(1, bar.min), (-1, bar.max)]
        room = min(sign * ((metric.value or 0) - end) for sign, end in ends if end is not None)
        return cls(label, metric, verdict, summary, room)

    def severity(self) -> tuple[int, float]:
        return ["fail", "invalid", "inconclusive", "pass"].index(self.verdict), self.room


def threshold_gates(
    manifest: Manifest, file: ThresholdsFile, read_rows: ReadRows, is_lenient: bool
) -> list[Gate]:
    notes, gates = [], []
    if file.commit is None and file.path != BUILT_IN:
        said = "the thresholds file is not committed, so nothing shows when it was set"
        notes.append(Remark(said))
    elif file.commit and file.changed:
        said = f"the thresholds file has CHANGED since its commit {file.commit[:12]}"
        notes.append(Remark.warning(said, "changed"))
    bars = msgspec.convert(file.bars, list[Bar])
    if untimed := [bar for bar in bars if bar.if_timed and not _was_timed(manifest, bar)]:
        notes.append(Remark(f"not timed, so not judged: {some([bar.metric for bar in untimed])}"))
        bars = [bar for bar in bars if bar not in untimed]
    if left_out := {suite for bar in bars for suite in bar.suites if is_left_out(manifest, suite)}:
        said = f"the thresholds on {some(sorted(left_out))} are not judged"
        notes.append(narrowed(manifest, said))
    for bar in bars:
        if not bar.suites:
            everywhere = {**manifest.suites, **manifest.skipped}
            each = [msgspec.structs.replace(bar, suite=suite) for suite in everywhere]
        else:
            each = [] if left_out.issuperset(bar.suites) else [bar]
        for one in each:
            part = part_judged(manifest, one)
            verdict = _judged(manifest, read_rows, one, is_lenient)
            narrowing = [narrowed(manifest, f"judged on {part}")] if part else []
            gates.append(verdict.replace(notes=notes + narrowing + verdict.notes))
    return gates or [gate("threshold", "invalid", "there is no case to judge", notes=notes)]


def shown_bar(manifest: Manifest, read_rows: ReadRows, bar: Bar, is_lenient: bool) -> Gate:
    """One of the manifest's `bars`. It decides no exit code, so a verdict on a part says so."""
    verdict = _judged(manifest, read_rows, bar, is_lenient).replace(name="bar")
    if part := part_judged(manifest, bar):
        verdict.summary += f"; PARTIAL: {part}"
        verdict.facts["partial"] = True
    return verdict


def _was_timed(manifest: Manifest, bar: Bar) -> bool:
    has_run = not bar.suites or not manifest.suites.keys().isdisjoint(bar.suites)
    return has_run and manifest.backend.is_model is not False


def part_judged(manifest: Manifest, bar: Bar) -> str | None:
    """How much of what the bar is about was selected, unless all was."""
    results = [manifest.suites[name] for name in bar.suites if name in manifest.suites]
    planned, available = sum(r.planned for r in results), sum(r.available for r in results)
    if planned < available:
        return f"{planned:,} of {available:,}"
    is_whole = len(results) in (0, len(bar.suites))
    return None if is_whole else f"{len(results)} of {len(bar.suites)} suites"


def _judged(manifest: Manifest, read_rows: ReadRows, bar: Bar, is_lenient: bool) -> Gate:
    notes, details, figures = list[Remark](), list[str](), msgspec.to_builtins(bar)
    try:
        _check_run(manifest, bar)
        ran = (suite for suite in bar.suites if suite in manifest.suites)
        parts = {suite: _cases(manifest, read_rows, bar, suite) for suite in ran}
        found = {"": _pooled(manifest, bar, parts)} if bar.pooled else {}
        for suite in () if bar.pooled else bar.suites:
            part = _attempted(manifest, bar, parts.get(suite))
            if bar.is_of_a_label(manifest.suites[suite].slices) or bar.min_confidence is not None:
                found, tally, notes = worked_out(bar, part)
                parts[suite] = part._replace(tally=tally)
            else:
                found = {"": _stored(bar, part)}
        judged = sorted((_Judged.of(bar, *each) for each in found.items()), key=_Judged.severity)
        label, metric, verdict, summary, _ = judged[0]
        figures |= {k: v for k, v in metric.to_json().items() if k in ("value", "low", "high", "n")}
        if len(judged) > 1:
            missed = [each for each in judged if each.verdict != "pass"]
            details = [f"{each.verdict}: {each.label}: {each.summary}" for each in missed]
            figures |= {"labels": len(judged), "labels_missed": len(missed)}
            passed = f"{len(judged) - len(missed)} of {len(judged)} labels pass"
            summary = f"{passed}; the worst is {label}: {summary}"
        elif verdict == "invalid":
            raise _Invalid(summary)
        if bar.min_confidence is not None:
            summary += f", from a confidence of {bar.min_confidence:g}"
        if not is_lenient:
            if fault := bar.misfit(metric.unit):
                raise _Invalid(fault)
            notes += _check_covered(manifest, bar, parts, summary)
    except _Invalid as why:
        verdict, summary = "invalid", str(why)
    return gate("threshold", verdict, summary, details=details, notes=notes, **figures)


def _check_run(manifest: Manifest, bar: Bar) -> None:
    if why := unfinished(manifest):
        raise _Invalid(why)
    if manifest.shard:
        raise _Invalid("a shard has no verdict: `benchproof merge` gives one")
    if bar.if_timed and manifest.backend.is_model is False:
        raise _Invalid("speed was not measured")
    for name in bar.suites:
        if name in manifest.suites and (why := manifest.suites[name].facts.get("no_verdict")):
            raise _Invalid(why)


def _cases(manifest: Manifest, read_rows: ReadRows, bar: Bar, suite: str) -> Part:
    result = whole = manifest.suites[suite]
    if bar.is_of_a_label(whole.slices):
        bar = bar.without_label()

    def rows() -> Iterator[Row]:
        yield from (row for row in read_rows() if row.suite == suite and bar.holds(row.slices))

    if bar.slice:
        # From the rows, as the manifest keeps only a few metrics of each slice.
        result = whole.with_figures(figures_of(rows(), registry.reporters()).get(suite))
    return Part(result, whole.planned - whole.counts.total, rows)


def _attempted(manifest: Manifest, bar: Bar, part: Part | None) -> Part:
    if not (part and part.result.counts.total):
        skipped = manifest.skipped.get(bar.suites[0])
        raise _Invalid("there is no case to judge" + (f"; skipped: {skipped}" if skipped else ""))
    counts = part.result.counts
    asked = counts.total + part.skipped
    if fault := _too_few(bar, part.attempted / asked):
        lost = f"{counts.unsupported:,} unsupported, {part.skipped:,} skipped"
        raise _Invalid(f"only {part.attempted:,} of {asked:,} attempted ({lost}){fault}")
    return part


def _stored(bar: Bar, part: Part) -> Metric:
    if bar.metric not in part.result.metrics:
        hint = suggestion(bar.metric, part.result.metrics)
        if bar.metric in UNITS:
            hint = "It takes one question with such labels: choose a task with `slice`"
        raise _Invalid(f"this run has no such metric. {hint}".strip())
    return part.result.metrics[bar.metric]


def _pooled(manifest: Manifest, bar: Bar, parts: dict[str, Part]) -> Metric:
    hits, n = [], 0
    for metric in (part.result.metrics.get(bar.metric) for part in parts.values()):
        if metric and metric.n:
            # A user's report need not give its share a unit.
            is_share = metric.unit in ("share", "0-1", "number")
            if not (is_share and metric.value is not None and 0 <= metric.value <= 1):
                why = "is no share in each of these suites, so it cannot be pooled"
                raise _Invalid(f"{bar.metric} {why}")
            hits.append(metric.value * metric.n)
            n, unit = n + metric.n, metric.unit
    if not n:
        raise _Invalid("there is no case to judge")
    value = math.fsum(hits) / n
    # Repeats of an item are not independent.
    samples = max(manifest.settings.get(key, 1) for key in ("samples", "slow_samples"))
    low, high = wilson(value, max(n / samples, 1))
    return Metric(value=value, unit=unit, low=low, high=high, n=n)


def _check_covered(
    manifest: Manifest, bar: Bar, parts: dict[str, Part], found: str
) -> list[Remark]:
    """Returns what the gate must note."""
    for suite in bar.pooled:
        if suite not in parts and (why := manifest.skipped.get(suite)):
            raise _Invalid(f"{suite} was skipped: {why}")
    share, gaps, notes = coverage(bar.metric, parts, is_pooled=bool(bar.pooled))
    if fault := _too_few(bar, share):
        raise _Invalid(f"{bar.metric} covers only {gaps}{fault} On those it is {found}")
    return notes + [Remark(f"{bar.metric} covers {gaps}")] * bool(gaps)


def _too_few(bar: Bar, share: float) -> str | None:
    """How the sentence ends that refuses this share of the cases."""
    if share and share >= (1 if bar.min_attempted is None else bar.min_attempted) - _ROUNDING:
        return None
    if bar.min_attempted is not None:
        return f", under the minimum of {bar.min_attempted:g}."
    return "." if bar.test else "; `min_attempted` allows for that."


def _against(bar: Bar, metric: Metric) -> tuple[GateVerdict, str]:
    value, low, high = metric.value, metric.low, metric.high
    if value is None:
        why = metric.facts.get("why")
        if not why and bar.metric.startswith("latency"):
            why = "it takes a real model, --concurrency=1, a quiet machine, and 10 calls for p95"
        raise _Invalid(f"{bar.metric} has no value in this run" + (f": {why}" if why else ""))
    ends = {"floor": bar.min, "ceiling": bar.max}
    bars = " and ".join(
        f"a {name} of {bar.shown(end)}" for name, end in ends.items() if end is not None
    )
    if (metric.facts.get("concurrency") or 1) > 1:
        bars += f", timed with {metric.facts['concurrency']} at once"
    is_met = (bar.min is None or value >= bar.min - _ROUNDING) and (
        bar.max is None or value <= bar.max + _ROUNDING
    )
    verdict: GateVerdict = "pass" if is_met else "fail"
    if low is None or high is None:
        if bar.whole_interval:
            raise _Invalid(f"{bar.metric} has no interval: leave out `whole_interval`")
        return verdict, f"{bar.shown(value)} against {bars}"
    interval = f"95% interval {bar.shown(low, 3)} to {bar.shown(high, 3)}"
    summary = f"{bar.shown(value)} ({interval}) against {bars}"
    if any(end is not None and low < end < high for end in ends.values()):
        summary += "; the interval straddles the threshold"
        verdict = "inconclusive" if bar.whole_interval else verdict
    return verdict, summary
