"""Several runs against the shipped bars: a line for each test, and a column for each run."""

from collections.abc import Iterable, Mapping

from benchproof.core.terminal import one_line
from benchproof.gates.shipped import bars_of
from benchproof.gates.thresholds import Bar
from benchproof.records import Gate, Manifest, SuiteResult
from benchproof.render.scoreboard import title
from benchproof.render.table import Part, Table
from benchproof.stats.remarks import backend_remarks, warnings


def bars_parts(runs: Mapping[str, Manifest]) -> list[Part]:
    """Nothing if no run has bars. Bars that differ get a line each."""
    cells: dict[tuple[str, str], dict[str, str]] = {}
    remarks = []
    for name, manifest in runs.items():
        remarks.append(f"{name}: {title(manifest.backend)}")
        said = (each for suite in manifest.suites for each in warnings(manifest, suite))
        in_title = backend_remarks(manifest.backend)
        remarks += dict.fromkeys(f"  {each}" for each in said if each not in in_title)
        for bar, judged in zip(bars_of(manifest), manifest.bars, strict=True):
            test = bar.test or f"{bar.suite}: {bar.metric}"
            cells.setdefault((test, _height(bar)), {})[name] = _cell(bar, judged)
            if judged.verdict == "invalid":
                remarks.append(f"  {test}: {judged.summary}")
    suites = dict.fromkeys(suite for each in runs.values() for suite in each.suites)
    if unlike := [s for s in suites if items_differ(m.suites.get(s) for m in runs.values())]:
        remarks.append(f"NOT THE SAME CASES in every lane: {', '.join(unlike)}")
    rows = [[*key, *(row.get(name, "not run") for name in runs)] for key, row in cells.items()]
    return [Table(["test", "bar", *runs], rows), "", *map(one_line, remarks)] if cells else []


def items_differ(results: Iterable[SuiteResult | None]) -> bool:
    return len({(each.data_sha256, each.selection_sha256) for each in results if each}) > 1


def _height(bar: Bar) -> str:
    ends = {">=": bar.min, "<=": bar.max}
    return ", ".join(f"{sign} {bar.shown(end)}" for sign, end in ends.items() if end is not None)


def _cell(bar: Bar, judged: Gate) -> str:
    if judged.verdict == "invalid":
        return "NO VERDICT"
    low, high = judged.facts.get("low"), judged.facts.get("high")
    interval = "" if low is None or high is None else f" ({bar.shown(low, 3)}-{bar.shown(high, 3)})"
    part = " PARTIAL" if judged.facts.get("partial") else ""
    return f"{judged.verdict.upper()} {bar.shown(judged.facts['value'], 4)}{interval}{part}"
