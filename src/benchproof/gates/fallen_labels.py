"""The labels whose recall surely fell: overall accuracy can hide the loss of a whole one."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchproof.gates.gate import some
from benchproof.records import Remark, StoppedEarly
from benchproof.stats.labels import FEWEST_SHARING, Questions
from benchproof.stats.paired import Pair, changes_by_cluster
from benchproof.stats.sequential import growth

# For all of a suite's labels together. With the 2.5% of the test of accuracy, that makes 5%.
FALSE_ALARMS = 0.025
_BETS = np.array([[0.25], [0.7], [0.99]])


class Fallen(NamedTuple):
    labels: list[str]
    details: list[str]
    notes: list[Remark]


def fallen_labels(
    questions: Questions, pairs: Mapping[str, Pair], margin: float, stop: StoppedEarly | None
) -> Fallen:
    """`pairs` are by id, and `margin` is in points. Both runs have the same gold labels."""
    asked, labels = questions.found(), []
    for each in asked:
        if len(each.golds) > 1 and not each.is_multi_label:
            of_label = defaultdict(list)
            for id, gold in sorted({(s.item.id, s.gold[0]) for s in each.samples}):
                if id in pairs:
                    of_label[gold].append(pairs[id])
            labels += [(each.named(label, asked), of_label[label]) for label in sorted(of_label)]
    fell, lost = [], []
    for name, own in labels:
        before, after = math.fsum(old for _, old, _ in own), math.fsum(new for _, _, new in own)
        if surely_fell(own, margin / 100, len(labels)):
            said = f"{before / len(own):.1%} to {after / len(own):.1%} on {len(own):,} items"
            fell.append(((after - before) / len(own), name, f"recall fell: {name}: {said}"))
        elif before >= FEWEST_SHARING and not after:
            lost.append(name)
    notes = []
    if lost:
        said = f"RECALL IS NOW 0, on too few cases to be sure of a fall: {some(lost)}"
        notes.append(Remark.warning(said, "lost_labels"))
    if stop and labels:
        notes.append(Remark("after an early stop, few cases show each label's recall"))
    fell.sort()
    return Fallen([name for _, name, _ in fell], [detail for _, _, detail in fell], notes)


def surely_fell(pairs: Sequence[Pair], margin: float, labels: int) -> bool:
    """A bet on a fall past the margin, as in `MarginTest`, which holds for any number of cases.

    A normal approximation does not, so far out in the tail as many labels push the test.
    """
    clusters = changes_by_cluster(pairs)
    falls, sizes = np.array(sorted((-math.fsum(each), len(each)) for each in clusters)).T
    stakes = np.log(growth(_BETS, falls, sizes, -margin, int(sizes.max()))).sum(axis=1)
    return bool(np.logaddexp.reduce(stakes) >= math.log(len(_BETS) * labels / FALSE_ALARMS))
