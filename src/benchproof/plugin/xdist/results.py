"""What the workers send about one model, put into its one bundle."""

import time
from typing import Literal

import pytest

from benchproof.audit.resuming import model_differences
from benchproof.core.errors import BadInput, CallFailed
from benchproof.core.json_types import JsonObject
from benchproof.plugin.lifecycle import begin, finish, keep
from benchproof.plugin.state import ENTRY, Bench, Entry, Run
from benchproof.records import BackendInfo, Remark, added_up
from benchproof.records.raw import decode_row
from benchproof.records.verdicts import Verdict

_CRASHED = "it crashed its worker, also when it ran alone"


def _report_failure(item: pytest.Item, why: str, when: Literal["call", "teardown"]) -> None:
    report = pytest.TestReport(item.id, item.location, {}, "failed", why, when)
    item.ihook.pytest_runtest_logreport(report=report)


class RunResults:
    def __init__(self, bench: Bench, run: Run) -> None:
        self.bench, self.run = bench, run
        # Of all workers together.
        self.concurrency = 1
        self.is_stopping = False
        self._backend: BackendInfo | None = None
        self._workers: list[JsonObject] = []
        self._remarks: list[Remark] = []

    def opened(self, worker: str, backend: BackendInfo, concurrency: int) -> None:
        self.concurrency = concurrency
        if self._backend is None and self.run.recorder:
            self.run.recorder.describe(backend, concurrency)
            self._backend, self.run.opened_at = backend, time.monotonic()
        elif self._backend and (changes := model_differences(self._backend, backend)):
            raise BadInput(f"worker {worker} has another model: {'; '.join(changes)}")

    def record(self, entry: Entry, encoded: bytes) -> None:
        row = decode_row(encoded)
        entry.verdict = Verdict.of_row(row)
        keep(self.bench, entry, row)

    def crashed(self, item: pytest.Item) -> None:
        if entry := item.stash.get(ENTRY, None):
            begin(entry)
            finish(self.bench, entry, CallFailed(_CRASHED))
        _report_failure(item, _CRASHED, "call")

    def crashed_in_teardown(self, last: pytest.Item) -> None:
        _report_failure(last, "its worker crashed while fixtures were torn down", "teardown")

    def closed(self, backend: BackendInfo, hardware: JsonObject, packages: JsonObject) -> None:
        observed = {"observed": backend.observed} if backend.observed else {}
        self._workers.append({"hardware": hardware, "packages": packages, **observed})
        self._remarks += backend.remarks

    def finish(self) -> None:
        run = self.run
        if run.stopped and not (run.opened_at or run.is_void) and len(self.bench.runs) == 1:
            raise BadInput(run.stopped)
        if run.recorder and self._workers:
            manifest = run.recorder.manifest
            manifest.workers = self._workers
            manifest.packages |= self._workers[0]["packages"]
            manifest.backend.remarks = added_up([*manifest.backend.remarks, *self._remarks])
