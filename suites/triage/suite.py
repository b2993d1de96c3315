"""Everyday triage decisions that ship with benchproof, written and labelled by a model."""

from dataclasses import replace
from pathlib import Path

from benchproof.core.cases import Case
from benchproof.core.settings import RunSettings
from benchproof.loaders.load import load_cases
from benchproof.suite import Loaded, Suite


def _load(_: RunSettings) -> Loaded:
    cases = load_cases(Path(__file__).with_name("triage.toml"))
    return Loaded([_with_tier(case) for case in cases], ("model-labelled",))


def _with_tier(case: Case) -> Case:
    tier = "hard" if case.slices["task"].endswith("_hard") else "standard"
    return replace(case, slices={**case.slices, "tier": tier})


TRIAGE = Suite(
    name="triage", about="14 triage tasks that need no download", load=_load, scorer_version=2
)
SUITES = (TRIAGE,)
