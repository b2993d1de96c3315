"""How long a model took for a case in its earlier runs."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from benchproof import registry
from benchproof.core.errors import BadInput
from benchproof.core.masking import masked_record
from benchproof.core.options import recorded
from benchproof.core.settings import ModelSettings
from benchproof.records.bundle import Bundle
from benchproof.records.pricing import machine_hours


class Pace(NamedTuple):
    # For one case. Calls that ran together share their time.
    seconds: float
    cases: int
    run_id: str


def earlier_paces(model: ModelSettings, suites: Collection[str], folder: Path) -> dict[str, Pace]:
    """For each suite, from the latest run that had this model with the same settings."""
    own = masked_record(registry.relevant(recorded(model, "settings"), suites, model.backend))
    names = {each.name for each in fields(model)}
    paces: dict[str, Pace] = {}
    for bundle in reversed(Bundle.all_in(folder)):
        # A damaged run gives no estimate, and is no reason to refuse a plan.
        with suppress(BadInput):
            manifest = bundle.manifest()
            is_same = own == {k: v for k, v in manifest.settings.items() if k in names}
            if is_same and (wanted := (manifest.suites.keys() & suites) - paces.keys()):
                paces |= _paces(bundle, wanted)
    return paces


def _paces(bundle: Bundle, suites: Collection[str]) -> dict[str, Pace]:
    seconds, cases = defaultdict[str, float](float), Counter[str]()
    for row in bundle.rows():
        hours = [machine_hours(c.machine_ms, c.latency_ms, c.concurrency or 1) for c in row.calls]
        # An answer that was reused or replayed has no time.
        if row.suite in suites and row.outcome != "error" and None not in hours:
            seconds[row.suite] += 3600 * sum(filter(None, hours))
            cases[row.suite] += 1
    return {name: Pace(seconds[name] / n, n, bundle.run_id) for name, n in cases.items()}
