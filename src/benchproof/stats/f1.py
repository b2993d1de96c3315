"""Precision, recall and F1, where a case may have any number of labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from benchproof.records import Metric, Metrics
from benchproof.stats.answers import Item
from benchproof.stats.intervals import clusters, mean_of_tasks, numbered, proportion


class Labelled(NamedTuple):
    """One graded sample. A reply with no valid answer chose nothing."""

    item: Item
    gold: Sequence[str]
    chosen: Sequence[str]
    confidence: float | None = None
    # Of a choice between two labels, the probability of the one that sorts last.
    probability: float | None = None


def label_scores(samples: Iterable[Labelled]) -> dict[str, Metrics]:
    """Of each label that is gold or chosen. One that is never chosen has no precision."""
    seen = defaultdict(list)
    for item, gold, chosen, *_ in samples:
        for label in {*gold, *chosen}:
            seen[label].append((item, label in gold, label in chosen))
    return {
        label: {
            "precision": proportion([(item, gold) for item, gold, chosen in found if chosen]),
            "recall": proportion([(item, chosen) for item, gold, chosen in found if gold]),
            "f1": _f1([(item, gold and chosen) for item, gold, chosen in found]),
        }
        for label, found in sorted(seen.items())
    }


def micro_f1(samples: Sequence[Labelled]) -> Metric:
    hits = [
        (item, label in gold and label in chosen)
        for item, gold, chosen, *_ in samples
        for label in {*gold, *chosen}
    ]
    return _f1(hits).replace(n=len(samples))


def macro_scores(samples: Sequence[Labelled]) -> Metrics:
    """The mean `recall` of the gold labels, and the mean `f1` of those that are gold or chosen."""
    item_of, items = numbered([each.item for each in samples])
    cluster_of = clusters(items)
    # A label's F1 is the share of its mentions, as gold or as an answer, that the other side has.
    golds = [(n, label) for n, each in enumerate(samples) for label in each.gold]
    mentions = golds + [(n, label) for n, each in enumerate(samples) for label in each.chosen]
    sample_of = np.array([n for n, _ in mentions], dtype=np.intp)
    label_of, labels = numbered([label for _, label in mentions])
    pairs = sample_of * len(labels) + label_of
    _, pair_of, times = np.unique(pairs, return_inverse=True, return_counts=True)
    hits, cells = (
        (times[pair_of] > 1).astype(np.float64),
        item_of[sample_of] * len(labels) + label_of,
    )

    def mean(first: int) -> Metric:
        cell, cell_of = np.unique(cells[:first], return_inverse=True)
        item, label = np.divmod(cell, len(labels))
        cluster = np.unique(cluster_of[item], return_inverse=True)[1]
        found = mean_of_tasks(hits[:first], cell_of, label, cluster)
        return found.replace(n=len(samples), facts={"labels": int(label.max()) + 1})

    # Gold labels come first, so they are numbered with no gap.
    return {"recall": mean(len(golds)), "f1": mean(len(mentions))}


def _f1(hits: Sequence[tuple[Item, bool]]) -> Metric:
    """F1 rises with the share of hits among hits and errors, so it takes that share's interval."""
    share = proportion(hits)
    ends = {end: getattr(share, end) for end in ("value", "low", "high") if hits}
    return share.replace(**{end: 2 * each / (1 + each) for end, each in ends.items()})
