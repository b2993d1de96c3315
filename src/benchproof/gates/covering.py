"""Whether a bar's metric speaks for all the cases that the bar is about."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Suite, built_in_suites
from benchproof.stats.left_out import Tally, left_out
from benchproof.stats.rows import ATTEMPTED


class Part(NamedTuple):
    """The cases of one suite that a bar is about."""

    result: JsonObject
    # A skipped case has no row to give its slice, so it counts against every slice.
    skipped: int
    read_rows: Callable[[], Iterable[JsonObject]]

    @property
    def attempted(self) -> int:
        return sum(self.result["counts"][outcome] for outcome in ATTEMPTED)


class Coverage(NamedTuple):
    share: float
    # What is left out, in words. Empty if nothing is.
    gaps: str
    notes: list[str]


def coverage(metric: str, parts: Mapping[str, Part], *, is_pooled: bool) -> Coverage:
    """Always out of the same number: the selected cases, whether attempted, declined or skipped."""
    covered, asked, gaps, notes = 0.0, 0, [], []
    for name, part in parts.items():
        where, suite = f"{name}: " * is_pooled, _built_in().get(name)
        tally = None
        if suite and metric in part.result["metrics"]:
            tally = suite.left_out(metric, part.result, part.read_rows())
        if (tally := tally or left_out(metric, part.result, part.read_rows())) is None:
            notes.append(f"{where}{metric} has no `n`, so nothing shows how many cases it covers")
        tally = tally or Tally({None: part.attempted})
        excused = _excused(suite, part) if is_pooled else 0
        if excused:
            notes.append(f"without {excused:,} unsupported cases that {name} does not require")
        lost = {"unsupported": part.result["counts"]["unsupported"] - excused}
        lost["skipped"] = part.skipped
        asked += part.attempted + sum(lost.values())
        # A speed suite's tally is of calls.
        covered += part.attempted * tally[None] / (tally.total() or 1)
        if said := [f"{n:,} {why}" for why, n in [*lost.items(), *tally.items()] if why and n]:
            total = tally.total() + sum(lost.values())
            gaps.append(f"{where}{tally[None]:,} of {total:,} ({', '.join(sorted(said))})")
    return Coverage(covered / (asked or 1), "; ".join(gaps), notes)


def _excused(suite: Suite | None, part: Part) -> int:
    tasks = part.result.get("slices", {}).get("task", {})
    optional = suite.optional_tasks if suite else ()
    return sum(tasks[task]["counts"]["unsupported"] for task in optional if task in tasks)


@cache
def _built_in() -> dict[str, Suite]:
    return {suite.name: suite for suite in built_in_suites()}
