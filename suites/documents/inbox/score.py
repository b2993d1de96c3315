"""The routing score: macro-F1 of the category, and the accuracy of urgency and department."""

import math
from collections import Counter
from collections.abc import Sequence

from benchproof.plain import JsonObject
from benchproof.stats.metric import Metric
from benchproof.suite import Report
from benchproof.suites.documents.figures import grade_of, graded, macro_f1, resampled, share

WEIGHTS = {"category": 0.6, "urgency": 0.2, "department": 0.2}


def report(rows: Sequence[JsonObject]) -> Report:
    parts = {
        "category_macro_f1": resampled(rows, grade_of, _category_f1),
        "urgency_accuracy": share(rows, lambda row: [_is_right(grade_of(row), "urgency")]),
        "department_accuracy": share(rows, lambda row: [_is_right(grade_of(row), "department")]),
    }
    metrics = {"routing_score": routing_score(rows), **parts}
    grades = [grade_of(row) for row in graded(rows)]
    if not grades:
        return Report(metrics)
    category, urgency, department = (part["value"] for part in parts.values())
    findings = [
        f"category macro-F1 {category:.1%}, urgency {urgency:.1%}, department {department:.1%}"
    ]
    mixed_up = Counter(pair for pair in _categories(grades) if pair[1] not in (pair[0], None))
    if mixed_up:
        worst = (f"{gold} as {given} ({n})" for (gold, given), n in mixed_up.most_common(3))
        findings.append(f"most often misfiled: {', '.join(worst)}")
    return Report(metrics, findings)


def routing_score(rows: Sequence[JsonObject]) -> Metric:
    return resampled(rows, grade_of, _weighted)


def _weighted(grades: list[JsonObject]) -> float:
    scores = {"category": _category_f1(grades)} | {
        name: sum(_is_right(grade, name) for grade in grades) / len(grades)
        for name in ("urgency", "department")
    }
    return math.fsum(WEIGHTS[name] * score for name, score in scores.items())


def _category_f1(grades: list[JsonObject]) -> float:
    return macro_f1(_categories(grades))


def _categories(grades: list[JsonObject]) -> list[tuple[str, str | None]]:
    return [(grade["gold"]["category"], grade["chosen"]["category"]) for grade in grades]


def _is_right(grade: JsonObject, name: str) -> bool:
    return bool(grade["labels"][name] == "right")
