"""The lines of `benchproof show --calibration`."""

from collections.abc import Iterator, Sequence

from benchproof.core.terminal import percent_range
from benchproof.records import Row
from benchproof.stats.recalibration import (
    FOLDS,
    CannotFit,
    Decided,
    fit_temperature,
    fit_threshold,
    read_decided,
)


def calibration_lines(rows: Sequence[Row], target: float) -> Iterator[str]:
    """For the rows of one suite."""
    if not (decisions := read_decided(rows)):
        yield "no graded decisions"
        return
    yield f"figures are held out: {FOLDS} folds of groups, each scored by a fit on the others"
    for name, lines in [
        ("temperature", _temperature(decisions)),
        ("threshold", _threshold(decisions, target)),
    ]:
        try:
            yield from lines
        except CannotFit as why:
            yield f"no {name}: {why}"
    if left_out := sum(row.outcome in ("unsupported", "error") for row in rows):
        yield f"{left_out} unsupported or failed rows are in none of these figures"


def _temperature(decisions: Sequence[Decided]) -> Iterator[str]:
    fit = fit_temperature(decisions)
    yield (
        f"temperature {fit.value:.3g}: NLL {fit.nll_before:.3f} -> {fit.nll_after:.3f}, "
        f"ECE {fit.ece_before:.3f} -> {fit.ece_after:.3f}, on {fit.n} answers"
    )
    if fit.is_at_limit:
        why = "say nothing of the answer" if fit.value > 1 else "are almost never wrong here"
        yield f"  that is the end of the range searched: the probabilities {why}; do not use it"
    elif (fit.nll_after or 0) >= (fit.nll_before or 0):
        yield "  it does not help on held-out rows: leave the probabilities as they are"
    if fit.ruled_out:
        yield f"  {fit.ruled_out} answers gave the right option 0, which no temperature mends"


def _threshold(decisions: Sequence[Decided], target: float) -> Iterator[str]:
    fit = fit_threshold(decisions, target)
    accuracy = fit.accuracy
    value, low, high = (end or 0 for end in (accuracy.value, accuracy.low, accuracy.high))
    yield (
        f"threshold {fit.value!r} for {target:.1%}: accuracy {value:.1%} "
        f"({percent_range(low, high)}) at coverage {fit.coverage:.1%} of {fit.n} answers"
    )
    yield "  it applies to confidence as the model gave it, before any temperature"
    if value < target:
        yield "  on held-out rows it falls short of the target"
    elif low < target:
        yield "  the interval reaches below the target: more rows would settle it"
