"""`--suite`, `--limit` and `--shard`, and the skips of a guest that was given no model."""

from collections import defaultdict

import pytest

from benchproof.core.errors import BadInput
from benchproof.core.json_types import digest
from benchproof.core.options import flag_of, options_with
from benchproof.core.sampling import gold_labels, stratified_sample
from benchproof.loaders.conventions import check_case_options
from benchproof.plugin.state import ENTRY, SKIPPED_SUITE, Bench, Entry, usage_errors
from benchproof.records.bundle import Bundle
from benchproof.registry import check_suite_names, suites


class Selection:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    # Last, so that --limit samples what -k and -m have left.
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        entries = [item.stash[ENTRY] for item in items if ENTRY in item.stash]
        with usage_errors():
            self._check_options(bool(session.testsfailed))
            kept = self._limited([entry for entry in entries if self._is_selected(entry)])
            self._check_shots(kept)
            # A suite that lacks its data has said so, and may be the one that reads an option.
            if not (self.bench.settings.suite and any(SKIPPED_SUITE in i.stash for i in items)):
                self._check_used(kept)
            if shard := self.bench.settings.shard:
                self.bench.before_sharding = kept
                kept = in_shard(kept, *shard) if kept else []
        if len(kept) < len(entries):
            dropped = {entry.item for entry in entries} - {entry.item for entry in kept}
            config.hook.pytest_deselected(items=[item for item in items if item in dropped])
            items[:] = [item for item in items if item not in dropped]
        if not self.bench.runs:
            for entry in kept:
                entry.item.add_marker(pytest.mark.skip(reason="no model: give --bench-model=NAME"))

    def _check_options(self, has_collection_error: bool) -> None:
        settings, declared = self.bench.settings, self.bench.declared
        check_case_options(settings)
        # --lf leaves whole files uncollected, and their suites unknown.
        if self.bench.config.getoption("lf", False):
            return
        if (own := settings.own_data) and not any(
            suite.reads_user_file if own == "cases" else hasattr(suite.settings, own)
            for suite in declared
        ):
            flag = flag_of(own)
            raise BadInput(f"no test here takes {flag}: give it to `benchproof run`")
        check_suite_names(settings.suite, [*declared, *suites()], self.bench.suites)
        collected = set(self.bench.suites).union(*(suite.names for suite in declared))
        if (absent := set(settings.suite) - collected) and not has_collection_error:
            raise BadInput(f"suite {min(absent)} has no test here: `benchproof run` has them all")

    def _check_used(self, entries: list[Entry]) -> None:
        config, settings = self.bench.config, self.bench.settings
        if settings.cases or config.getoption("lf", False):
            return
        for name, refusal in options_with(type(settings), "if_unused").items():
            ran = (self.bench.suites[entry.suite].declared for entry in entries)
            # Not the settings: those of a regrade are a stored run's, without its timed cases.
            is_given = config.getoption(f"bench_{name}") is not None
            if is_given and not any(suite and hasattr(suite.settings, name) for suite in ran):
                raise BadInput(refusal)

    def _check_shots(self, entries: list[Entry]) -> None:
        """A suite that shows shots says so in its facts. No other may seem to have had any."""
        settings = self.bench.settings
        if settings.shots_from and (settings.shots is None or not settings.cases):
            raise BadInput("--shots-from needs --shots=N, and --cases=FILE")
        for name in {entry.suite for entry in entries} if settings.shots else ():
            if "shots" not in self.bench.suites[name].facts:
                raise BadInput(f"the suite {name} has no examples to show: leave out --shots")

    def _is_selected(self, entry: Entry) -> bool:
        if self.bench.suites[entry.suite].declared:
            return True
        settings = self.bench.settings
        is_named = not settings.suite or entry.suite in settings.suite
        return is_named and not settings.own_data

    def _limited(self, entries: list[Entry]) -> list[Entry]:
        limit, seed = self.bench.settings.limit, self.bench.settings.seed
        if limit is None:
            return entries
        members, labels = defaultdict(list), defaultdict[str, dict[str, tuple[str, ...]]](dict)
        for entry in entries:
            task = entry.case.slices.get("task", "") if entry.case else ""
            members[entry.suite].append((entry.id, task, entry.group or entry.id))
            labels[entry.suite][entry.id] = gold_labels(entry.case)
        chosen = {}
        for suite, each in members.items():
            chosen[suite] = stratified_sample(each, limit, seed, labels[suite])
            # The sample once ignored labels, and a baseline or a run from then must get its cases.
            if known := self._selections(suite):
                samples = (chosen[suite], stratified_sample(each, limit, seed))
                rows = {(entry.id, entry.sample) for entry in entries if entry.suite == suite}
                fits = (ids for ids in samples if known & _hashes(ids, rows))
                chosen[suite] = next(fits, chosen[suite])
        return [entry for entry in entries if entry.id in chosen[entry.suite]]

    def _selections(self, suite: str) -> set[str]:
        """The hashes of what the runs to resume selected, or else the baseline's run."""
        bench, named = self.bench, self.bench.settings.resume
        if named is None:
            accepted = bench.baseline.suites.get(suite) if bench.baseline else None
            return {digest(sorted(accepted))} if accepted else set()
        bundles = [each for run in named for each in Bundle.matching(run, bench.results_dir)]
        manifests = (each.manifest() for each in bundles or Bundle.all_in(bench.results_dir))
        plans = (each.shard.whole if each.shard else each.suites for each in manifests)
        return {plan[suite].selection_sha256 for plan in plans if suite in plan}


def _hashes(ids: set[str], rows: set[tuple[str, int]]) -> set[str]:
    """Of a selection's cases, and as a manifest has it, with an id for each sample."""
    return {digest(sorted(ids)), digest(sorted(id for id, _ in rows if id in ids))}


def in_shard(entries: list[Entry], index: int, count: int) -> list[Entry]:
    """Cases are dealt out in turn, a group as one. The first shard has all that are timed."""
    hands = sorted({_hand(entry) for entry in entries if not entry.timed})
    shard_of = {hand: place % count + 1 for place, hand in enumerate(hands)}
    if count > max(len(hands), 1):
        raise BadInput(f"there are cases for {max(len(hands), 1)} shards at most, not for {count}")
    return [entry for entry in entries if index == (1 if entry.timed else shard_of[_hand(entry)])]


def _hand(entry: Entry) -> tuple[str, str]:
    return entry.suite, entry.group or entry.id
