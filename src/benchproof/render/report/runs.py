"""The runs of a page, each with the name, letter and colour that it has throughout."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

from benchproof import registry
from benchproof.audit.compare.candidates import Candidate
from benchproof.audit.compare.runs import StoredRun
from benchproof.records import Manifest, Metric, Remark, Scores
from benchproof.render.report import terms
from benchproof.render.scoreboard import ABSENT, why_incomplete
from benchproof.stats.remarks import backend_remarks, suite_remarks, warnings
from benchproof.suite import Display

_COLOURS = 8
# `warnings` has these kinds in words of its own.
_OF_A_PART = ("partial", "stopped_early")


@dataclass(frozen=True, eq=False)
class Shown:
    place: int
    name: str
    candidate: str
    stored: StoredRun

    @property
    def manifest(self) -> Manifest:
        return self.stored.manifest

    @property
    def letter(self) -> str:
        laps, place = divmod(self.place, len(ascii_uppercase))
        return ascii_uppercase[place] + str(laps + 1 if laps else "")

    @property
    def colour(self) -> str:
        return f"run{self.place % _COLOURS}"

    def metric(self, suite: str, name: str) -> Metric:
        return self.manifest.suites[suite].metrics.get(name, ABSENT)

    def has(self, suite: str, metric: str) -> bool:
        return self.metric(suite, metric).value is not None

    def display(self, suite: str) -> Display:
        return self._displays.get(suite, Display())

    @cached_property
    def _displays(self) -> dict[str, Display]:
        # A user's case file may have a suite's name, but has none of its own metrics.
        ran = {name: each for name, each in self.manifest.suites.items() if each.has_report}
        installed = (suite for suite in registry.suites(ran) if suite.name in ran)
        return {suite.name: suite.display(ran[suite.name].metrics) for suite in installed}

    def meaning(self, suite: str, metric: str) -> str:
        return self.display(suite).terms.get(metric) or terms.meaning(metric)

    def findings(self, suite: str) -> list[str]:
        found, replaced = self.manifest.suites[suite].findings, self.display(suite).replaces
        return [each.text for each in found if each.kind not in replaced]

    def slices(self, suite: str) -> dict[str, dict[str, Scores]]:
        """Without a kind whose only slice is the whole suite."""
        result = self.manifest.suites[suite]
        return {
            kind: slices
            for kind, slices in result.slices.items()
            if [each.counts for each in slices.values()] != [result.counts]
        }

    def caveats(self) -> list[Remark]:
        """What holds for the whole run."""
        manifest = self.manifest
        said = []
        if not manifest.is_complete:
            said.append(f"INCOMPLETE: {why_incomplete(manifest)}")
        total = len(manifest.suites)
        if partial := sum(result.partial for result in manifest.suites.values()):
            said.append("PARTIAL" + f" on {partial} of {total} suites" * (partial < total))
        return [*backend_remarks(manifest.backend), *map(Remark.warning, said)]

    def warnings(self, suite: str) -> list[Remark]:
        """What must stand beside every figure of this suite."""
        return [remark for remark in self.remarks(suite) if remark.is_warning]

    def remarks(self, suite: str) -> list[Remark]:
        """As beside the score in the terminal."""
        result = self.manifest.suites[suite]
        own = [each for each in suite_remarks(result) if each.kind not in _OF_A_PART]
        left_out = {"UNSUPPORTED": result.counts.unsupported, "ERRORS": result.counts.error}
        counted = [
            Remark.warning(f"{said}: {n:,}", said.lower()) for said, n in left_out.items() if n
        ]
        return list(dict.fromkeys([*warnings(self.manifest, suite), *counted, *own]))


def shown_runs(candidates: Sequence[Candidate]) -> list[Shown]:
    named = [
        (f"{each.name} #{number}" if len(each.runs) > 1 else each.name, each.name, run)
        for each in candidates
        for number, run in enumerate(each.runs, 1)
    ]
    return [Shown(place, *each) for place, each in enumerate(named)]


def by_suite(runs: Sequence[Shown]) -> dict[str, list[Shown]]:
    names = dict.fromkeys(name for run in runs for name in run.manifest.suites)
    return {name: [run for run in runs if name in run.manifest.suites] for name in names}
