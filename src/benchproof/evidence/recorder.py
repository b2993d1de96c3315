"""Writes one run's bundle, from its first manifest to its last."""

import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchproof.errors import BadInput
from benchproof.evidence import FORMAT
from benchproof.evidence.bundle import Bundle, RawWriter, read_raw
from benchproof.evidence.environment import git_state, hardware, loaded_packages
from benchproof.plain import JsonObject

_OUTCOMES = ("total", "correct", "wrong", "measured", "unsupported", "error")


@dataclass(frozen=True, kw_only=True)
class SuitePlan:
    """What a run means to do with a suite. Sizes count rows: cases times samples."""

    data_sha256: str
    selection_sha256: str
    scorer_version: int
    available: int
    planned: int
    notes: tuple[str, ...]


class Recorder:
    def __init__(
        self, bundle: Bundle, plans: dict[str, SuitePlan], facts: JsonObject, project: Path
    ) -> None:
        """`facts` are the parts of the manifest that are known before the first case."""
        self.bundle = bundle
        self._plans = plans
        self.manifest: JsonObject = {
            "format": FORMAT,
            "run_id": bundle.run_id,
            "status": "running",
            "status_reason": None,
            "started": _now(),
            "finished": None,
            **facts,
            "git": git_state(project),
            "packages": loaded_packages(),
            "hardware": hardware(),
            "raw_sha256": None,
            "gates": [],
            "suites": self._suites({}),
        }
        try:
            bundle.folder.mkdir(parents=True, exist_ok=True)
            self._raw = RawWriter(bundle.raw_path)
            bundle.write_manifest(self.manifest)
        except OSError as fault:
            raise BadInput(f"cannot write evidence in {bundle.folder}: {fault.strerror}") from None

    def describe(self, backend: JsonObject, concurrency: int) -> None:
        self.manifest["backend"] = backend
        self.manifest["invocation"]["concurrency"] = concurrency
        self.bundle.write_manifest(self.manifest)

    def append(self, row: JsonObject) -> None:
        self._raw.append(row)

    def abandon(self) -> None:
        """For a run that could not start: it leaves nothing that looks like a result."""
        self._raw.close()
        self.bundle.raw_path.unlink()
        self.bundle.manifest_path.unlink()

    def close(self, skipped: Counter[str], stopped: str | None) -> None:
        """Work out every figure from the file itself, and check it against the plan."""
        from benchproof.stats import summarize

        self._raw.close()
        suites = self._suites(summarize(read_raw(self.bundle.raw_path)))
        counts = [suite["counts"] for suite in suites.values()]
        recorded, errors = (sum(each[key] for each in counts) for key in ("total", "error"))
        planned = sum(plan.planned for plan in self._plans.values()) - skipped.total()
        faults = []
        if errors:
            faults.append(f"{errors} of {recorded} cases ended in an error")
        if recorded < planned:
            faults.append(f"{planned - recorded} of {planned} cases did not run")
        if recorded > planned:
            faults.append(f"{recorded} rows for {planned} cases: a plugin repeated some")
        if not planned:
            faults.append("every case was skipped")
        if faults and stopped:
            faults.append(stopped)
        self.manifest |= {
            "status": "incomplete" if faults else "complete",
            "status_reason": "; ".join(faults) or None,
            "finished": _now(),
            "packages": loaded_packages(),
            "raw_sha256": self.bundle.raw_sha256(),
            "suites": suites,
        }
        self.bundle.write_manifest(self.manifest)

    def _suites(self, figures: dict[str, JsonObject]) -> JsonObject:
        nothing = {"counts": dict.fromkeys(_OUTCOMES, 0), "metrics": {"accuracy": {"value": None}}}
        suites = {}
        for name, plan in self._plans.items():
            result = figures.get(name, nothing)
            partial = result["counts"]["total"] < plan.available
            suites[name] = {**vars(plan), "notes": list(plan.notes), "partial": partial, **result}
        return suites


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
