"""A test of a margin that stays valid however often it is looked at.

Two gamblers bet on each cluster in turn: one that the run is better than the baseline less the
margin, one that it is worse. Where a gambler is wrong the game is at best fair, so by Ville's
inequality the stake ever grows k-fold with a chance of at most 1 in k.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from benchproof.core.json_types import digest

# Each gambler splits the stake among these shares to risk, as the best one is not known.
_BETS = np.array([0.1, 0.2, 0.35, 0.5, 0.7, 0.9])
# A run that does not stop gets the fixed test, whose 2.5% of false passes makes 5% with these.
_TO_PASS = 1 / 0.025
_TO_FAIL = 1 / 0.05

Sure = Literal["pass", "fail"]


def place(seed: int, suite: str, id: str, group: str | None) -> str:
    """Sorting by this shuffles a suite's clusters, and keeps each whole."""
    return digest([seed, suite, group or [id]])


def growth(
    bets: np.ndarray, change: ArrayLike, items: ArrayLike, margin: float, largest_cluster: int
) -> np.ndarray:
    """What a cluster multiplies each stake by, when the bet is on a change above minus `margin`."""
    # Scaled so that the worst that a cluster can do loses just the share at risk.
    scaled = bets / (1 - margin) / largest_cluster
    return np.asarray(1 + scaled * np.add(change, np.multiply(items, margin)))


class MarginTest:
    """Clusters must come in an order that was fixed, at random, before any result was known."""

    def __init__(self, margin: float, largest_cluster: int) -> None:
        """`margin` is a share, from 0 and under 1."""
        self._margin, self._largest = margin, largest_cluster
        self._stakes = np.full((2, len(_BETS)), 1 / len(_BETS))
        self.clusters = 0
        self.verdict: Sure | None = None

    def add(self, change: float, items: int) -> Sure | None:
        """`change` is after minus before, summed over the cluster. A verdict is final."""
        if self.verdict is None:
            self.clusters += 1
            for stakes, sign in zip(self._stakes, (1, -1), strict=True):
                stakes *= growth(_BETS, sign * change, items, sign * self._margin, self._largest)
            better, worse = self._stakes.sum(axis=1).tolist()
            self.verdict = "pass" if better >= _TO_PASS else "fail" if worse >= _TO_FAIL else None
        return self.verdict
