"""`--pick-best`: the models take turns on ever larger rounds of cases, until one is sure."""

import statistics
from collections import defaultdict
from collections.abc import Generator

import numpy as np
import pytest

from benchproof.core.errors import BadInput
from benchproof.plugin.cold_start import COLD_STARTS
from benchproof.plugin.state import ENTRY, Bench, Entry, Run, usage_errors
from benchproof.plugin.stop_early import Dropping
from benchproof.records import Candidate, Pick, Row, StoppedEarly
from benchproof.stats.picking import CONFIDENCE, Race, round_ends
from benchproof.stats.rows import GRADED
from benchproof.stats.sequential import place

# The samples of each of its cases.
Cluster = list[list[Entry]]


class PickBest(Dropping):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        settings = bench.settings
        if len(bench.runs) < 2:
            raise BadInput("--pick-best chooses among several: give --model for each")
        if settings.margin is None or settings.margin >= 100:
            raise BadInput(
                "--pick-best needs --margin=POINTS, under 100: how far the pick may fall short "
                "of the best, such as 1"
            )
        gates = (settings.baseline, settings.thresholds, settings.tolerance, settings.parity)
        if settings.stop_early or any(each is not None for each in gates):
            raise BadInput("--pick-best leaves cases out, so it takes no gate: gate the pick later")
        if settings.shard or bench.config.getoption("tx", None):
            raise BadInput("--pick-best reads all cases in one order, so it takes no --shard or -n")
        self._margin = settings.margin
        # Each model's clusters, in the one shuffled order.
        self._clusters: list[list[Cluster]] = []
        self._ends: list[int] = []
        self._read = 0
        self._awaited: list[Entry] = []
        self._race: Race | None = None
        bench.listeners.append(self._advance)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        slots = [n for n, item in enumerate(session.items) if ENTRY in item.stash]
        entries = [session.items[slot].stash[ENTRY] for slot in slots]
        with usage_errors():
            for entry in entries:
                if entry.timed or not entry.scored:
                    raise BadInput(
                        f"--pick-best needs scores, and {entry.suite} has none: use --suite"
                    )
        if not entries:
            return
        self._clusters = [self._shuffled(run, entries) for run in self.bench.runs]
        self._race = Race(
            len(self._clusters), self._margin / 100, list(map(len, self._clusters[0]))
        )
        self._ends = round_ends(len(self._clusters[0]))
        collected = {entry: n for n, entry in enumerate(entries)}
        turns, order = list(self._clusters), []
        for start, end in zip([0, *self._ends], self._ends, strict=False):
            for clusters in turns:
                # As collected, the cases of one test are neighbours and share batches.
                order += sorted(_entries(clusters[start:end]), key=collected.__getitem__)
            # The model that ends a round opens the next, which saves a load.
            turns.reverse()
        for slot, entry in zip(slots, order, strict=True):
            session.items[slot] = entry.item
        self._await_round()

    def _shuffled(self, run: Run, entries: list[Entry]) -> list[Cluster]:
        found: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        for each in entries:
            if each.run is run:
                where = place(self.bench.settings.seed, each.suite, each.id, each.group)
                found[where][each.id].append(each)
        return [list(found[where].values()) for where in sorted(found)]

    def _await_round(self) -> None:
        assert self._race
        rounds = (self._clusters[n][self._read : self._ends[0]] for n in self._race.running)
        self._awaited = [entry for clusters in rounds for entry in _entries(clusters)]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self) -> Generator[None]:
        """A case that is skipped, or restored from an earlier run, writes no row to listen for."""
        yield
        self._advance()

    def _advance(self, entry: Entry | None = None, row: Row | None = None) -> None:
        while self._race and self._ends:
            if any(run.stopped for run in self.bench.runs):
                # Those that it has beaten may be better than those that are left.
                self._ends = []
                self.drop([each for clusters in self._clusters for each in _entries(clusters)])
                return
            while self._awaited and _is_over(self._awaited[-1]):
                self._awaited.pop()
            if self._awaited:
                return
            self._look(self._race)

    def _look(self, race: Race) -> None:
        start, self._read, before = self._read, self._ends.pop(0), list(race.running)
        race.add({n: _totals(self._clusters[n][start : self._read]) for n in before})
        for n in before:
            if race.is_sure or n not in race.running:
                self._stop(self.bench.runs[n], self._clusters[n])
        if race.is_sure:
            self._ends = []
        elif self._ends:
            self._await_round()

    def _stop(self, run: Run, clusters: list[Cluster]) -> None:
        suites = defaultdict(list)
        for number, cluster in enumerate(clusters):
            suites[cluster[0][0].suite].append((number, cluster))
        for suite, own in suites.items():
            if dropped := self.drop(_entries([cluster for _, cluster in own])):
                run.stopped_early[suite] = StoppedEarly(
                    not_run=dropped,
                    clusters=sum(number < self._read for number, _ in own),
                    largest_cluster=max(len(cluster) for _, cluster in own),
                )

    # Round the hook that closes the bundles.
    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        if self._race:
            pick = self._pick(self._race)
            for run in self.bench.runs:
                if run.recorder:
                    run.recorder.manifest.pick = pick
        yield

    def _pick(self, race: Race) -> Pick:
        starts, candidates = self.bench.config.stash[COLD_STARTS], []
        for n, run in enumerate(self.bench.runs):
            scores = [s for cluster in self._clusters[n] for s in map(_score, cluster) if s >= 0]
            beaten_by = race.beaten_by.get(n)
            candidates.append(
                Candidate(
                    name=run.model.name,
                    score=statistics.fmean(scores) if scores else None,
                    run=sum(entry.verdict is not None for entry in run.entries),
                    planned=len(run.entries),
                    loads=run.loads,
                    load_seconds=round(starts[run].open_ms / 1000, 1),
                    beaten_by=None if beaten_by is None else self.bench.runs[beaten_by].model.name,
                )
            )
        is_over = race.is_sure or self._read == len(self._clusters[0])
        return Pick(
            leader=candidates[race.leader].name,
            verdict="sure" if race.is_sure else "too close" if is_over else "unfinished",
            margin=self._margin,
            confidence=CONFIDENCE,
            candidates=candidates,
        )


def _entries(clusters: list[Cluster]) -> list[Entry]:
    return [entry for cluster in clusters for samples in cluster for entry in samples]


def _is_over(entry: Entry) -> bool:
    return bool(entry.verdict or entry.skipped)


def _score(samples: list[Entry]) -> float:
    """With partial credit. It is not a number unless every sample was graded."""
    verdicts = [entry.verdict for entry in samples]
    return statistics.fmean(
        (each.score or 0.0) if each and each.outcome in GRADED else np.nan for each in verdicts
    )


def _totals(clusters: list[Cluster]) -> list[float]:
    return [sum(map(_score, cluster)) for cluster in clusters]
