"""Whether confidence can be trusted. Confidence is in the chosen option, never in yes."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchproof.records import Metric, Metrics
from benchproof.stats.answers import Answer, Item
from benchproof.stats.intervals import Floats, proportion
from benchproof.stats.quantiles import mean
from benchproof.stats.rows import LeanRow, graded

BINS = 10
# Servers round to 0, and one such answer would make the mean infinite.
NLL_CLIP = 1e-15
THRESHOLDS = (50, 60, 70, 80, 90)
# Bandwidths are whole multiples of 1 / _STEPS.
_STEPS = 1024
_NARROWEST = 2
_DENSITY_FLOOR = 1e-4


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
    return Metric(value=_smoothed_error(claims) if claims else None, unit="0-1", n=len(claims))


def kept_from(answers: Sequence[tuple[Item, Answer]], least: float) -> Metrics:
    """What acting only on answers of at least this confidence keeps, and gets wrong."""
    kept = [(item, a.confidence is not None and a.confidence >= least) for item, a in answers]
    errors = [
        (item, not a.correct) for (item, a), (_, keep) in zip(answers, kept, strict=True) if keep
    ]
    return {"coverage": proportion(kept), "error_rate": proportion(errors)}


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
    older = {}
    for name in {f"coverage_at_{percent}" for percent in THRESHOLDS} & stored.keys() & today.keys():
        n, now = stored[name].n or 0, today[name]
        if (today["top_brier"].n or 0) <= n < (now.n or 0):
            older[name] = now.replace(value=round((now.value or 0) * (now.n or 0)) / n, n=n)
    return older


def _claims(answers: Sequence[Answer]) -> list[tuple[float, bool]]:
    return [(a.confidence, a.correct) for a in answers if a.confidence is not None]


def _smoothed_error(claims: Sequence[tuple[float, bool]]) -> float:
    """The error under a kernel, at the narrowest bandwidth that is not below it.

    Błasiok and Nakkiran's. The grid, the kernel's reach and the search are those of relplot, so
    that figures can be compared.
    """
    # Sorted, so that the order of the rows cannot change the rounding.
    confidence, correct = np.array(sorted(claims), dtype=np.float64).T
    gaps = confidence - correct
    too_narrow, wide_enough = 0, _STEPS
    while wide_enough - too_narrow > 1 and wide_enough > _NARROWEST:
        middle = (too_narrow + wide_enough) // 2
        if _error_at(middle / _STEPS, confidence, gaps) > middle / _STEPS:
            too_narrow = middle
        else:
            wide_enough = middle
    return _error_at(wide_enough / _STEPS, confidence, gaps)


def _error_at(bandwidth: float, confidence: Floats, gaps: Floats) -> float:
    # Even, so that the kernel has a middle.
    cells = 2 * max(500, round(5 / bandwidth))
    grid = np.linspace(0, 1, cells + 1)
    kernel = np.exp(-(((grid - 0.5) / bandwidth) ** 2) / 2) / (bandwidth * np.sqrt(2 * np.pi))
    read_at = np.linspace(0, 1, max(200, round(10 / bandwidth)))
    left = np.minimum((confidence * cells).astype(np.intp), cells - 1)
    to_right = confidence * cells - left

    def smoothed(mass: Floats) -> Floats:
        on_grid = np.bincount(left, mass * (1 - to_right), cells + 1)
        on_grid += np.bincount(left + 1, mass * to_right, cells + 1)
        # Mirrored at 0 and 1, or confident answers would lose what spills over the edge.
        # As in relplot, the edge cell is not doubled, so exactly 0 or 1 has half the weight.
        mirrored = np.pad(on_grid, cells // 2, mode="reflect")
        return np.asarray(np.interp(read_at, grid, np.convolve(mirrored, kernel, mode="valid")))

    density = smoothed(np.ones_like(gaps)) + _DENSITY_FLOOR
    return float(np.abs(smoothed(gaps)).sum() / density.sum())
