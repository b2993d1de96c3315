"""A manifest's account of what ran, and where, as lists of names and values."""

from collections.abc import Iterator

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
    return {title: list(_leaves(masked_record(table))) for title, table in tables.items()}


def _leaves(table: JsonObject, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value:
            yield f"{prefix}{key}", " ".join(map(as_text, value))
        elif value not in (None, [], ""):
            yield f"{prefix}{key}", as_text(value)
