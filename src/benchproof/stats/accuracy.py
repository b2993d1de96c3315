"""How often the model is right, how that stands against guessing, and how its answers were read."""

import math
from collections import Counter
from collections.abc import Sequence

from benchproof.records import Metric, Metrics
from benchproof.stats.answers import Item
from benchproof.stats.intervals import proportion
from benchproof.stats.quantiles import mean
from benchproof.stats.rows import LeanRow, graded


def accuracy(rows: Sequence[LeanRow]) -> Metrics:
    scored = graded(rows)
    right = proportion(_verdicts(scored))
    chances = [row.chance for row in scored]
    # The chance level of some rows would pass for that of them all.
    chance = mean(() if None in chances else chances, "share")
    corrected = proportion([])
    if (level := chance.value) is not None and level < 1:
        ends = {end: getattr(right, end) - level for end in ("value", "low", "high")}
        corrected = right.replace(**{end: max(by, 0) / (1 - level) for end, by in ends.items()})
    return {"accuracy": right, "chance": chance, "chance_corrected_accuracy": corrected}


def macro_accuracy(rows: Sequence[LeanRow]) -> Metric:
    scored = graded(rows)
    return proportion(_verdicts(scored), by_task=True, tasks=len({r.item.task for r in scored}))


def scores(rows: Sequence[LeanRow]) -> Metrics:
    """Measured scores have a scale of their own, so they never mix with graded ones."""
    credits = [row.outcome == "correct" if row.score is None else row.score for row in graded(rows)]
    is_partial = any(credit not in (0, 1) for credit in credits)
    return {
        "mean_score": mean(credits if is_partial else (), "share"),
        "measured_score": mean(row.score for row in rows if row.outcome == "measured"),
    }


def reply_rates(rows: Sequence[LeanRow]) -> Metrics:
    """How much of a score rests on replies that were cut off, unread, or marked no answer."""
    scored = graded(rows)
    cut = [
        row.reason == "cut off" or any(call.finish_reason == "length" for call in row.calls)
        for row in scored
    ]
    can_be_cut = any(cut) or any(
        call.verb in ("chat", "complete") for row in scored for call in row.calls
    )
    read = scored if any(row.readings for row in scored) else []
    return {
        "cut_off_rate": mean(cut if can_be_cut else (), "share"),
        "unread_rate": mean(("unread" in row.readings for row in read), "share"),
        "inferred_rate": mean(("inferred" in row.readings for row in read), "share"),
    }


def repeats(rows: Sequence[LeanRow]) -> Metrics:
    """The chance that any, and that all, of k samples of an item are right.

    k is the fewest graded samples that any item has. Dropping the short items instead would
    drop the ones on which calls fail, and those are often the hard ones.
    """
    verdicts = _verdicts(graded(rows))
    samples = Counter(item for item, _ in verdicts)
    if len(samples) == len(verdicts):
        samples.clear()
    right = Counter(item for item, correct in verdicts if correct)
    k = min(samples.values(), default=0)
    some = [(item, 1 - _all_drawn(n - right[item], n, k)) for item, n in samples.items()]
    every = [(item, _all_drawn(right[item], n, k)) for item, n in samples.items()]
    return {"pass_at_k": proportion(some, k=k), "all_of_k": proportion(every, k=k)}


def _all_drawn(marked: int, n: int, k: int) -> float:
    """The chance that k of n samples, drawn without replacement, are all marked ones."""
    return math.comb(marked, k) / math.comb(n, k)


def _verdicts(scored: Sequence[LeanRow]) -> list[tuple[Item, bool]]:
    return [(row.item, row.outcome == "correct") for row in scored]
