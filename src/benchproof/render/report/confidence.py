"""Whether confidence can be trusted, and what each threshold on it would keep."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, count
from operator import itemgetter
from typing import NamedTuple

from benchproof.records import Metric, Row, RowKey
from benchproof.render.report.charts import Axis, Chart, Point, Series, shared_chance
from benchproof.render.report.runs import Shown
from benchproof.render.table import written
from benchproof.stats.answers import Item, answers_of
from benchproof.stats.calibration import bin_of
from benchproof.stats.intervals import proportion
from benchproof.stats.recalibration import CannotFit, Decided
from benchproof.stats.threshold import fit_threshold

# The curve's resolution, as a share of the answers.
_STEP = 0.01
_COVERAGES = (0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1)
_TARGETS = (0.99, 0.95, 0.9)


class Kept(NamedTuple):
    """The answers with a confidence of at least `least`, which is written in full."""

    least: str
    coverage: float
    accuracy: Metric
    wrong: int
    # The accuracy that it is proven to reach on new cases.
    holds: float | None = None


@dataclass
class Confidence:
    """Of one run's graded decisions in one suite."""

    # Then a count of wrong answers is one of wrong rows.
    is_one_a_row: bool = True
    _decided: list[tuple[RowKey, Decided]] = field(default_factory=list)

    def add(self, row: Row) -> None:
        answers, item = answers_of(row), Item.of(row)
        self._decided += [(row.key, Decided(item, answer, None)) for answer in answers]
        if answers and [each.correct for each in answers] != [row.outcome == "correct"]:
            self.is_one_a_row = False

    @cached_property
    def claims(self) -> list[tuple[float, Item, bool]]:
        """The most confident first."""
        every = ((d.answer.confidence, d.item, d.answer.correct) for _, d in self._decided)
        stated = [(level, item, right) for level, item, right in every if level is not None]
        return sorted(stated, key=itemgetter(0), reverse=True)

    def reliability(self) -> Iterator[Point]:
        """In the bins of `ece`."""
        bins = defaultdict(list)
        for claim in self.claims:
            bins[bin_of(claim[0])].append(claim)
        for _, claims in sorted(bins.items()):
            stated = math.fsum(claim[0] for claim in claims) / len(claims)
            right = proportion([(item, correct) for _, item, correct in claims])
            about = f"{len(claims):,} at {stated:.0%} confidence: {right.value:.1%} right"
            weight = len(claims) / len(self.claims)
            yield Point(stated, right.value or 0, about, right.low, right.high, weight)

    def coverage(self) -> list[Point]:
        """As `coverage_at_50` and the like. No line crosses a stretch that no threshold gives."""
        claims, total = self.claims, len(self._decided)
        right = [0, *accumulate(int(correct) for _, _, correct in claims)]
        # Equal confidences go together, so only these numbers of answers can be kept.
        sizes = [n for n in range(1, len(claims)) if claims[n][0] < claims[n - 1][0]]
        sizes.append(len(claims))
        points, drawn, step = list[Point](), 0, _STEP * total
        befores, afters = [-math.inf, *sizes[:-1]], [*sizes[1:], math.inf]
        for before, n, after in zip(befores, sizes, afters, strict=True):
            is_joined = n - before <= step
            if not is_joined or after - drawn > step:
                least, share = self._shortest(n, n), right[n] / n
                about = f"from {least}: {n / total:.1%} kept, {written(share, 'share')} right"
                points.append(Point(n / total, share, about, is_joined=is_joined))
                drawn = n
        return points

    def thresholds(self) -> list[Kept]:
        """Some across the range of coverage, and those that `show --calibration` would give."""
        total, found = len(self._decided), dict[int, tuple[str, float | None]]()
        for share in _COVERAGES:
            fewest = min(math.ceil(round(share * total, 6)), len(self.claims))
            least = self._shortest(fewest, fewest + int(_STEP * total))
            found[self._kept_by(float(least))] = least, None
        # In this order the command draws the same answers.
        decided = [each for _, each in sorted(self._decided, key=itemgetter(0))]
        for target in reversed(_TARGETS):
            with suppress(CannotFit):
                value = fit_threshold(decided, target).value
                found[self._kept_by(value)] = f"{value:g}", target
        lines = []
        for n, (least, holds) in sorted(found.items(), reverse=True):
            kept = [(item, correct) for _, item, correct in self.claims[:n]]
            wrong = sum(not correct for _, correct in kept)
            lines.append(Kept(least, n / total, proportion(kept), wrong, holds))
        return lines

    def _kept_by(self, least: float) -> int:
        return bisect_right(self.claims, -least, key=lambda claim: -claim[0])

    def _shortest(self, fewest: int, most: int) -> str:
        """The threshold of fewest digits that keeps so many answers, or just their ties too."""
        level = self.claims[fewest - 1][0]
        most = max(most, self._kept_by(level))
        exact = Decimal(repr(level))
        cut = (exact.scaleb(n).to_integral("ROUND_FLOOR").scaleb(-n) for n in count())
        return next(f"{each:f}" for each in cut if self._kept_by(float(each)) <= most)


def confidence_charts(suite: str, stated: Mapping[Shown, Confidence]) -> list[Chart]:
    reliability, coverage = [], []
    for run, each in stated.items():
        ece, brier = (written(run.metric(suite, n).value, fixed=".3f") for n in ("ece", "brier"))
        about = f"ECE {ece}, Brier {brier}, {len(each.claims):,} answers"
        reliability.append(Series(run, list(each.reliability()), about, run.warnings(suite)))
        coverage.append(Series(run, each.coverage(), "", run.warnings(suite)))
    right, chance = Axis.of_shares("accuracy"), shared_chance(suite, list(stated))
    confidence, kept = map(Axis.of_shares, ("confidence in the answer", "coverage"))
    # A line's height is read from its scale, so the top of it may have all the room.
    lowest = min(point.y for series in coverage for point in series.points)
    start = next(each for each in (0.8, 0.6, 0) if each <= lowest)
    near = Axis("accuracy", tuple(start + (1 - start) * n / 4 for n in range(5)), is_share=True)
    seen = None if start > (chance or 0) else chance
    return [
        Chart("Reliability", confidence, right, reliability, has_diagonal=True, chance=chance),
        Chart("Accuracy against coverage", kept, near, coverage, has_dots=False, chance=seen),
    ]
