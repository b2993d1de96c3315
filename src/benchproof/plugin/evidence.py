"""Opens each run's bundle before the first case, and closes it after the last."""

from collections import Counter, defaultdict
from collections.abc import Generator

import pytest

from benchproof.errors import BadInput
from benchproof.evidence.bundle import Bundle
from benchproof.evidence.recorder import Recorder, SuitePlan
from benchproof.needs import Needs
from benchproof.options import recorded
from benchproof.plain import JsonObject, digest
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
        is_debugging = getattr(option, "usepdb", False) or getattr(option, "trace", False)
        for run in self.bench.runs:
            run.needs = Needs(
                cases=[entry.case for entry in run.entries if entry.case],
                concurrency=1 if is_debugging else self.bench.settings.concurrency,
            )
        skipped = dict(i.stash[SKIPPED_SUITE] for i in session.items if SKIPPED_SUITE in i.stash)
        will_abort = session.testsfailed and not option.continue_on_collection_errors
        if not (option.collectonly or getattr(option, "setuponly", False) or will_abort):
            with usage_errors():
                for run in self.bench.runs:
                    if run.entries or skipped:
                        run.recorder = self._open(run, skipped)
        return (yield)

    def _open(self, run: Run, skipped: dict[str, str]) -> Recorder:
        settings, config = self.bench.settings, self.bench.config
        facts: JsonObject = {
            "backend": {"name": run.model.backend, "model": run.model.model, "is_model": None},
            "settings": recorded(settings, "settings") | recorded(run.model, "settings"),
            "invocation": recorded(settings, "invocation") | recorded(run.model, "invocation"),
            "selection": {
                "keyword": config.option.keyword or None,
                "markers": config.option.markexpr or None,
                "last_failed": bool(config.getoption("lf", False)),
            },
            "skipped": skipped,
        }
        bundle = Bundle.new(self.bench.results_dir, settings.label or run.model.name)
        return Recorder(bundle, self._plans(run), facts, config.invocation_params.dir)

    def _plans(self, run: Run) -> dict[str, SuitePlan]:
        selected = defaultdict(list)
        for entry in run.entries:
            selected[entry.suite].append(entry.id)
        plans = {}
        for name, ids in selected.items():
            suite = self.bench.suites[name]
            plans[name] = SuitePlan(
                data_sha256=digest(suite.hashes),
                selection_sha256=digest(sorted(ids)),
                scorer_version=suite.declared.scorer_version if suite.declared else 1,
                available=len(suite.hashes),
                planned=len(ids),
                notes=suite.notes,
            )
        return plans

    # Last, so that the backend has been closed and has said all it knows.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.bench.cancel_bodies()
        for run in self.bench.runs:
            is_complete = (
                not run.stopped if run.recorder is None else self._close(run, run.recorder)
            )
            if not is_complete and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _close(self, run: Run, recorder: Recorder) -> bool:
        try:
            recorder.close(Counter(e.suite for e in run.entries if e.skipped), run.stopped)
        except OSError as fault:
            why = f"cannot write the manifest: {fault.strerror}"
            recorder.manifest |= {"status": "incomplete", "status_reason": why}
        return bool(recorder.manifest["status"] == "complete")
