"""`--stop-early`: shuffles each suite, and drops its other cases once the verdict is sure."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass

import pytest

from benchproof.gates.aligning import aligned, collected, identities
from benchproof.gates.baseline import Baseline
from benchproof.gates.edits import score
from benchproof.gates.matching import is_declined, outgrown
from benchproof.gates.regression import has_partial_credit
from benchproof.plugin import internals
from benchproof.plugin.state import ENTRY, Bench, Entry, Run
from benchproof.records import Row, StoppedEarly
from benchproof.stats.main_score import case_score
from benchproof.stats.sequential import MarginTest, place

# A batch's calls are all made before any is read, so batches start small and grow with the run.
_FIRST_WAVE = 16
_WAVE_SHARE = 8

# Each item's score in the baseline, and its samples in this run.
Cluster = list[tuple[float, list[Entry]]]


@dataclass
class _Watch:
    entries: list[Entry]
    unread: deque[Cluster]
    largest_cluster: int
    test: MarginTest
    # The test counts partial credit. Its pass says nothing of pinned answers, nor of accuracy once
    # the two scores differ, so with either it stops only to fail.
    may_pass: bool
    rows: int = 0


class Dropping:
    """A feature that calls off cases while the run goes on."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    def drop(self, entries: list[Entry]) -> int:
        """How many were dropped. Cases in flight are already being paid for, so they finish."""
        waiting = [
            entry
            for entry in entries
            if not (entry.verdict or entry.attempt or entry.skipped or entry.dropped)
            and entry not in self.bench.tasks
        ]
        for entry in waiting:
            entry.dropped = True
        if waiting:
            waiting[0].item.session.testscollected -= len(waiting)
            self.bench.config.hook.pytest_deselected(items=[entry.item for entry in waiting])
        return len(waiting)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        if (entry := item.stash.get(ENTRY, None)) is None or not entry.dropped:
            return None
        # The last case that ran left its module and fixtures standing for this one.
        internals.tear_down(item.session, keeping=nextitem)
        return True


class StopEarly(Dropping):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._watches: dict[tuple[Run, str], _Watch] = {}
        bench.listeners.append(self._read)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        assert self.bench.baseline is not None
        suites: dict[tuple[Run, str], list[tuple[int, Entry]]] = defaultdict(list)
        for slot, item in enumerate(session.items):
            if (entry := item.stash.get(ENTRY, None)) and entry.run:
                suites[entry.run, entry.suite].append((slot, entry))
        for (run, suite), members in suites.items():
            if suite in self.bench.baseline.suites:
                shuffled = sorted((entry for _, entry in members), key=self._place)
                for (slot, _), entry in zip(members, shuffled, strict=True):
                    session.items[slot] = entry.item
                self._watch(run, suite, shuffled, self.bench.baseline)

    def _place(self, entry: Entry) -> str:
        return place(self.bench.settings.seed, entry.suite, entry.id, entry.group)

    def _watch(self, run: Run, suite: str, entries: list[Entry], baseline: Baseline) -> None:
        cases, known = self.bench.suites[suite], identities(baseline.suites[suite])
        today = collected(cases.hashes, cases.subjects)
        ids = aligned(known, today)
        # Only a row can show what a relabelled case had earned, and only all the rows what the
        # loss of a case might hide.
        if len(ids) < len(known) or any(
            known[old].item != today[new].item for old, new in ids.items()
        ):
            return
        accepted = {new: baseline.suites[suite][old] for old, new in ids.items()}
        samples: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            samples[entry.id].append(entry)
        clusters: dict[str, Cluster] = defaultdict(list)
        for id, item in samples.items():
            if id in accepted and (before := score(accepted[id], by_credit=True)) is not None:
                clusters[self._place(item[0])].append((before, item))
        # Only their rows would show the gate that the baseline lacks these cases.
        unjudged = sum(id not in accepted or is_declined(accepted[id]) for id in samples)
        if clusters and not outgrown(baseline, suite, unjudged):
            largest = max(map(len, clusters.values()))
            test = MarginTest((self.bench.settings.margin or 0) / 100, largest)
            has_more = any(map(run.is_pinned, entries)) or any(
                map(has_partial_credit, accepted.values())
            )
            watch = _Watch(entries, deque(clusters.values()), largest, test, may_pass=not has_more)
            self._watches[run, suite] = watch
            self._set_wave(run, 0)

    def _set_wave(self, run: Run, rows: int) -> None:
        if self.bench.settings.concurrency is None:
            run.wave = wave_after(rows)

    def _read(self, entry: Entry, row: Row) -> None:
        """Reads as far as the shuffled order has no gap. Quick answers are not a fair sample."""
        assert entry.run is not None
        if (watch := self._watches.get((entry.run, entry.suite))) is None:
            return
        watch.rows += 1
        self._set_wave(entry.run, watch.rows)
        while watch.unread and not watch.test.verdict:
            # A case that is declined, skipped or failed blocks the way for good.
            if (change := _change(watch.unread[0], by_credit=True)) is None:
                return
            watch.may_pass &= change == _change(watch.unread[0], by_credit=False)
            verdict = watch.test.add(change, len(watch.unread.popleft()))
            if verdict == "fail" or (verdict and watch.may_pass):
                self._stop(entry.run, entry.suite, watch)

    def _stop(self, run: Run, suite: str, watch: _Watch) -> None:
        if dropped := self.drop(watch.entries):
            run.stopped_early[suite] = StoppedEarly(
                not_run=dropped, clusters=watch.test.clusters, largest_cluster=watch.largest_cluster
            )
        self._set_wave(run, 0)


def wave_after(rows: int) -> int:
    return max(_FIRST_WAVE, rows // _WAVE_SHARE)


def _change(cluster: Cluster, *, by_credit: bool) -> float | None:
    changes = []
    for before, samples in reversed(cluster):
        found = ((e.verdict.outcome, e.verdict.score) if e.verdict else ("", None) for e in samples)
        if (after := case_score(found, by_credit=by_credit)) is None:
            return None
        changes.append(after - before)
    return math.fsum(changes)
