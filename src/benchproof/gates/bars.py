"""Judges a run against each bar of its thresholds file."""

from collections.abc import Callable, Iterable

import msgspec

from benchproof.errors import suggestion
from benchproof.gates.gate import GateVerdict, gate, is_left_out, narrowed, some, unfinished
from benchproof.gates.thresholds import Bar
from benchproof.plain import JsonObject
from benchproof.stats import summarize
from benchproof.stats.rows import ATTEMPTED

ReadRows = Callable[[], Iterable[JsonObject]]

# 0.7 + 0.1 must meet a floor of 0.8.
_ROUNDING = 1e-12


def threshold_gates(manifest: JsonObject, read_rows: ReadRows) -> list[JsonObject]:
    file = manifest["gating"]["thresholds"]
    notes, gates = [], []
    if file["commit"] is None:
        notes.append("the thresholds file is not committed, so nothing shows when it was set")
    elif file["changed"]:
        notes.append(f"the thresholds file has CHANGED since its commit {file['commit'][:12]}")
    bars = msgspec.convert(file["bars"], list[Bar])
    left_out = sorted({bar.suite for bar in bars if bar.suite and is_left_out(manifest, bar.suite)})
    if left_out:
        notes.append(narrowed(manifest, f"the thresholds on {some(left_out)} are not judged"))
    for bar in bars:
        for suite in [bar.suite] if bar.suite else {**manifest["suites"], **manifest["skipped"]}:
            if suite not in left_out:
                gates.append(_bar_gate(manifest, read_rows, bar, suite, list(notes)))
    return gates or [gate("threshold", "invalid", "there is no case to judge", notes=notes)]


def _bar_gate(
    manifest: JsonObject, read_rows: ReadRows, bar: Bar, suite: str, notes: list[str]
) -> JsonObject:
    whole = result = manifest["suites"].get(suite)
    if whole and bar.slice:
        # From the rows, as the manifest keeps only a few metrics of each slice.
        rows = (r for r in read_rows() if r["suite"] == suite and bar.holds(r.get("slices", {})))
        result = summarize(rows).get(suite)
    if whole and whole["planned"] < whole["available"]:
        notes.append(
            narrowed(manifest, f"judged on {whole['planned']:,} of {whole['available']:,}")
        )
    metric = result["metrics"].get(bar.metric, {}) if result else {}
    verdict: GateVerdict = "invalid"
    if why := unfinished(manifest):
        summary = why
    elif not result or not result["counts"]["total"]:
        skipped = manifest["skipped"].get(suite)
        summary = "there is no case to judge" + (f"; skipped: {skipped}" if skipped else "")
    elif why := _too_few(bar, result["counts"], whole["planned"] - whole["counts"]["total"], notes):
        summary = why
    elif not metric:
        summary = (
            f"this run has no such metric. {suggestion(bar.metric, result['metrics'])}".strip()
        )
    elif metric["value"] is None:
        summary = f"{bar.metric} has no value in this run"
        if bar.metric.startswith("latency"):
            summary += ": it takes a real model, unbatched (--concurrency=1), and 10 calls for p95"
    else:
        verdict, summary = _against(bar, metric)
    figures = msgspec.to_builtins(bar) | {"suite": suite}
    figures |= {key: metric[key] for key in ("value", "low", "high", "n") if key in metric}
    return gate("threshold", verdict, summary, notes=notes, **figures)


def _too_few(bar: Bar, counts: JsonObject, skipped: int, notes: list[str]) -> str | None:
    """A skipped case has no row to give its slice, so it counts against every slice."""
    attempted, asked = sum(counts[each] for each in ATTEMPTED), counts["total"] + skipped
    if attempted == asked:
        return None
    said = f"{attempted:,} of {asked:,} attempted"
    said += f" ({counts['unsupported']:,} unsupported, {skipped:,} skipped)"
    if bar.min_attempted is None:
        return f"only {said}; `min_attempted` allows for that"
    if not attempted or attempted / asked < bar.min_attempted:
        return f"only {said}, under the minimum of {bar.min_attempted:g}"
    notes.append(said)
    return None


def _against(bar: Bar, metric: JsonObject) -> tuple[GateVerdict, str]:
    value, low, high = metric["value"], metric.get("low"), metric.get("high")
    ends = {"floor": bar.min, "ceiling": bar.max}
    bars = " and ".join(f"a {name} of {end:g}" for name, end in ends.items() if end is not None)
    is_met = (bar.min is None or value >= bar.min - _ROUNDING) and (
        bar.max is None or value <= bar.max + _ROUNDING
    )
    verdict: GateVerdict = "pass" if is_met else "fail"
    if low is None or high is None:
        if bar.whole_interval:
            return "invalid", f"{bar.metric} has no interval: leave out `whole_interval`"
        return verdict, f"{value:.6g} against {bars}"
    summary = f"{value:.6g} (95% interval {low:.3g} to {high:.3g}) against {bars}"
    if any(end is not None and low < end < high for end in ends.values()):
        summary += "; the interval straddles the bar"
        verdict = "inconclusive" if bar.whole_interval else verdict
    return verdict, summary
