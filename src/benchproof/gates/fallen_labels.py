"""The labels whose recall surely fell: overall accuracy can hide the loss of a whole one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchproof.gates.baseline_rows import concealed
from benchproof.gates.edits import Samples, score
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
    questions: Questions,
    cases: Sequence[tuple[str, Samples, Samples]],
    margin: float,
    stop: StoppedEarly | None,
) -> Fallen:
    """A case is its cluster and both runs' samples, by today's gold. `margin` is in points."""
    asked, labels = questions.found(), []
    by_id = {now[0].id: (cluster, then, now) for cluster, then, now in cases}
    for each in asked:
        if len(each.golds) > 1:
            of_label = defaultdict(list)
            for id, gold in sorted({(s.item.id, gold) for s in each.samples for gold in s.gold}):
                if id in by_id:
                    cluster, *runs = by_id[id]
                    then, now = (_found(gold, run, each.is_multi_label) for run in runs)
                    of_label[gold].append((cluster, then, now))
            labels += [(each.named(label, asked), of_label[label]) for label in sorted(of_label)]
    fell, lost = [], []
    for name, own in labels:
        before, after = math.fsum(old for _, old, _ in own), math.fsum(new for _, _, new in own)
        if surely_fell(own, margin / 100, len(labels)):
            said = f"{before / len(own):.1%} to {after / len(own):.1%} on {len(own):,} cases"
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


def _found(label: str, samples: Samples, is_multi_label: bool) -> float:
    """The share of a case's samples that gave it this one of its labels."""
    if not is_multi_label:
        return score(samples) or 0.0
    return sum(concealed(label) in (row.chosen or ()) for row in samples) / len(samples)


def surely_fell(pairs: Sequence[Pair], margin: float, labels: int) -> bool:
    """A bet on a fall past the margin, as in `MarginTest`, which holds for any number of cases.

    A normal approximation does not, so far out in the tail as many labels push the test.
    """
    clusters = changes_by_cluster(pairs)
    falls, sizes = np.array(sorted((-math.fsum(each), len(each)) for each in clusters)).T
    stakes = np.log(growth(_BETS, falls, sizes, -margin, int(sizes.max()))).sum(axis=1)
    return bool(np.logaddexp.reduce(stakes) >= math.log(len(_BETS) * labels / FALSE_ALARMS))
