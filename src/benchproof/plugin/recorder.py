"""Writes one run's bundle, from its first manifest to its last."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from benchproof.audit.resuming import check_same_model, model_differences
from benchproof.core.errors import BadInput
from benchproof.records import BackendInfo, Manifest, Remark, Row, StoppedEarly
from benchproof.records.bundle import Bundle
from benchproof.records.environment import git_state, hardware, loaded_packages
from benchproof.records.raw import RawWriter
from benchproof.stats.figures import figures_of, report_faults
from benchproof.suite import Reporter


class Recorder:
    """A resumed bundle is left as it was until its model has proved to be the same."""

    def __init__(
        self, bundle: Bundle, plan: Manifest, project: Path, earlier: Manifest | None
    ) -> None:
        """`plan` is what the manifest knows before the first case. The bundle must be claimed."""
        self.bundle = bundle
        self._earlier = earlier
        self.is_writing = earlier is None
        # For each suite whose own report failed, the traceback.
        self.failed_reports: dict[str, str] = {}
        self.manifest = plan.replace(
            run_id=bundle.run_id,
            started=earlier.started if earlier else _now(),
            resumed=[*earlier.resumed, _now()] if earlier else [],
            git=git_state(project),
            packages=loaded_packages(),
            hardware=hardware(),
        )
        with self.bundle.writing():
            bundle.folder.mkdir(parents=True, exist_ok=True)
            self._raw = RawWriter(bundle.raw_path)
            if self.is_writing:
                bundle.write_manifest(self.manifest)

    def describe(self, backend: BackendInfo, concurrency: int) -> None:
        # Once loaded, its files may have been written over, as a training run's checkpoint is.
        was_loaded = self.manifest.backend.is_model is not None
        if was_loaded and (changes := model_differences(self.manifest.backend, backend)):
            raise BadInput(f"the model has changed since it was last loaded: {'; '.join(changes)}")
        self.manifest.backend = backend
        self.manifest.invocation["concurrency"] = concurrency
        if self._earlier:
            check_same_model(self._earlier, backend)
        with self.bundle.writing():
            self.bundle.write_manifest(self.manifest)
            if not self.is_writing:
                self._raw.drop_errors()
        self.is_writing = True

    def append(self, row: Row) -> None:
        if self.is_writing:
            self._raw.append(row)

    def abandon(self) -> None:
        """For a run that could not start: it leaves nothing that looks like a result."""
        self._raw.close()
        if not self._earlier:
            self.bundle.raw_path.unlink()
            self.bundle.manifest_path.unlink()

    def close(
        self,
        skipped_cases: int,
        stopped: str | None,
        reporters: Mapping[str, Reporter],
        stopped_early: Mapping[str, StoppedEarly],
        judge: Callable[[Manifest], Manifest],
        *,
        failed_teardown: bool = False,
        is_void: bool = False,
    ) -> None:
        """Work out every figure from the file itself, and check it against the plan.

        `judge` gets the finished manifest, and returns it with its gates. `stopped` is stored, so
        it must quote no server.
        """
        if self._earlier and not self.is_writing:
            self._raw.close()
            self.manifest = self._earlier
            return
        manifest = self.manifest
        figures = figures_of(self.bundle.rows(), reporters, self.failed_reports)
        manifest.suites = {
            name: plan.with_figures(figures.get(name)).replace(
                stopped_early=stopped_early.get(name)
            )
            for name, plan in manifest.suites.items()
        }
        not_needed = sum(stop.not_run for stop in stopped_early.values())
        faults = _shortfalls(manifest, skipped_cases + not_needed)
        if failed_teardown:
            faults.append("a fixture failed in its teardown")
        if is_void:
            faults.append("its answers cannot be scored")
        faults += report_faults(self.failed_reports)
        if self._earlier:
            self._keep_earlier_remarks(self._earlier.backend.remarks)
        manifest.status = "incomplete" if faults else "complete"
        manifest.status_reason = "; ".join(filter(None, [*faults, stopped])) if faults else None
        manifest.finished, manifest.raw_sha256 = _now(), self.bundle.raw_sha256()
        manifest.packages = loaded_packages() | manifest.packages
        self._judge(judge)
        try:
            self.bundle.write_manifest(self.manifest)
        except OSError as fault:
            self.manifest.status = "incomplete"
            self.manifest.status_reason = f"cannot write the manifest: {fault.strerror}"
            self._judge(judge)
        finally:
            self._raw.close()

    def _judge(self, judge: Callable[[Manifest], Manifest]) -> None:
        if self.manifest.bars:
            from benchproof.gates.shipped import with_verdicts

            self.manifest = with_verdicts(self.manifest, self.bundle)
        self.manifest = judge(self.manifest)

    def _keep_earlier_remarks(self, earlier: list[Remark]) -> None:
        """A remark may count calls, and the backend has seen only those since the resume."""
        now = self.manifest.backend.remarks
        kept = [each.before_resuming() for each in earlier if each.text not in map(str, now)]
        self.manifest.backend.remarks = now + kept


def _shortfalls(manifest: Manifest, skipped_cases: int) -> list[str]:
    suites = manifest.suites.values()
    recorded = sum(suite.counts.total for suite in suites)
    planned = sum(suite.planned for suite in suites) - skipped_cases
    faults = []
    if errors := sum(suite.counts.error for suite in suites):
        faults.append(f"{errors} of {recorded} cases ended in an error")
    if recorded < planned:
        faults.append(f"{planned - recorded} of {planned} cases did not run")
    if recorded > planned:
        faults.append(f"{recorded} rows for {planned} cases: a plugin repeated some")
    # Whether anything ran is for the merge to say.
    if not planned and not (manifest.shard and suites):
        faults.append("every case was skipped")
    return faults


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
