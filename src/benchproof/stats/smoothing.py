"""Smooth ECE (Błasiok and Nakkiran): calibration error under a kernel, with no bins to choose.

The grid, the kernel's reach and the search are those of relplot, so that figures can be compared.
"""

from collections.abc import Sequence

import numpy as np

from benchproof.stats.intervals import Floats

# Bandwidths are whole multiples of 1 / _STEPS.
_STEPS = 1024
_NARROWEST = 2
_DENSITY_FLOOR = 1e-4


def smoothed_error(claims: Sequence[tuple[float, bool]]) -> float:
    """The error of (confidence, correct) pairs at the narrowest bandwidth that is not below it."""
    # Sorted, so that the order of the rows cannot change the rounding.
    confidence, correct = np.array(sorted(claims), dtype=np.float64).T
    gaps = confidence - correct
    too_narrow, wide_enough = 0, _STEPS
    while wide_enough - too_narrow > 1 and wide_enough > _NARROWEST:
        middle = (too_narrow + wide_enough) // 2
        if _error_at(middle / _STEPS, confidence, gaps) > middle / _STEPS:
            too_narrow = middle
        else:
            wide_enough = middle
    return _error_at(wide_enough / _STEPS, confidence, gaps)


def _error_at(bandwidth: float, confidence: Floats, gaps: Floats) -> float:
    # Even, so that the kernel has a middle.
    cells = 2 * max(500, round(5 / bandwidth))
    grid = np.linspace(0, 1, cells + 1)
    kernel = np.exp(-(((grid - 0.5) / bandwidth) ** 2) / 2) / (bandwidth * np.sqrt(2 * np.pi))
    read_at = np.linspace(0, 1, max(200, round(10 / bandwidth)))
    left = np.minimum((confidence * cells).astype(np.intp), cells - 1)
    to_right = confidence * cells - left

    def smoothed(mass: Floats) -> Floats:
        on_grid = np.bincount(left, mass * (1 - to_right), cells + 1)
        on_grid += np.bincount(left + 1, mass * to_right, cells + 1)
        # Mirrored at 0 and 1, or confident answers would lose what spills over the edge.
        mirrored = np.pad(on_grid, cells // 2, mode="reflect")
        return np.asarray(np.interp(read_at, grid, np.convolve(mirrored, kernel, mode="valid")))

    density = smoothed(np.ones_like(gaps)) + _DENSITY_FLOOR
    return float(np.abs(smoothed(gaps)).sum() / density.sum())
