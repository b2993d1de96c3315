"""The lines of `benchproof show --calibration`."""

from collections.abc import Iterator, Sequence

from benchproof.records import Row
from benchproof.stats.recalibration import (
    FOLDS,
    CannotFit,
    Decided,
    fit_temperature,
    read_decided,
)
from benchproof.stats.threshold import RISK, fit_threshold


def calibration_lines(rows: Sequence[Row], target: float) -> Iterator[str]:
    """For the rows of one suite."""
    if not (decisions := read_decided(rows)):
        yield "no graded decisions"
        return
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
    yield f"  held out: {FOLDS} folds of groups, each scored by a fit on the others"
    if fit.is_at_limit:
        why = "say nothing of the answer" if fit.value > 1 else "are almost never wrong here"
        yield f"  that is the end of the range searched: the probabilities {why}; do not use it"
    elif (fit.nll_after or 0) >= (fit.nll_before or 0):
        yield "  it does not help on held-out rows: leave the probabilities as they are"
    if fit.ruled_out:
        yield f"  {fit.ruled_out} answers gave the right option 0, which no temperature mends"


def _threshold(decisions: Sequence[Decided], target: float) -> Iterator[str]:
    fit = fit_threshold(decisions, target)
    yield (
        f"threshold {fit.value:g}: with {1 - RISK:.0%} confidence, "
        f"at least {target:.1%} of what it keeps is right"
    )
    yield (
        f"  here it keeps {fit.coverage.value:.1%} of {len(decisions):,} answers, "
        f"and {fit.error_rate.value:.1%} of those are wrong"
    )
    yield "  it holds for new cases like these, and for confidence before any temperature"
    if fit.independent < len(decisions):
        yield f"  it rests on one answer from each of {fit.independent:,} groups or repeated cases"
