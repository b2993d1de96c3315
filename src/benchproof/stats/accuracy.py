"""How often the model is right, and how that stands against guessing."""

import math
from collections import Counter
from collections.abc import Sequence

from benchproof.stats.intervals import proportion
from benchproof.stats.metric import Metric, Metrics, applicable, mean
from benchproof.stats.rows import Item, Row, graded


def accuracy(rows: Sequence[Row]) -> Metrics:
    scored = graded(rows)
    right = proportion(_verdicts(scored))
    chances = [row.chance for row in scored]
    # The chance level of some rows would pass for that of them all.
    chance = mean(() if None in chances else chances)
    metrics = {"accuracy": right, "chance": chance}
    if (level := chance["value"]) is not None and level < 1:
        above = {end: max(right[end] - level, 0) / (1 - level) for end in ("value", "low", "high")}
        metrics["chance_corrected_accuracy"] = right | above
    return metrics


def macro_accuracy(rows: Sequence[Row]) -> Metric:
    scored = graded(rows)
    tasks = len({row.item.task for row in scored})
    return proportion(_verdicts(scored), by_task=True) | {"tasks": tasks}


def scores(rows: Sequence[Row]) -> Metrics:
    """Measured scores have a scale of their own, so they never mix with graded ones."""
    credits = [row.outcome == "correct" if row.score is None else row.score for row in graded(rows)]
    is_partial = any(credit not in (0, 1) for credit in credits)
    return applicable(
        {
            "mean_score": mean(credits if is_partial else ()),
            "measured_score": mean(row.score for row in rows if row.outcome == "measured"),
        }
    )


def cut_offs(rows: Sequence[Row]) -> Metrics:
    scored = graded(rows)
    cut = [row.reason == "cut off" or any(call.cut_off for call in row.calls) for row in scored]
    applies = any(cut) or any(call.is_chat for row in scored for call in row.calls)
    return {"cut_off_rate": mean(cut)} if applies else {}


def repeats(rows: Sequence[Row]) -> Metrics:
    """The chance that any, and that all, of k samples of an item are right.

    k is the fewest graded samples that any item has. Dropping the short items instead would
    drop the ones on which calls fail, and those are often the hard ones.
    """
    verdicts = _verdicts(graded(rows))
    samples = Counter(item for item, _ in verdicts)
    if len(samples) == len(verdicts):
        return {}
    right = Counter(item for item, correct in verdicts if correct)
    k = min(samples.values())
    some = [(item, 1 - _all_drawn(n - right[item], n, k)) for item, n in samples.items()]
    every = [(item, _all_drawn(right[item], n, k)) for item, n in samples.items()]
    return {"pass_at_k": proportion(some) | {"k": k}, "all_of_k": proportion(every) | {"k": k}}


def _all_drawn(marked: int, n: int, k: int) -> float:
    """The chance that k of n samples, drawn without replacement, are all marked ones."""
    return math.comb(marked, k) / math.comb(n, k)


def _verdicts(scored: Sequence[Row]) -> list[tuple[Item, bool]]:
    return [(row.item, row.outcome == "correct") for row in scored]
