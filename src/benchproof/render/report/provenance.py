"""A manifest's account of what ran, and where, as lists of names and values."""

from benchproof.audit.compare.differences import leaves
from benchproof.core.json_types import JsonObject, as_text
from benchproof.core.masking import masked_record
from benchproof.records import Manifest
from benchproof.records.record import TYPED

_RUN = ("run_id", "status", "started", "resumed", "finished", "raw_sha256", "git")
_DATA = ("data_sha256", "selection_sha256", "scorer_version", "available", "planned")
_CASE_LISTS = ("missing", "unanswered_pins")


def provenance(manifest: Manifest) -> dict[str, list[tuple[str, str]]]:
    """By the keys of the stored file."""
    stored = manifest.to_json()
    tables = {
        "Run": {key: stored.get(key) for key in _RUN},
        "Model": stored["backend"] | {"remarks" + TYPED: None},
        "Settings that decide the answers": manifest.settings,
        "Other options": manifest.invocation | stored["selection"],
        "Hardware": manifest.hardware,
        "Packages": manifest.packages,
        "Gating": {k: v for k, v in stored.get("gating", {}).items() if k not in _CASE_LISTS},
    }
    for name, suite in manifest.suites.items():
        facts = {key: value for key, value in suite.facts.items() if key != "references"}
        tables[f"Suite {name}"] = {key: getattr(suite, key) for key in _DATA} | facts
    return {title: _lines(masked_record(table)) for title, table in tables.items()}


def _lines(table: JsonObject) -> list[tuple[str, str]]:
    return [
        (name, " ".join(map(as_text, value if isinstance(value, list) else [value])))
        for name, value in leaves(table)
        if value not in ([], "")
    ]
