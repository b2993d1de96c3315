"""The best way to match two lists one to one."""

from collections.abc import Sequence


def best_pairs(worth: Sequence[Sequence[float]]) -> dict[int, int]:
    """The column for each row, so that the sum is greatest. The longer side has some left."""
    if not worth or not worth[0]:
        return {}
    import numpy as np
    from lap import lapjv

    gains = np.array(worth, float)
    _, partners, _ = lapjv(gains.max() - gains, extend_cost=True)
    return {row: column for row, column in enumerate(partners.tolist()) if column >= 0}
