"""The routing score: macro-F1 of the category, and the accuracy of urgency and department."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Report
from benchproof.stats.metric import Metric
from benchproof.suites.documents.figures import (
    grade_of,
    graded,
    macro_f1,
    not_valid,
    of_several_classes,
    resampled,
    share,
)

WEIGHTS = {"category": 0.6, "urgency": 0.2, "department": 0.2}


def report(rows: Sequence[JsonObject]) -> Report:
    grades = [grade_of(row) for row in graded(rows)]
    score, category = routing_score(rows), _over_categories(rows, _category_f1)
    accuracies = {name: _accuracy(rows, name) for name in ("urgency", "department")}
    metrics = {"routing_score": score, "category_macro_f1": category}
    metrics |= {f"{name}_accuracy": metric for name, metric in accuracies.items()}
    if not grades:
        return Report(metrics)
    parts = {"category macro-F1": category, **accuracies}
    known = [f"{name} {m['value']:.1%}" for name, m in parts.items() if m["value"] is not None]
    findings = [", ".join(known)] * bool(known) + not_valid("routing_score", score)
    if unasked := [name for name in WEIGHTS if name not in grades[0]["gold"]]:
        findings.append(f"routing_score is without {' and '.join(unasked)}, which the gold lacks")
    mixed_up = Counter(pair for pair in _categories(grades) if pair[1] not in (pair[0], None))
    if mixed_up:
        worst = (f"{gold} as {given} ({n})" for (gold, given), n in mixed_up.most_common(3))
        findings.append(f"most often misfiled: {', '.join(worst)}")
    return Report(metrics, findings)


def routing_score(rows: Sequence[JsonObject]) -> Metric:
    return _over_categories(rows, _weighted)


def _over_categories(
    rows: Sequence[JsonObject], score: Callable[[list[JsonObject]], float]
) -> Metric:
    golds = (grade_of(row)["gold"]["category"] for row in graded(rows))
    return of_several_classes(resampled(rows, grade_of, score), golds)


def _accuracy(rows: Sequence[JsonObject], name: str) -> Metric:
    asked = [row for row in graded(rows) if name in grade_of(row)["gold"]]
    return share(asked, lambda row: [_is_right(grade_of(row), name)])


def _weighted(grades: list[JsonObject]) -> float:
    """Over the parts that the gold has: a user's may have only a category."""
    scores = {"category": _category_f1(grades)} | {
        name: sum(_is_right(grade, name) for grade in grades) / len(grades)
        for name in ("urgency", "department")
        if name in grades[0]["gold"]
    }
    earned = math.fsum(WEIGHTS[name] * score for name, score in scores.items())
    return earned / math.fsum(WEIGHTS[name] for name in scores)


def _category_f1(grades: list[JsonObject]) -> float:
    return macro_f1(_categories(grades))


def _categories(grades: list[JsonObject]) -> list[tuple[str, str | None]]:
    return [(grade["gold"]["category"], grade["chosen"]["category"]) for grade in grades]


def _is_right(grade: JsonObject, name: str) -> bool:
    return bool(grade["labels"][name] == "right")
