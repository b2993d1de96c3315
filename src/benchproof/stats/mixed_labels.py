"""Whether answers are good but for their labels, which have changed places."""

import math
from collections import Counter

# Standard deviations by which the cases gained must outnumber those lost.
_SURE = 4
# The mean share of their cases that the renamed labels must then get right.
_GOOD = 0.6
# The best of all renamings finds about this many cases of each label even in noise.
_BY_LUCK = 2


def are_mixed_up(cells: Counter[tuple[str, str]]) -> bool:
    """`cells` counts pairs of gold and answer.

    True if one renaming of the answers would get most of each label's cases right, and far more
    cases than are right now. A weak or constant model has no such renaming.
    """
    import numpy as np
    from lap import lapjv

    place = {label: n for n, label in enumerate(sorted({name for cell in cells for name in cell}))}
    counts = np.zeros((len(place), len(place)))
    for (gold, answer), count in cells.items():
        counts[place[gold], place[answer]] = count
    golds, answers = np.arange(len(place)), lapjv(-counts)[1]
    is_moved = golds != answers
    gained, lost = counts[golds, answers][is_moved], counts[golds, golds][is_moved]
    cases = counts.sum(axis=1)[is_moved]
    if np.count_nonzero(cases) < 2 or np.mean(gained[cases > 0] / cases[cases > 0]) < _GOOD:
        return False
    gain = gained.sum() - lost.sum() - _BY_LUCK * np.count_nonzero(cases)
    return bool(gain > _SURE * math.sqrt(gained.sum() + lost.sum()))
