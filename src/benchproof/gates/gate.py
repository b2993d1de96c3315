"""What every gate has, and the doubts that all of them share."""

from collections.abc import Callable, Iterable, Sequence

from benchproof.core.json_types import Json
from benchproof.records import Gate, GateCase, GateVerdict, Gating, Manifest, Remark, Row

# Gives a run's rows anew each time, as together they may not fit in memory.
ReadRows = Callable[[], Iterable[Row]]

# Raised whenever the same evidence could get another verdict. `verify` holds a gate to the rules
# of its day: the first let it cover only some cases, the second did not look at labels, and the
# third let no case be edited and knew no main score but accuracy.
RULES = 4
# A gate's `cases` are complete, and its summary counts them all.
MOST_DETAILS = 500


def gate(
    name: str,
    verdict: GateVerdict,
    summary: str,
    *,
    details: Sequence[str] = (),
    cases: Iterable[GateCase] = (),
    notes: Iterable[Remark] = (),
    **figures: Json,
) -> Gate:
    """`details` end with a line for each of the `cases`, and `notes` qualify the verdict."""
    listed = list(details[:MOST_DETAILS])
    if unlisted := len(details) - len(listed):
        listed.append(f"and {unlisted:,} more")
    told = {"summary": summary, "details": listed, "cases": list(cases), "notes": list(notes)}
    return Gate.of(name=name, verdict=verdict, rules=RULES, **figures, **told)


def gating_of(manifest: Manifest) -> Gating:
    return manifest.gating or Gating()


def unfinished(manifest: Manifest) -> str | None:
    why = manifest.status_reason or "it has not finished"
    return None if manifest.is_complete else f"the run is incomplete: {why}"


def is_left_out(manifest: Manifest, suite: str) -> bool:
    """Whether the user's selection explains why the run lacks this suite."""
    is_absent = suite not in manifest.suites and suite not in manifest.skipped
    return is_absent and bool(gating_of(manifest).narrowed_by)


def narrowed(manifest: Manifest, what: str) -> Remark:
    limit = ["--limit"] if manifest.settings.get("limit") else []
    by = ", ".join([*gating_of(manifest).narrowed_by, *limit]) or "its selection"
    return Remark.warning(f"NARROWED by {by}: {what}", "narrowed")


def some(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
