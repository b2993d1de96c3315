"""Figures that only one type of question has."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from benchproof.records import Metric, Metrics
from benchproof.stats.answers import Answer
from benchproof.stats.quantiles import mean


def noul_metrics(answers: Sequence[Answer]) -> Metrics:
    """These read the probability of yes, not the confidence in the chosen side."""
    given = [(p, a.gold == "yes") for a in answers if (p := a.probability_of_yes) is not None]
    return {
        "auc": auc(given),
        "noul_mae": mean((abs(p - is_yes) for p, is_yes in given), "0-1"),
    }


def level_metrics(answers: Sequence[Answer]) -> Metrics:
    levels = [(answer, int(answer.gold)) for answer in answers if answer.type == "score"]
    misses = [abs(int(a.chosen) - gold) for a, gold in levels if a.chosen is not None]
    expected = [abs(a.expected_level - gold) for a, gold in levels if a.expected_level is not None]
    return {
        "level_mae": mean(misses),
        "within_one_level": mean((miss <= 1 for miss in misses), "share"),
        "expected_level_mae": mean(expected),
    }


def auc(given: Sequence[tuple[float, bool]]) -> Metric:
    """How often a case that is marked true scores above one that is not."""
    yeses = [p for p, is_yes in given if is_yes]
    noes = sorted(p for p, is_yes in given if not is_yes)
    # A lower no is counted by both searches, and an equal one by only one: a tie is half a win.
    half_wins = sum(bisect_left(noes, p) + bisect_right(noes, p) for p in yeses)
    value = half_wins / (2 * len(yeses) * len(noes)) if yeses and noes else None
    return Metric(value=value, unit="0-1", n=len(given))
