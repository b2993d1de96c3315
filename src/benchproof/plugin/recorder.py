"""Writes one run's bundle, from its first manifest to its last."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from benchproof.audit.resuming import check_same_model
from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Reporter
from benchproof.records.bundle import Bundle, RawWriter, read_raw
from benchproof.records.environment import git_state, hardware, loaded_packages
from benchproof.stats.figures import figures_of, report_faults, with_figures


class Recorder:
    """A resumed bundle is left as it was until its model has proved to be the same."""

    def __init__(
        self, bundle: Bundle, plan: JsonObject, project: Path, earlier: JsonObject | None
    ) -> None:
        """`plan` is what the manifest knows before the first case. The bundle must be claimed."""
        self.bundle = bundle
        self._plan, self._earlier = plan, earlier
        self.is_writing = earlier is None
        # For each suite whose own report failed, the traceback.
        self.failed_reports: dict[str, str] = {}
        self.manifest: JsonObject = {
            "format": 1,
            "run_id": bundle.run_id,
            "status": "running",
            "status_reason": None,
            "started": earlier["started"] if earlier else _now(),
            **({"resumed": [*earlier.get("resumed", []), _now()]} if earlier else {}),
            "finished": None,
            **{key: value for key, value in plan.items() if key != "suites"},
            "git": git_state(project),
            "packages": loaded_packages(),
            "hardware": hardware(),
            "raw_sha256": None,
            "gates": [],
            "suites": with_figures(plan["suites"], {}),
        }
        with self.bundle.writing():
            bundle.folder.mkdir(parents=True, exist_ok=True)
            self._raw = RawWriter(bundle.raw_path)
            if self.is_writing:
                bundle.write_manifest(self.manifest)

    def describe(self, backend: JsonObject, concurrency: int) -> None:
        self.manifest["backend"] = backend
        self.manifest["invocation"]["concurrency"] = concurrency
        if self._earlier:
            check_same_model(self._earlier, backend)
        with self.bundle.writing():
            self.bundle.write_manifest(self.manifest)
            if not self.is_writing:
                self._raw.drop_errors()
        self.is_writing = True

    def append(self, row: JsonObject) -> None:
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
        stopped_early: JsonObject,
        judge: Callable[[JsonObject], JsonObject],
        *,
        failed_teardown: bool = False,
        is_void: bool = False,
    ) -> None:
        """Work out every figure from the file itself, and check it against the plan.

        `judge` gets the finished manifest, and returns what its gates add to it. `stopped` is
        stored, so it must quote no server.
        """
        if self._earlier and not self.is_writing:
            self._raw.close()
            self.manifest = self._earlier
            return
        figures = figures_of(read_raw(self.bundle.raw_path), reporters, self.failed_reports)
        suites = with_figures(self._plan["suites"], figures)
        for name, stop in stopped_early.items():
            suites[name]["stopped_early"] = stop
        not_needed = sum(stop["not_run"] for stop in stopped_early.values())
        faults = _shortfalls(suites, skipped_cases + not_needed, "shard" in self.manifest)
        if failed_teardown:
            faults.append("a fixture failed in its teardown")
        if is_void:
            faults.append("its answers cannot be scored")
        faults += report_faults(self.failed_reports)
        if self._earlier:
            self._keep_earlier_remarks(self._earlier["backend"].get("remarks", []))
        self.manifest |= {
            "status": "incomplete" if faults else "complete",
            "status_reason": "; ".join(filter(None, [*faults, stopped])) if faults else None,
            "finished": _now(),
            "packages": loaded_packages() | self.manifest["packages"],
            "raw_sha256": self.bundle.raw_sha256(),
            "suites": suites,
        }
        self._judge(judge)
        try:
            self.bundle.write_manifest(self.manifest)
        except OSError as fault:
            why = f"cannot write the manifest: {fault.strerror}"
            self.manifest |= {"status": "incomplete", "status_reason": why}
            self._judge(judge)
        finally:
            self._raw.close()

    def _judge(self, judge: Callable[[JsonObject], JsonObject]) -> None:
        if "bars" in self.manifest:
            from benchproof.gates.shipped import with_verdicts

            self.manifest = with_verdicts(self.manifest, self.bundle)
        self.manifest |= judge(self.manifest)

    def _keep_earlier_remarks(self, earlier: list[str]) -> None:
        """A remark may count calls, and the backend has seen only those since the resume."""
        backend, prefix = self.manifest["backend"], "before resuming: "
        now = backend.get("remarks", [])
        if kept := [
            prefix + remark.removeprefix(prefix) for remark in earlier if remark not in now
        ]:
            backend["remarks"] = now + kept


def _shortfalls(suites: JsonObject, skipped_cases: int, is_shard: bool) -> list[str]:
    recorded, errors = (
        sum(s["counts"][key] for s in suites.values()) for key in ("total", "error")
    )
    planned = sum(suite["planned"] for suite in suites.values()) - skipped_cases
    faults = []
    if errors:
        faults.append(f"{errors} of {recorded} cases ended in an error")
    if recorded < planned:
        faults.append(f"{planned - recorded} of {planned} cases did not run")
    if recorded > planned:
        faults.append(f"{recorded} rows for {planned} cases: a plugin repeated some")
    # Whether anything ran is for the merge to say.
    if not planned and not (is_shard and suites):
        faults.append("every case was skipped")
    return faults


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
