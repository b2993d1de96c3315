"""Opens each run's bundle before the first case, and closes it after the last."""

import traceback
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable
from contextlib import ExitStack
from functools import partial

import pytest

from benchproof import registry
from benchproof.audit.resuming import find_earlier
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, digest, encodable
from benchproof.core.masking import scrubbed
from benchproof.core.options import Section, recorded
from benchproof.core.outputs import JUNIT, check_output
from benchproof.core.terminal import printable
from benchproof.plugin import internals
from benchproof.plugin.recorder import Recorder
from benchproof.plugin.resume import restore
from benchproof.plugin.state import ENTRY, SKIPPED_SUITE, Bench, Entry, Run, usage_errors
from benchproof.records import (
    BackendInfo,
    Manifest,
    Remark,
    Selected,
    Selection,
    Shard,
    SuiteResult,
)
from benchproof.records.bundle import Bundle, as_stored
from benchproof.records.sources import code_sha256, is_built_in, with_conftests
from benchproof.render.scoreboard import title


def _ids(entries: Iterable[Entry]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for entry in entries:
        ids[entry.suite].append(entry.id)
    return ids


def _selection(ids: list[str]) -> Selected:
    return Selected(selection_sha256=digest(sorted(ids)), planned=len(ids))


class Evidence:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._has_begun = False
        self._failed_teardowns: set[str] = set()
        self._claims = ExitStack()
        bench.config.add_cleanup(self._claims.close)
        # What went wrong while the run was closing, for the terminal.
        self._tracebacks: dict[str, str] = {}
        if junit := bench.config.getoption("xmlpath", None):
            check_output(bench.path(junit), JUNIT)
        named = " ".join(map(str, (*bench.config.invocation_params.args, bench.results_dir)))
        if bench.config.getoption("tx", None) and encodable(named) != named:
            raise BadInput("xdist cannot pass on a name that is not UTF-8: rename it, or drop -n")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        option = session.config.option
        self.bench.assign(session.items)
        skipped = dict(i.stash[SKIPPED_SUITE] for i in session.items if SKIPPED_SUITE in i.stash)
        will_abort = session.testsfailed and not option.continue_on_collection_errors
        if not (option.collectonly or will_abort):
            with usage_errors():
                for run in self.bench.runs:
                    if run.entries or skipped:
                        self._prepare(run, as_stored(self._plan(run, skipped)))
            self._has_begun = not (self.bench.settings.plan or option.setuponly)
        return (yield)

    def _prepare(self, run: Run, plan: Manifest) -> None:
        settings, config = self.bench.settings, self.bench.config
        if settings.resume is None:
            bundle = Bundle.new(self.bench.results_dir, settings.label or run.model.name)
        else:
            bundle = find_earlier(settings.resume, self.bench.results_dir, plan)
            if any(each.recorder and each.recorder.bundle == bundle for each in self.bench.runs):
                raise BadInput(f"{bundle.run_id} is one model's run: name one for each, or none")
        will_write = not settings.plan and not config.getoption("setuponly", False)
        if will_write:
            self._claims.enter_context(bundle.claimed())
        earlier = None if settings.resume is None else restore(run, bundle, plan)
        if will_write:
            if earlier:
                from benchproof.plugin.rehearsal import check_same_requests

                check_same_requests(self.bench, run, bundle, earlier, plan)
            run.recorder = Recorder(bundle, plan, config.invocation_params.dir, earlier)

    def _plan(self, run: Run, skipped: dict[str, str]) -> Manifest:
        """The manifest before the first case. Its recorder adds the name and the circumstances."""
        settings, config, selected = self.bench.settings, self.bench.config, _ids(run.entries)
        whole = _ids(entry for entry in self.bench.before_sharding if entry.run is run)
        # Every shard lists every suite, so that a merge can compare them.
        suites = {name: self._suite_plan(name, selected[name]) for name in list(whole or selected)}
        for name, source in self._own_sources(run).items():
            suites[name].source_sha256 = source

        def options(section: Section) -> JsonObject:
            given = recorded(settings, section) | recorded(run.model, section)
            return registry.relevant(given, suites, run.model.backend)

        plan = Manifest(
            run_id="",
            started="",
            backend=BackendInfo(name=run.model.backend, model=run.model.model, is_model=None),
            settings=options("settings"),
            invocation=options("invocation"),
            selection=Selection(
                keyword=config.option.keyword or None,
                markers=config.option.markexpr or None,
                last_failed=bool(config.getoption("lf", False)),
            ),
            skipped={name: Remark(why, "skipped") for name, why in skipped.items()},
            suites=suites,
        )
        if self.bench.gating:
            plan.gating = self.bench.gating.replace(narrowed_by=self.bench.narrowed_by)
        if settings.shard:
            selections = {name: _selection(ids) for name, ids in whole.items()}
            plan.shard = Shard(index=settings.shard[0], count=settings.shard[1], whole=selections)
        # Not by name, as a user's case file may be named like a suite that has bars.
        declared = (self.bench.suites[name].declared for name in suites)
        if with_bars := [suite for suite in declared if suite and suite.bars]:
            from benchproof.gates.shipped import awaiting_verdict

            plan.bars = awaiting_verdict(with_bars, suites)
        return plan

    def _own_sources(self, run: Run) -> dict[str, str]:
        """A user's test may word its own prompts, which no hash of its cases shows."""
        tests, root = defaultdict(set), self.bench.config.rootpath
        for entry in self.bench.before_sharding or run.entries:
            if entry.run is run:
                tests[entry.suite].add(entry.item.path)
        own = {name: paths for name, paths in tests.items() if not all(map(is_built_in, paths))}
        return {name: code_sha256(with_conftests(paths, root), root) for name, paths in own.items()}

    def _suite_plan(self, name: str, ids: list[str]) -> SuiteResult:
        suite = self.bench.suites[name]
        return SuiteResult.planned_as(
            data_sha256=digest(suite.hashes),
            **_selection(ids).to_json(),
            scorer_version=suite.declared.scorer_version if suite.declared else 1,
            available=len(suite.hashes) * self.bench.samples(suite.declared),
            notes=list(map(Remark.of, suite.notes)),
            facts=dict(suite.facts),
        )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown" and report.failed:
            self._failed_teardowns.add(report.nodeid)

    def _has_failed_teardown(self, run: Run, session: pytest.Session) -> bool:
        """The session's fixtures end with its last test, which may be one that uses no model."""
        if not self._failed_teardowns:
            return False
        last = [item for item in session.items[-1:] if ENTRY not in item.stash]
        items = [*(entry.item for entry in run.entries), *last]
        return any(item.nodeid in self._failed_teardowns for item in items)

    # First, so that the gates are reported before JUnit's file is written.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        bench = self.bench
        # After an interruption the backend is still open, and has not said all it knows.
        has_torn_down = self._tear_down(session)
        bench.cancel_bodies()
        reporters = {suite.name: suite.report for suite in bench.declared if suite.report}
        has_gates = bool(bench.gating)
        for run in bench.runs:
            if run.recorder:
                skips = Counter((e.suite, e.skipped) for e in run.entries if e.skipped)
                # Each suite keeps its commonest reason.
                for (suite, reason), count in reversed(skips.most_common()):
                    why = Remark.counting(f"{{n}} cases: {reason}", "skipped", n=count)
                    run.recorder.manifest.skipped[suite] = why
                judge = partial(self._judge, run, run.recorder.bundle)
                run.recorder.close(
                    skips.total(),
                    run.stopped_summary,
                    reporters,
                    run.stopped_early,
                    judge,
                    failed_teardown=not has_torn_down or self._has_failed_teardown(run, session),
                    is_void=run.is_void,
                )
                for name, said in run.recorder.failed_reports.items():
                    self._tracebacks[f"the report function of the suite {name} failed"] = said
                backend = title(run.recorder.manifest.backend)
                internals.add_junit_property(session.config, "benchproof_backend", backend)
                has_gates = has_gates or bool(run.recorder.manifest.gates)
            if not run.is_complete and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if self._has_begun and (has_gates or bench.settings.job_summary):
            from benchproof.plugin.gate_reports import report_gates

            report_gates(bench, session)

    def _tear_down(self, session: pytest.Session) -> bool:
        """Whatever a fixture raises, even a further Ctrl-C, the bundles must still be closed."""
        try:
            internals.tear_down(session)
        except BaseException:
            self._tracebacks["a fixture failed in its teardown"] = scrubbed(traceback.format_exc())
            # pytest would go on with the other fixtures, outside any guard.
            if internals.is_set_up(session):
                self._tear_down(session)
            return False
        return True

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for what, said in self._tracebacks.items():
            terminalreporter.write_sep("=", printable(what), red=True)
            terminalreporter.line(printable(said))

    def _judge(self, run: Run, bundle: Bundle, manifest: Manifest) -> Manifest:
        """Pinned answers are a gate that no option asks for."""
        suites = manifest.suites.values()
        has_pins = any("parity_agreement" in suite.metrics for suite in suites)
        has_gaps = any(s.counts.unsupported for s in suites) or manifest.skipped
        if not (self.bench.gating or has_pins or (has_gaps and run.pinned)):
            return manifest
        from benchproof.plugin.gate_reports import judged

        return judged(self.bench, run, bundle, manifest)
