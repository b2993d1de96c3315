"""Precision, recall and F1, where a case may have any number of labels."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from benchproof.records import Metric, Metrics
from benchproof.stats.answers import Item
from benchproof.stats.intervals import proportion


class Labelled(NamedTuple):
    """One graded sample. A reply with no valid answer chose nothing."""

    item: Item
    gold: Collection[str]
    chosen: Collection[str]


def label_scores(samples: Iterable[Labelled]) -> dict[str, Metrics]:
    """Of each label that is gold or chosen. One that is never chosen has no precision."""
    seen = defaultdict(list)
    for item, gold, chosen in samples:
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
        for item, gold, chosen in samples
        for label in {*gold, *chosen}
    ]
    return _f1(hits).replace(n=len(samples))


def macro_f1(samples: Sequence[Labelled]) -> Metric:
    """Over the labels that are gold or chosen, as in scikit-learn."""
    # A label's F1 is the share of its mentions, as gold or as an answer, that the other side has.
    hits = [(i, label, label in chosen) for i, gold, chosen in samples for label in gold]
    hits += [(i, label, label in gold) for i, gold, chosen in samples for label in chosen]
    return _mean_of_labels(hits).replace(n=len(samples))


def macro_recall(samples: Sequence[Labelled]) -> Metric:
    hits = [(i, label, label in chosen) for i, gold, chosen in samples for label in gold]
    return _mean_of_labels(hits).replace(n=len(samples))


def _mean_of_labels(hits: Sequence[tuple[Item, str, bool]]) -> Metric:
    observed = [(Item(item.id, item.group, label), hit) for item, label, hit in hits]
    return proportion(observed, by_task=True, labels=len({label for _, label, _ in hits}))


def _f1(hits: Sequence[tuple[Item, bool]]) -> Metric:
    """F1 rises with the share of hits among hits and errors, so it takes that share's interval."""
    share = proportion(hits)
    ends = {end: getattr(share, end) for end in ("value", "low", "high") if hits}
    return share.replace(**{end: 2 * each / (1 + each) for end, each in ends.items()})
