"""Which of several candidates is best, by the gamblers of `sequential` between each pair.

The pick is wrong only if a gambler wins against the truly best candidate. One bet for each of its
rivals decides that: for a rival within the margin the bet that it is better, and for any other the
bet that it is within the margin, whose stake is never the smaller. So they share the 5%.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from benchproof.stats.sequential import growth

CONFIDENCE = 0.95
# Close candidates are told apart only by smaller bets than a gate needs.
_BETS = np.array([0.025, 0.07, 0.2, 0.45, 0.8])
# Each round loads every model that is left, so there are few.
_FIRST_ROUND = 64


def round_ends(clusters: int) -> list[int]:
    doublings = math.ceil(math.log2(max(clusters / _FIRST_ROUND, 1)))
    return [*(_FIRST_ROUND * 2**n for n in range(doublings)), clusters]


class Race:
    """Clusters must come in an order that was fixed, at random, before any result was known."""

    def __init__(self, candidates: int, margin: float, sizes: Sequence[int]) -> None:
        """`margin` is a share, and `sizes` are the cases of each cluster."""
        self._sizes, self._margins = np.array(sizes), (0.0, margin)
        self._to_win = math.log(len(_BETS) * (candidates - 1) / (1 - CONFIDENCE))
        # By margin, the one who is bet on, its rival, and bet: the logarithm of the stake's growth.
        self._stakes = np.zeros((2, candidates, candidates, len(_BETS)))
        self._has_won = np.zeros((2, candidates, candidates), dtype=bool)
        self._totals = np.zeros(candidates)
        self._read = 0
        self.running = list(range(candidates))
        self.beaten_by: dict[int, int] = {}
        self.leader = 0
        self.is_sure = False

    def add(self, scores: Mapping[int, ArrayLike]) -> None:
        """Each running candidate's total on each of the next clusters, or NaN where it has none.

        A bet takes what is missing at its worst, so it neither helps nor harms any candidate.
        """
        known = {n: np.asarray(each, dtype=float) for n, each in scores.items()}
        sizes = self._sizes[self._read : self._read + len(known[self.running[0]])]
        self._read += len(sizes)
        least = {n: np.nan_to_num(each) for n, each in known.items()}
        most = {n: np.where(np.isnan(each), sizes, each) for n, each in known.items()}
        for one in self.running:
            self._totals[one] += least[one].sum()
            for rival in set(self.running) - {one}:
                self._bet(one, rival, least[one] - most[rival], sizes)
        self.running.sort(key=lambda n: (-self._totals[n], n))
        self.leader, *others = self.running
        is_better, is_within = self._has_won[:, self.leader]
        self.beaten_by |= {n: self.leader for n in others if is_better[n]}
        self.running = [n for n in self.running if n not in self.beaten_by]
        self.is_sure = all(is_within[n] for n in self.running[1:])

    def _bet(self, one: int, rival: int, leads: np.ndarray, sizes: np.ndarray) -> None:
        for kind, margin in enumerate(self._margins):
            factors = growth(_BETS, leads[:, None], sizes[:, None], margin, self._sizes.max())
            path = self._stakes[kind, one, rival] + np.log(factors).cumsum(axis=0)
            self._stakes[kind, one, rival] = path[-1]
            has_won = np.logaddexp.reduce(path, axis=1).max() >= self._to_win
            self._has_won[kind, one, rival] |= has_won
