"""Whether a bar's metric speaks for all the cases that the bar is about."""

from collections.abc import Mapping
from typing import NamedTuple

from benchproof import registry
from benchproof.gates.gate import ReadRows
from benchproof.records import Figures, Remark
from benchproof.stats.left_out import Tally, left_out
from benchproof.suite import Suite


class Part(NamedTuple):
    """The cases of one suite that a bar is about."""

    result: Figures
    # A skipped case has no row to give its slice, so it counts against every slice.
    skipped: int
    read_rows: ReadRows
    # Of a metric that was worked out for one bar.
    tally: Tally | None = None

    @property
    def attempted(self) -> int:
        return self.result.counts.graded + self.result.counts.measured


class Coverage(NamedTuple):
    share: float
    # What is left out, in words. Empty if nothing is.
    gaps: str
    notes: list[Remark]


def coverage(metric: str, parts: Mapping[str, Part], *, is_pooled: bool) -> Coverage:
    """Always out of the same number: the selected cases, whether attempted, declined or skipped."""
    covered, asked, gaps, notes = 0.0, 0, [], []
    installed = {suite.name: suite for suite in registry.suites()}
    for name, part in parts.items():
        where, suite = f"{name}: " * is_pooled, installed.get(name)
        tally = part.tally
        if not tally and suite and metric in part.result.metrics:
            tally = suite.left_out(metric, part.result, part.read_rows())
        if (tally := tally or left_out(metric, part.result, part.read_rows())) is None:
            notes.append(f"{where}{metric} has no `n`, so nothing shows how many cases it covers")
        tally = tally or Tally({None: part.attempted})
        excused = _excused(suite, part) if is_pooled else 0
        if excused:
            notes.append(f"without {excused:,} unsupported cases that {name} does not require")
        lost = {"unsupported": part.result.counts.unsupported - excused, "skipped": part.skipped}
        asked += part.attempted + sum(lost.values())
        # A suite's own tally may be of calls.
        covered += part.attempted * tally[None] / (tally.total() or 1)
        if said := [f"{n:,} {why}" for why, n in [*lost.items(), *tally.items()] if why and n]:
            total = tally.total() + sum(lost.values())
            gaps.append(f"{where}{tally[None]:,} of {total:,} ({', '.join(sorted(said))})")
    return Coverage(covered / (asked or 1), "; ".join(gaps), list(map(Remark, notes)))


def _excused(suite: Suite | None, part: Part) -> int:
    tasks = part.result.slices.get("task", {})
    optional = suite.optional_tasks if suite else ()
    return sum(tasks[task].counts.unsupported for task in optional if task in tasks)
