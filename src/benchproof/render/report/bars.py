"""A bar's verdict in words. The verdict itself is the manifest's."""

from collections import defaultdict
from collections.abc import Sequence

from benchproof.core.json_types import JsonObject
from benchproof.render.report.numbers import Axis, written
from benchproof.render.report.runs import Shown
from benchproof.render.scoreboard import gate_name

# A sentence, and "good", "bad" or "unsure".
Reading = tuple[str, str]
TONES = {"pass": "good", "fail": "bad"}
_WORDS = {"pass": "meets the bar", "fail": "misses the bar", "invalid": "no verdict on the bar"}


def tone(verdict: str) -> str:
    return TONES.get(verdict, "unsure")


def bar_ends(bar: JsonObject) -> list[float]:
    return [bar[end] for end in ("min", "max") if bar.get(end) is not None]


def bar_reading(bar: JsonObject) -> Reading:
    ends = {"at least": bar.get("min"), "at most": bar.get("max")}
    limits = [
        f"{say} {written(end, bar['metric'])}" for say, end in ends.items() if end is not None
    ]
    words = _WORDS.get(bar["verdict"], f"{bar['verdict']} on the bar")
    doubt = ", within noise" * ("straddles" in bar["summary"])
    return f"{words} ({' and '.join(limits)}){doubt}", tone(bar["verdict"])


def bar_remarks(run: Shown, bar: JsonObject) -> list[str]:
    """Why it has no verdict, and the warnings of the suites that it judges."""
    why, _, part = bar["summary"].partition("; PARTIAL: ")
    suites = [s for s in bar.get("pooled") or [bar.get("suite")] if s in run.manifest["suites"]]
    warnings = [each for suite in suites for each in run.warnings(suite)]
    if part:
        # The bar's own count spans all its suites.
        warnings = [f"PARTIAL ({part})", *(w for w in warnings if not w.startswith("PARTIAL"))]
    return list(dict.fromkeys([why] * (bar["verdict"] == "invalid") + warnings + bar["notes"]))


def bars_by_test(runs: Sequence[Shown]) -> dict[str, tuple[Axis, dict[Shown, JsonObject]]]:
    found: dict[str, dict[Shown, JsonObject]] = defaultdict(dict)
    for run in runs:
        for bar in run.manifest.get("bars", ()):
            found[bar.get("test") or gate_name(bar)][run] = bar
    return {test: (_axis(list(bars.values())), bars) for test, bars in found.items()}


def _axis(bars: Sequence[JsonObject]) -> Axis:
    values = [bar.get(key) for bar in bars for key in ("value", "low", "high", "min", "max")]
    return Axis.of_metric(bars[0]["metric"], values)
