"""Opens each run's bundle before the first case, and closes it after the last."""

from collections import Counter, defaultdict
from collections.abc import Generator

import pytest

from benchproof.errors import BadInput
from benchproof.evidence.bundle import Bundle
from benchproof.evidence.recorder import Recorder
from benchproof.needs import Needs
from benchproof.options import recorded
from benchproof.plain import JsonObject, digest
from benchproof.plugin.resume import restore
from benchproof.plugin.state import ENTRY, SKIPPED_SUITE, Bench, Run, usage_errors


class Evidence:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        if getattr(bench.config.option, "numprocesses", None) or bench.config.getoption("tx", None):
            with usage_errors():
                raise BadInput("a model's run cannot be spread over xdist workers: drop -n")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        option = session.config.option
        for position, item in enumerate(session.items):
            if (entry := item.stash.get(ENTRY, None)) and entry.run:
                entry.position = position
                entry.run.entries.append(entry)
        skipped = dict(i.stash[SKIPPED_SUITE] for i in session.items if SKIPPED_SUITE in i.stash)
        will_abort = session.testsfailed and not option.continue_on_collection_errors
        if not (option.collectonly or will_abort):
            with usage_errors():
                for run in self.bench.runs:
                    if run.entries or skipped:
                        self._prepare(run, self._plan(run, skipped))
        return (yield)

    def _prepare(self, run: Run, plan: JsonObject) -> None:
        settings, config = self.bench.settings, self.bench.config
        is_debugging = config.getoption("usepdb", False) or config.getoption("trace", False)
        run.needs = Needs(
            cases=[entry.case for entry in run.entries if entry.case],
            concurrency=1 if is_debugging else settings.concurrency,
        )
        if settings.resume is None:
            bundle, earlier = (
                Bundle.new(self.bench.results_dir, settings.label or run.model.name),
                None,
            )
        else:
            bundle, earlier = restore(self.bench, run, plan)
        if not settings.plan and not config.getoption("setuponly", False):
            run.recorder = Recorder(bundle, plan, config.invocation_params.dir, earlier)

    def _plan(self, run: Run, skipped: dict[str, str]) -> JsonObject:
        settings, config = self.bench.settings, self.bench.config
        selected = defaultdict(list)
        for entry in run.entries:
            selected[entry.suite].append(entry.id)
        return {
            "backend": {"name": run.model.backend, "model": run.model.model, "is_model": None},
            "settings": recorded(settings, "settings") | recorded(run.model, "settings"),
            "invocation": recorded(settings, "invocation") | recorded(run.model, "invocation"),
            "selection": {
                "keyword": config.option.keyword or None,
                "markers": config.option.markexpr or None,
                "last_failed": bool(config.getoption("lf", False)),
            },
            "skipped": dict(skipped),
            "suites": {name: self._suite_plan(name, ids) for name, ids in selected.items()},
        }

    def _suite_plan(self, name: str, ids: list[str]) -> JsonObject:
        """Sizes count rows: cases times samples."""
        suite = self.bench.suites[name]
        return {
            "data_sha256": digest(suite.hashes),
            "selection_sha256": digest(sorted(ids)),
            "scorer_version": suite.declared.scorer_version if suite.declared else 1,
            "available": len(suite.hashes) * self.bench.samples(suite.declared),
            "planned": len(ids),
            "notes": list(suite.notes),
            **({"facts": dict(suite.facts)} if suite.facts else {}),
        }

    # Last, so that the backend has been closed and has said all it knows.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.bench.cancel_bodies()
        reporters = {suite.name: suite.report for suite in self.bench.declared if suite.report}
        for run in self.bench.runs:
            if run.recorder:
                skips = Counter((e.suite, e.skipped) for e in run.entries if e.skipped)
                # Each suite keeps its commonest reason.
                for (suite, reason), count in reversed(skips.most_common()):
                    run.recorder.manifest["skipped"][suite] = f"{count} cases: {reason}"
                run.recorder.close(skips.total(), run.stopped, reporters)
            if not run.is_complete and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
