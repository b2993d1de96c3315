"""Judges a run against bars: those of its thresholds file, and those shipped with its suites."""

import math
from collections.abc import Callable, Iterable, Iterator

import msgspec

from benchproof.core.errors import suggestion
from benchproof.core.json_types import JsonObject
from benchproof.gates.covering import Part, coverage
from benchproof.gates.gate import GateVerdict, gate, is_left_out, narrowed, some, unfinished
from benchproof.gates.thresholds import BUILT_IN, Bar
from benchproof.stats.figures import built_in_reporters, figures_of
from benchproof.stats.intervals import wilson

ReadRows = Callable[[], Iterable[JsonObject]]

# 0.7 + 0.1 must meet a floor of 0.8.
_ROUNDING = 1e-12


class _Invalid(Exception):
    """Why a bar cannot be judged."""


def threshold_gates(
    manifest: JsonObject, read_rows: ReadRows, is_lenient: bool
) -> list[JsonObject]:
    file = manifest["gating"]["thresholds"]
    notes, gates = [], []
    if file["commit"] is None and file["path"] != BUILT_IN:
        notes.append("the thresholds file is not committed, so nothing shows when it was set")
    elif file["changed"]:
        notes.append(f"the thresholds file has CHANGED since its commit {file['commit'][:12]}")
    bars = msgspec.convert(file["bars"], list[Bar])
    if untimed := [bar for bar in bars if bar.if_timed and not _was_timed(manifest, bar)]:
        notes.append(f"not timed, so not judged: {some([bar.metric for bar in untimed])}")
        bars = [bar for bar in bars if bar not in untimed]
    left_out = {suite for bar in bars for suite in bar.suites if is_left_out(manifest, suite)}
    if left_out:
        notes.append(
            narrowed(manifest, f"the thresholds on {some(sorted(left_out))} are not judged")
        )
    for bar in bars:
        if not bar.suites:
            everywhere = {**manifest["suites"], **manifest["skipped"]}
            each = [msgspec.structs.replace(bar, suite=suite) for suite in everywhere]
        else:
            each = [] if left_out.issuperset(bar.suites) else [bar]
        for one in each:
            verdict = _judged(manifest, read_rows, one, is_lenient)
            if part := _part(manifest, one):
                verdict["notes"].insert(0, narrowed(manifest, f"judged on {part}"))
            gates.append(verdict | {"notes": notes + verdict["notes"]})
    return gates or [gate("threshold", "invalid", "there is no case to judge", notes=notes)]


def shown_bars(
    manifest: JsonObject, read_rows: ReadRows, bars: Iterable[Bar], is_lenient: bool
) -> list[JsonObject]:
    """The manifest's `bars`. They decide no exit code, so a verdict on a part says so itself."""
    verdicts = []
    for bar in bars:
        verdict = _judged(manifest, read_rows, bar, is_lenient)
        if part := _part(manifest, bar):
            verdict |= {"partial": True, "summary": f"{verdict['summary']}; PARTIAL: {part}"}
        verdicts.append(verdict | {"name": "bar"})
    return verdicts


def _was_timed(manifest: JsonObject, bar: Bar) -> bool:
    has_run = not bar.suites or not manifest["suites"].keys().isdisjoint(bar.suites)
    return has_run and manifest["backend"]["is_model"] is not False


def _part(manifest: JsonObject, bar: Bar) -> str | None:
    """How much of what the bar is about was selected, unless all was."""
    results = [manifest["suites"][name] for name in bar.suites if name in manifest["suites"]]
    planned, available = (sum(each[key] for each in results) for key in ("planned", "available"))
    if planned < available:
        return f"{planned:,} of {available:,}"
    is_whole = len(results) in (0, len(bar.suites))
    return None if is_whole else f"{len(results)} of {len(bar.suites)} suites"


def _judged(manifest: JsonObject, read_rows: ReadRows, bar: Bar, is_lenient: bool) -> JsonObject:
    notes: list[str] = []
    figures = msgspec.to_builtins(bar)
    try:
        _check_run(manifest, bar)
        parts = {
            suite: _cases(manifest["suites"][suite], read_rows, bar, suite)
            for suite in bar.suites
            if suite in manifest["suites"]
        }
        metric = _pooled(manifest, bar) if bar.pooled else _metric(manifest, bar, parts)
        figures |= {key: metric[key] for key in ("value", "low", "high", "n") if key in metric}
        verdict, summary = _against(bar, metric)
        if not is_lenient:
            notes += _check_covered(manifest, bar, parts, summary)
    except _Invalid as why:
        verdict, summary = "invalid", str(why)
    return gate("threshold", verdict, summary, notes=notes, **figures)


def _check_run(manifest: JsonObject, bar: Bar) -> None:
    if why := unfinished(manifest):
        raise _Invalid(why)
    if "shard" in manifest:
        raise _Invalid("a shard has no verdict: `benchproof merge` gives one")
    if bar.if_timed and manifest["backend"]["is_model"] is False:
        raise _Invalid("speed was not measured")
    for name in bar.suites:
        if why := manifest["suites"].get(name, {}).get("facts", {}).get("no_verdict"):
            raise _Invalid(why)


def _cases(whole: JsonObject, read_rows: ReadRows, bar: Bar, suite: str) -> Part:
    def rows() -> Iterator[JsonObject]:
        yield from (
            r for r in read_rows() if r["suite"] == suite and bar.holds(r.get("slices", {}))
        )

    # From the rows, as the manifest keeps only a few metrics of each slice.
    result = figures_of(rows(), built_in_reporters()).get(suite, {}) if bar.slice else whole
    return Part(result, whole["planned"] - whole["counts"]["total"], rows)


def _metric(manifest: JsonObject, bar: Bar, parts: dict[str, Part]) -> JsonObject:
    part = parts.get(bar.suites[0])
    if not (part and part.result and part.result["counts"]["total"]):
        skipped = manifest["skipped"].get(bar.suites[0])
        raise _Invalid("there is no case to judge" + (f"; skipped: {skipped}" if skipped else ""))
    _check_attempted(bar, part)
    if (metric := part.result["metrics"].get(bar.metric)) is None:
        hint = suggestion(bar.metric, part.result["metrics"])
        raise _Invalid(f"this run has no such metric. {hint}".strip())
    return dict(metric)


def _pooled(manifest: JsonObject, bar: Bar) -> JsonObject:
    results = (manifest["suites"].get(name, {}).get("metrics", {}) for name in bar.pooled)
    parts = [each[bar.metric] for each in results if each.get(bar.metric, {}).get("n")]
    if not parts:
        raise _Invalid("there is no case to judge")
    if not all(part["value"] is not None and 0 <= part["value"] <= 1 for part in parts):
        raise _Invalid(f"{bar.metric} is no share in each of these suites, so it cannot be pooled")
    n = sum(part["n"] for part in parts)
    value = math.fsum(part["value"] * part["n"] for part in parts) / n
    # Repeats of an item are not independent.
    samples = max(manifest["settings"].get(key, 1) for key in ("samples", "slow_samples"))
    low, high = wilson(value, max(n / samples, 1))
    return {"value": value, "low": low, "high": high, "n": n}


def _check_attempted(bar: Bar, part: Part) -> None:
    counts = part.result["counts"]
    asked = counts["total"] + part.skipped
    if fault := _too_few(bar, part.attempted / asked):
        lost = f"{counts['unsupported']:,} unsupported, {part.skipped:,} skipped"
        raise _Invalid(f"only {part.attempted:,} of {asked:,} attempted ({lost}){fault}")


def _check_covered(manifest: JsonObject, bar: Bar, parts: dict[str, Part], found: str) -> list[str]:
    """Returns what the gate must note."""
    for suite in bar.pooled:
        if suite not in parts and (why := manifest["skipped"].get(suite)):
            raise _Invalid(f"{suite} was skipped: {why}")
    share, gaps, notes = coverage(bar.metric, parts, is_pooled=bool(bar.pooled))
    if fault := _too_few(bar, share):
        raise _Invalid(f"{bar.metric} covers only {gaps}{fault} On those it is {found}")
    return notes + [f"{bar.metric} covers {gaps}"] * bool(gaps)


def _too_few(bar: Bar, share: float) -> str | None:
    """How the sentence ends that refuses this share of the cases."""
    if share and share >= (1 if bar.min_attempted is None else bar.min_attempted) - _ROUNDING:
        return None
    if bar.min_attempted is not None:
        return f", under the minimum of {bar.min_attempted:g}."
    return "." if bar.test else "; `min_attempted` allows for that."


def _against(bar: Bar, metric: JsonObject) -> tuple[GateVerdict, str]:
    value, low, high = metric["value"], metric.get("low"), metric.get("high")
    if value is None:
        why = metric.get("why")
        if not why and bar.metric.startswith("latency"):
            why = "it takes a real model, --concurrency=1, a quiet machine, and 10 calls for p95"
        raise _Invalid(f"{bar.metric} has no value in this run" + (f": {why}" if why else ""))
    ends = {"floor": bar.min, "ceiling": bar.max}
    bars = " and ".join(
        f"a {name} of {bar.shown(end)}" for name, end in ends.items() if end is not None
    )
    if (metric.get("concurrency") or 1) > 1:
        bars += f", timed with {metric['concurrency']} at once"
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
        summary += "; the interval straddles the bar"
        verdict = "inconclusive" if bar.whole_interval else verdict
    return verdict, summary
