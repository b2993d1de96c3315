"""Invented answers, missed controls and unparsable replies, counted apart."""

from collections import Counter
from collections.abc import Sequence

from benchproof.plain import JsonObject
from benchproof.stats.metric import Metric
from benchproof.suite import Report
from benchproof.suites.documents.figures import grade_of, graded, share

ABSENT, CONTROLS = 20, 10


def report(rows: Sequence[JsonObject]) -> Report:
    absent = [row for row in graded(rows) if not grade_of(row)["is_there"]]
    controls = [row for row in graded(rows) if grade_of(row)["is_there"]]
    on_absent, on_controls = (
        Counter(grade_of(row)["verdict"] for row in part) for part in (absent, controls)
    )
    invented, unread = on_absent["invented"], on_absent["unparsable"]
    missed = len(controls) - on_controls["right"]
    unparsable, total = unread + on_controls["unparsable"], len(absent) + len(controls)

    # Only a readable denial shows that nothing was invented.
    invented_per_20 = _scaled(absent, ("invented", "unparsable"), ABSENT)
    if 2 * on_controls["missed"] > len(controls) and 2 * on_absent["empty"] > len(absent):
        why = "most controls were called absent too, so a denial says nothing"
        invented_per_20 = {"value": None, "n": len(absent), "why": why}
    metrics = {
        "invented_per_20": invented_per_20,
        "missed_per_10": _scaled(controls, ("wrong", "missed", "unparsable"), CONTROLS),
        "invented": _count(invented, len(absent)),
        "missed": _count(missed, len(controls)),
        "unparsable": _count(unparsable, total),
    }
    findings = [
        f"things that are not there: {invented} of {len(absent)} invented, {unread} unparsable",
        f"controls: {missed} of {len(controls)} missed ({on_controls['missed']} called absent, "
        f"{on_controls['wrong']} wrong, {on_controls['unparsable']} unparsable)",
    ]
    if "why" in invented_per_20:
        findings.append(f"invented_per_20 is not valid: {invented_per_20['why']}")
    elif unread:
        findings.append("invented_per_20 counts the unparsable too, as they deny nothing")
    return Report(metrics, findings if total else [])


def _count(count: int, n: int) -> Metric:
    return {"value": count if n else None, "n": n}


def _scaled(rows: Sequence[JsonObject], faults: Sequence[str], size: int) -> Metric:
    """The count that `size` rows would have."""
    if not rows:
        return {"value": None, "n": 0}
    part = share(rows, lambda row: [grade_of(row)["verdict"] in faults])
    # From whole numbers, so that no rounding lifts a count that is on the bar above it.
    value = size * sum(grade_of(row)["verdict"] in faults for row in rows) / len(rows)
    return {"value": value, "low": part["low"] * size, "high": part["high"] * size, "n": len(rows)}
