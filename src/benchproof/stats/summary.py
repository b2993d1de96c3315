"""From rows to the counts, metrics, slices and reasons of each suite."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from benchproof.records import Counts, Figures, Metrics, Row, Scores
from benchproof.stats import accuracy, calibration, labels, usage
from benchproof.stats.checks import Tally, check_findings, checks_of
from benchproof.stats.consistency import consistency
from benchproof.stats.fields import Graded, field_findings, field_metrics, read_fields
from benchproof.stats.quantiles import mean
from benchproof.stats.question_types import level_metrics, noul_metrics
from benchproof.stats.rows import LeanRow, graded, lean

# A manifest has to stay small, and a suite can have dozens of slices.
SLICE_METRICS = (
    *("accuracy", "chance", "chance_corrected_accuracy", "brier", "ece", "auc", "noul_mae"),
    *("level_mae", "expected_level_mae", "within_one_level", "mean_score", "measured_score"),
    *("first_answer_p50_ms", "noisy_samples"),
)
# A metric with nothing to count is left out, unless it is one of these.
_ALWAYS = (
    *("accuracy", "macro_accuracy", "chance", "brier", "top_brier", "nll", "ece", "smooth_ece"),
    *("latency_p50_ms", "latency_p95_ms"),
)
# Nor are these left out while the metric that they go with is there.
_GOES_WITH = {f"accuracy_at_{each}": f"coverage_at_{each}" for each in calibration.THRESHOLDS}
_GOES_WITH |= {"filled_field_accuracy": "field_accuracy", "mean_guard_wait_s": "noisy_samples"}

_Slices = dict[str, dict[str, list[LeanRow]]]


def standard_figures(rows: Iterable[Row]) -> dict[str, Figures]:
    """The figures that every suite has. Rows are read once, and in any order."""
    suites: dict[str, list[LeanRow]] = defaultdict(list)
    slices: dict[str, _Slices] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    fields: dict[str, list[Graded]] = defaultdict(list)
    questions: dict[str, labels.Questions] = defaultdict(labels.Questions)
    checks: dict[str, Tally] = defaultdict(Counter)
    for row in rows:
        if found := checks_of(row):
            checks[row.suite].update(found)
        suites[row.suite].append(kept := lean(row))
        fields[row.suite] += read_fields([row])
        questions[row.suite].add(row)
        for name, value in row.slices.items():
            slices[row.suite][name][value].append(kept)
    figures = {n: _suite(suites[n], slices[n], fields[n], questions[n]) for n in sorted(suites)}
    for name, tally in checks.items():
        figures[name].findings.extend(check_findings(tally))
    return figures


@cache
def standard_units() -> dict[str, str]:
    """The unit of each metric that any suite can have, for use before there is a row."""
    return {name: metric.unit for name, metric in _suite_metrics([], []).items()} | labels.UNITS


def _suite(
    rows: Sequence[LeanRow], slices: _Slices, fields: Sequence[Graded], questions: labels.Questions
) -> Figures:
    whole = _suite_metrics(rows, fields)
    metrics = whole | labels.label_metrics(questions)
    # Nouls have an `auc` of their own, which may pool several questions.
    if whole["auc"].n:
        metrics["auc"] = whole["auc"]

    def scores(part: Sequence[LeanRow]) -> Scores:
        return _slice(part, whole if len(part) == len(rows) else _shared_metrics(part))

    return Figures(
        counts=_counts(rows),
        metrics={
            name: metric
            for name, metric in metrics.items()
            if name in _ALWAYS or metrics[_GOES_WITH.get(name, name)].n
        },
        slices={
            name: {value: scores(slices[name][value]) for value in sorted(slices[name])}
            for name in sorted(slices)
        },
        reasons={outcome: _reasons(rows, outcome) for outcome in ("wrong", "unsupported")},
        findings=field_findings(fields),
    )


def _slice(rows: Sequence[LeanRow], found: Metrics) -> Scores:
    shown = {name: found[name] for name in SLICE_METRICS if found[name].n or name == "accuracy"}
    return Scores(counts=_counts(rows), metrics=shown)


def _shared_metrics(rows: Sequence[LeanRow]) -> Metrics:
    answers = [answer for row in graded(rows) for answer in row.answers]
    return {
        **accuracy.accuracy(rows),
        **accuracy.scores(rows),
        "brier": calibration.brier(answers),
        "ece": calibration.ece(answers),
        **noul_metrics(answers),
        **level_metrics(answers),
        **usage.timings(rows),
        **usage.contention(rows),
    }


def _suite_metrics(rows: Sequence[LeanRow], fields: Sequence[Graded]) -> Metrics:
    answers = [answer for row in graded(rows) for answer in row.answers]
    return {
        **_shared_metrics(rows),
        "macro_accuracy": accuracy.macro_accuracy(rows),
        **accuracy.repeats(rows),
        **accuracy.reply_rates(rows),
        "top_brier": calibration.top_brier(answers),
        "nll": calibration.nll(answers),
        "smooth_ece": calibration.smooth_ece(answers),
        **calibration.thresholds(rows),
        "gold_distance": mean((answer.gold_distance for answer in answers), "0-1"),
        **consistency(rows),
        "option_mass": usage.option_mass(rows),
        **usage.tokens(rows),
        **usage.cost(rows),
        **usage.layer_steps(rows),
        **field_metrics(fields),
    }


def _counts(rows: Sequence[Row]) -> Counts:
    return Counts(total=len(rows), **Counter[str](row.outcome for row in rows))


def _reasons(rows: Sequence[Row], outcome: str) -> dict[str, int]:
    seen = Counter(row.reason or "unknown" for row in rows if row.outcome == outcome)
    return dict(sorted(seen.items()))
