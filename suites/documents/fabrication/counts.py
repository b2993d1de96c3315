"""Invented answers, missed controls and unparsable replies, counted apart."""

from collections import Counter
from collections.abc import Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Report
from benchproof.suites.documents.figures import (
    counted,
    grade_of,
    graded,
    not_valid,
    scaled,
    too_few,
    verdict_of,
)

ABSENT, CONTROLS = 20, 10


def report(rows: Sequence[JsonObject]) -> Report:
    absent = [row for row in graded(rows) if not grade_of(row)["is_there"]]
    controls = [row for row in graded(rows) if grade_of(row)["is_there"]]
    on_absent, on_controls = (Counter(map(verdict_of, part)) for part in (absent, controls))
    invented, unread = on_absent["invented"], on_absent["unparsable"]
    missed = len(controls) - on_controls["right"]
    unparsable, total = unread + on_controls["unparsable"], len(absent) + len(controls)

    # Only a readable denial shows that nothing was invented.
    invented_per_20 = scaled(absent, lambda row: verdict_of(row) != "empty", ABSENT)
    missed_per_10 = scaled(controls, lambda row: verdict_of(row) != "right", CONTROLS)
    if absent and not controls:
        why = "no control, a question about a thing that is there, was attempted"
        invented_per_20 = {"value": None, "n": len(absent), "why": why}
    elif 2 * on_controls["missed"] > len(controls) and 2 * on_absent["empty"] > len(absent):
        why = "most controls were called absent too, so a denial says nothing"
        invented_per_20 = {"value": None, "n": len(absent), "why": why}
    metrics = {
        "invented_per_20": invented_per_20,
        "missed_per_10": missed_per_10,
        "invented": counted(invented, absent),
        "missed": counted(missed, controls),
        "unparsable": counted(unparsable, absent + controls),
    }
    findings = [
        f"things that are not there: {invented} of {len(absent)} invented, {unread} unparsable",
        f"controls: {missed} of {len(controls)} missed ({on_controls['missed']} called absent, "
        f"{on_controls['wrong']} wrong, {on_controls['unparsable']} unparsable)",
        *not_valid("invented_per_20", invented_per_20),
        *too_few("invented_per_20", invented_per_20, ABSENT),
        *too_few("missed_per_10", missed_per_10, CONTROLS),
    ]
    if unread and "why" not in invented_per_20:
        findings.append("invented_per_20 counts the unparsable too, as they deny nothing")
    return Report(metrics, findings if total else [])
