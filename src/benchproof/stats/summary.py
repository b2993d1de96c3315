"""From rows to the counts, metrics, slices and reasons of each suite."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.verdicts import OUTCOMES
from benchproof.stats import accuracy, calibration, usage
from benchproof.stats.consistency import consistency
from benchproof.stats.contention import contention
from benchproof.stats.fields import Graded, read_fields, with_fields
from benchproof.stats.metric import Metrics, applicable, mean
from benchproof.stats.question_types import level_metrics, noul_metrics
from benchproof.stats.readings import reading_rates
from benchproof.stats.rows import Row, graded_answers, read_row, read_slices

# A manifest has to stay small, and a suite can have dozens of slices.
SLICE_METRICS = (
    "accuracy",
    "chance",
    "chance_corrected_accuracy",
    "brier",
    "ece",
    "auc",
    "noul_mae",
    "level_mae",
    "expected_level_mae",
    "within_one_level",
    "mean_score",
    "measured_score",
    "first_answer_p50_ms",
    "noisy_samples",
)

_Slices = dict[str, dict[str, list[Row]]]


def summarize(rows: Iterable[JsonObject]) -> dict[str, JsonObject]:
    """Each suite's figures, in plain JSON types. Rows are read once, and in any order."""
    suites: dict[str, list[Row]] = defaultdict(list)
    slices: dict[str, _Slices] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    fields: dict[str, list[Graded]] = defaultdict(list)
    option_sets: dict[frozenset[str], frozenset[str]] = {}
    for given in rows:
        labels = read_slices(given)
        row = read_row(given, labels.get("task"), option_sets)
        suites[given["suite"]].append(row)
        fields[given["suite"]] += read_fields([given])
        for name, value in labels.items():
            slices[given["suite"]][name][value].append(row)
    return {
        suite: with_fields(_suite(suites[suite], slices[suite]), fields[suite])
        for suite in sorted(suites)
    }


def _suite(rows: Sequence[Row], slices: _Slices) -> JsonObject:
    return {
        "counts": _counts(rows),
        "metrics": _suite_metrics(rows),
        "slices": {
            name: {value: _slice(slices[name][value]) for value in sorted(slices[name])}
            for name in sorted(slices)
        },
        "reasons": {outcome: _reasons(rows, outcome) for outcome in ("wrong", "unsupported")},
    }


def _slice(rows: Sequence[Row]) -> JsonObject:
    metrics = _shared_metrics(rows)
    shown = {"accuracy", *applicable(metrics)}
    return {
        "counts": _counts(rows),
        "metrics": {name: metrics[name] for name in SLICE_METRICS if name in shown},
    }


def _shared_metrics(rows: Sequence[Row]) -> Metrics:
    answers = graded_answers(rows)
    return {
        **accuracy.accuracy(rows),
        **accuracy.scores(rows),
        "brier": calibration.brier(answers),
        "ece": calibration.ece(answers),
        **noul_metrics(answers),
        **level_metrics(answers),
        **usage.streaming(rows),
        **contention(rows),
    }


def _suite_metrics(rows: Sequence[Row]) -> Metrics:
    answers = graded_answers(rows)
    return {
        **_shared_metrics(rows),
        "macro_accuracy": accuracy.macro_accuracy(rows),
        **accuracy.repeats(rows),
        **accuracy.cut_offs(rows),
        **reading_rates(rows),
        "top_brier": calibration.top_brier(answers),
        "nll": calibration.nll(answers),
        "smooth_ece": calibration.smooth_ece(answers),
        **calibration.thresholds(rows),
        **applicable({"gold_distance": mean(answer.gold_distance for answer in answers)}),
        **consistency(rows),
        **usage.option_mass(rows),
        **usage.latency(rows),
        **usage.per_case(rows),
        **usage.cost(rows),
        **usage.layer_steps(rows),
    }


def _counts(rows: Sequence[Row]) -> dict[str, int]:
    seen = Counter(row.outcome for row in rows)
    return {"total": len(rows)} | {outcome: seen[outcome] for outcome in OUTCOMES}


def _reasons(rows: Sequence[Row], outcome: str) -> dict[str, int]:
    seen = Counter(row.reason or "unknown" for row in rows if row.outcome == outcome)
    return dict(sorted(seen.items()))
