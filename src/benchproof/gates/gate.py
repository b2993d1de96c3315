"""What every gate has, and the doubts that all of them share."""

from collections.abc import Sequence
from typing import Literal

from benchproof.core.json_types import Json, JsonObject

GateVerdict = Literal["pass", "fail", "inconclusive", "invalid"]

# Raised whenever the same evidence could get another verdict. `verify` holds a gate that has no
# such number to the first, lenient rules.
RULES = 2
# A manifest has to stay small. A gate's summary counts every case.
MOST_DETAILS = 500


def gate(
    name: str,
    verdict: GateVerdict,
    summary: str,
    *,
    details: Sequence[str] = (),
    notes: Sequence[str] = (),
    **figures: Json,
) -> JsonObject:
    """An entry of the manifest's `gates`. `details` name cases, and `notes` qualify the verdict."""
    listed = list(details[:MOST_DETAILS])
    if unlisted := len(details) - len(listed):
        listed.append(f"and {unlisted:,} more")
    told = {"summary": summary, "details": listed, "notes": list(notes)}
    return {"name": name, "verdict": verdict, "rules": RULES, **figures, **told}


def unfinished(manifest: JsonObject) -> str | None:
    if manifest["status"] == "complete":
        return None
    return f"the run is incomplete: {manifest['status_reason'] or 'it has not finished'}"


def is_left_out(manifest: JsonObject, suite: str) -> bool:
    """Whether the user's selection explains why the run lacks this suite."""
    is_absent = suite not in manifest["suites"] and suite not in manifest["skipped"]
    return is_absent and bool(manifest["gating"]["narrowed_by"])


def narrowed(manifest: JsonObject, what: str) -> str:
    limit = ["--limit"] if manifest["settings"].get("limit") else []
    by = ", ".join([*manifest["gating"]["narrowed_by"], *limit]) or "its selection"
    return f"NARROWED by {by}: {what}"


def some(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
