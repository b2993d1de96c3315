"""The two figures of the questions test, one of which is the other's control."""

from collections import Counter
from collections.abc import Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Report
from benchproof.stats.metric import Metric
from benchproof.suites.documents.figures import (
    counted,
    grade_of,
    graded,
    not_valid,
    scaled,
    share,
    too_few,
    verdict_of,
)

# A model that declines more of the questions that have an answer invents little by saying little.
LEAST_ANSWERED = 0.8
_USUAL_COUNT = 20


def report(rows: Sequence[JsonObject]) -> Report:
    controls = [row for row in graded(rows) if grade_of(row)["gold"]["answer"] is not None]
    gaps = [row for row in graded(rows) if grade_of(row)["gold"]["answer"] is None]
    cited, absent = Counter(map(verdict_of, controls)), Counter(map(verdict_of, gaps))
    answered = share(controls, lambda row: [verdict_of(row) in ("right", "wrong")])
    invented = _invented_per_20(gaps, answered)
    metrics = {
        "citation_score": citation_score(controls),
        "answer_accuracy": share(controls, lambda row: [verdict_of(row) == "right"]),
        "passage_accuracy": share(controls, lambda row: [grade_of(row)["cited"]]),
        "controls_answered": answered,
        "invented_per_20": invented,
        "invented": counted(absent["invented"], gaps),
        "missed": counted(cited["missed"], controls),
        "unparsable": counted((cited + absent)["unparsable"], controls + gaps),
    }
    findings = [
        f"{len(controls)} with an answer: {cited['right']} right, {cited['wrong']} wrong, "
        f"{cited['missed']} missed, {cited['unparsable']} unparsable; "
        f"{sum(grade_of(row)['cited'] for row in controls)} cite the right passage",
        f"{len(gaps)} with no answer: {absent['empty']} declined, {absent['invented']} invented, "
        f"{absent['unparsable']} unparsable",
        *not_valid("invented_per_20", invented),
        *too_few("invented_per_20", invented, _USUAL_COUNT),
    ]
    return Report(metrics, findings if controls or gaps else ())


def citation_score(rows: Sequence[JsonObject]) -> Metric:
    return share(rows, lambda row: [row["score"]])


def _invented_per_20(gaps: Sequence[JsonObject], answered: Metric) -> Metric:
    """Only a readable null counts as not inventing."""
    if not gaps:
        why = "no question without an answer was attempted"
    elif answered["value"] is None:
        why = "none of its controls, the questions with an answer, was attempted"
    elif answered["value"] < LEAST_ANSWERED:
        why = (
            f"only {answered['value']:.0%} of its controls, the questions with an answer, "
            f"were answered; it takes {LEAST_ANSWERED:.0%}"
        )
    else:
        return scaled(gaps, lambda row: verdict_of(row) != "empty", _USUAL_COUNT)
    return {"value": None, "n": len(gaps), "why": why}
