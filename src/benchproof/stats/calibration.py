"""Whether confidence can be trusted. Confidence is in the chosen option, never in yes."""

import math
from collections import defaultdict
from collections.abc import Sequence

from benchproof.records import Metric, Metrics
from benchproof.stats.answers import Answer
from benchproof.stats.intervals import proportion
from benchproof.stats.metric import mean
from benchproof.stats.rows import LeanRow, graded
from benchproof.stats.smoothing import smoothed_error

BINS = 10
# Servers round to 0, and one such answer would make the mean infinite.
NLL_CLIP = 1e-15
THRESHOLDS = (50, 60, 70, 80, 90)


def brier(answers: Sequence[Answer]) -> Metric:
    return mean(answer.brier for answer in answers)


def top_brier(answers: Sequence[Answer]) -> Metric:
    return mean(((confidence - correct) ** 2 for confidence, correct in _claims(answers)), "0-1")


def nll(answers: Sequence[Answer]) -> Metric:
    given = (answer.probability_of_gold for answer in answers)
    losses = (abs(math.log(max(p, NLL_CLIP))) for p in given if p is not None)
    return mean(losses, clip=NLL_CLIP)


def bin_of(confidence: float) -> int:
    return min(int(confidence * BINS), BINS - 1)


def ece(answers: Sequence[Answer]) -> Metric:
    claims = _claims(answers)
    gaps: dict[int, list[float]] = defaultdict(list)
    for confidence, correct in claims:
        gaps[bin_of(confidence)].append(confidence - correct)
    total = math.fsum(abs(math.fsum(in_bin)) for in_bin in gaps.values())
    return Metric.of(
        value=total / len(claims) if claims else None, unit="0-1", n=len(claims), bins=BINS
    )


def smooth_ece(answers: Sequence[Answer]) -> Metric:
    claims = _claims(answers)
    return Metric(value=smoothed_error(claims) if claims else None, unit="0-1", n=len(claims))


def thresholds(rows: Sequence[LeanRow]) -> Metrics:
    """What acting only on confident answers would keep, and how much of that is right."""
    answers = [(row.item, answer) for row in graded(rows) for answer in row.answers]
    claims = [(item, a.confidence, a.correct) for item, a in answers if a.confidence is not None]
    # An answer with no confidence is never kept, so it lowers coverage.
    n = len(answers) if claims else 0
    metrics = {}
    for percent in THRESHOLDS:
        kept = [(item, right) for item, confidence, right in claims if confidence >= percent / 100]
        metrics[f"coverage_at_{percent}"] = Metric(
            value=len(kept) / n if n else None, unit="share", n=n
        )
        metrics[f"accuracy_at_{percent}"] = proportion(kept)
    return metrics


def older_coverage(stored: Metrics, today: Metrics) -> Metrics:
    """The stored figures that keep today's answers, but out of fewer, as they were first counted.

    Answers that were given with no confidence used to be left out of `n`.
    """
    stored, today = ({k: Metric.typed(m) for k, m in each.items()} for each in (stored, today))
    older = {}
    for name in {f"coverage_at_{percent}" for percent in THRESHOLDS} & stored.keys() & today.keys():
        n, now = stored[name].n or 0, today[name]
        if (today["top_brier"].n or 0) <= n < (now.n or 0):
            older[name] = now.replace(value=round((now.value or 0) * (now.n or 0)) / n, n=n)
    return older


def _claims(answers: Sequence[Answer]) -> list[tuple[float, bool]]:
    return [(a.confidence, a.correct) for a in answers if a.confidence is not None]
