"""Which of the attempted cases a metric leaves out, and why."""

from collections import Counter
from collections.abc import Callable, Iterable

from benchproof.records import Call, Figures, Metric, Row
from benchproof.stats.calibration import THRESHOLDS
from benchproof.stats.consistency import paraphrases
from benchproof.stats.fields import field_metrics, read_fields
from benchproof.stats.figures import OF_A_KIND
from benchproof.stats.labels import UNITS, Questions, is_of_labels
from benchproof.stats.rows import ATTEMPTED, LeanRow, lean
from benchproof.stats.timings import is_noisy, is_timed
from benchproof.stats.usage import is_counted

# How many were left out for each reason, and under None how many count.
Tally = Counter[str | None]
# Why a row is left out, unless it counts in full.
_Rule = Callable[[LeanRow], str | None]

_OF_GRADED = (
    *("accuracy", "macro_accuracy", "chance", "chance_corrected_accuracy", "mean_score"),
    *("pass_at_k", "all_of_k", "cut_off_rate", "unread_rate", "inferred_rate"),
)
_OF_ALL = ("cost", "cost_per_item", "mean_calls")
_NEEDS = {"auc": "probability", "out_of_scope_auc": "confidence"}
_NOT_GRADED, _NOISY = "with no right answer to grade", "noisy"


def left_out(name: str, result: Figures, rows: Iterable[Row]) -> Tally | None:
    """`result` has the figures of `rows`, which are read only if need be. None if nothing tells."""
    attempted = result.counts.graded + result.counts.measured
    given = (row for row in rows if row.outcome in ATTEMPTED)
    if name in _OF_ALL or name.startswith("steps_"):
        return _all_but(0, attempted, "")
    if name in _OF_GRADED:
        return _all_but(result.counts.measured, attempted, _NOT_GRADED)
    # A suite's report may have a metric of such a name.
    stored = result.metrics.get(name)
    if is_of_labels(stored) or (name in UNITS and not stored and name not in _RULES):
        return unlabelled(Questions(given), attempted, _NEEDS.get(name))
    if name in _RULES:
        return Counter(map(_RULES[name], map(lean, given)))
    if name in field_metrics([]):
        return Counter(None if read_fields([row]) else "not graded by field" for row in given)
    if name == "paraphrase_agreement":
        asked = Counter(question for question, _ in paraphrases(map(lean, given)))
        paired = sum(times for times in asked.values() if times > 1)
        return _all_but(attempted - paired, attempted, "with no answered paraphrase")
    # Of a suite's own metric only `n` is known.
    metric = result.metrics.get(name, Metric(value=None, n=0))
    if metric.n is None:
        return None
    is_whole = metric.n >= attempted or metric.facts.get(OF_A_KIND)
    return _all_but(0 if is_whole else attempted - metric.n, attempted, "not in its n")


def unlabelled(questions: Questions, attempted: int, needed: str | None = None) -> Tally:
    """For a figure of labels, which may need each sample's `confidence` or `probability`."""
    tally = Tally(
        None if needed is None or getattr(each, needed) is not None else f"with no {needed}"
        for asked in questions.found()
        for each in asked.samples
    )
    return tally + Tally({"not one decision among shared labels": attempted - tally.total()})


def _all_but(count: int, total: int, why: str) -> Tally:
    return +Counter({None: total - count, why: count})


def _having(field: str, why: str, kind: str | None = None) -> _Rule:
    """Every answer of the row must be of this kind, and have this figure."""

    def rule(row: LeanRow) -> str | None:
        if not row.answers:
            return _NOT_GRADED if row.outcome == "measured" else "not a decision"
        if kind and any(answer.type != kind for answer in row.answers):
            return f"not a {kind} question"
        if all(getattr(answer, field) is not None for answer in row.answers):
            return None
        return why if all(answer.chosen is not None for answer in row.answers) else "unanswered"

    return rule


def _kept_at(percent: int) -> _Rule:
    has_confidence = _having("confidence", "with no confidence")

    def rule(row: LeanRow) -> str | None:
        is_kept = all((answer.confidence or 0) >= percent / 100 for answer in row.answers)
        return has_confidence(row) or (None if is_kept else "less confident")

    return rule


def _timing(field: str, first: int | None = None) -> _Rule:
    def rule(row: LeanRow) -> str | None:
        calls = row.calls[:first]
        if is_noisy(row):
            return _NOISY
        if not all(is_timed(row, call) for call in calls):
            return "retried, batched or cached"
        return None if _all_have(calls, field) else "not timed"

    return rule


def _all_have(calls: list[Call], field: str) -> bool:
    return bool(calls) and all(getattr(call, field) is not None for call in calls)


def _unless(counts: Callable[[LeanRow], object], why: str) -> _Rule:
    return lambda row: None if counts(row) else why


def _rules() -> Iterable[tuple[tuple[str, ...], _Rule]]:
    no_odds = "with no probabilities"
    yield ("brier", "nll"), _having("brier", no_odds)
    yield ("top_brier", "ece", "smooth_ece"), _having("confidence", "with no confidence")
    yield ("gold_distance",), _having("gold_distance", "with no two distributions")
    yield ("auc", "noul_mae"), _having("probability_of_yes", no_odds, "noul")
    yield ("level_mae", "within_one_level"), _having("chosen", "", "score")
    yield ("expected_level_mae",), _having("expected_level", no_odds, "score")
    for percent in THRESHOLDS:
        yield (f"coverage_at_{percent}",), _having("gold", "")
        yield (f"accuracy_at_{percent}",), _kept_at(percent)
    yield ("latency_p50_ms", "latency_p95_ms"), _timing("latency_ms")
    yield ("ttft_p50_ms",), _timing("ttft_ms", 1)
    yield ("first_answer_p50_ms",), _timing("first_answer_ms", 1)
    yield ("decode_tokens_per_s",), _timing("decode_tokens_per_s")
    has_wall = _unless(lambda row: row.wall_ms is not None, "not timed")
    yield ("mean_wall_ms",), lambda row: _NOISY if is_noisy(row) else has_wall(row)
    tokens = ("mean_prompt_tokens", "mean_output_tokens", "mean_reasoning_tokens")
    yield tokens, _unless(lambda row: is_counted(row.calls), "with no token counts")
    guarded = ("noisy_samples", "unknown_contention", "mean_guard_wait_s")
    yield guarded, _unless(lambda row: row.contention, "not watched by the guard")
    yield ("option_mass",), _unless(lambda row: _all_have(row.calls, "option_mass"), no_odds)
    yield ("flip_rate",), _unless(lambda row: row.flips, "not rotated, or never answered")
    yield ("parity_agreement",), _unless(lambda row: row.parity, "not pinned")
    is_scored = _unless(lambda row: row.outcome == "measured" and row.score is not None, "unscored")
    yield ("measured_score",), is_scored


_RULES = {name: rule for names, rule in _rules() for name in names}
