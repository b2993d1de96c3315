"""What is drawn from a suite's graded decisions: reliability, coverage and confusions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from benchproof.records import Row
from benchproof.render.labels import label_table
from benchproof.render.report.charts import Axis, Chart, Point, Series, shared_chance
from benchproof.render.report.runs import Shown
from benchproof.render.table import Figures, Table, written
from benchproof.stats.answers import Item, answers_of
from benchproof.stats.calibration import bin_of
from benchproof.stats.intervals import proportion
from benchproof.stats.labels import Questions

MOST_MATRICES = 60
MOST_LABELS = 16
# Where each item has options of its own, as on a screen, a matrix would hold one or two answers.
_FEWEST_IN_MATRIX = 5
_CURVE_POINTS = 100
_COMMONEST = 15

# The gold label and the chosen one, which is None for a reply with no valid answer.
Cells = Counter[tuple[str, str | None]]


@dataclass(frozen=True)
class Matrix:
    task: str | None
    # Empty where there are too many to draw.
    labels: list[str]
    cells: Cells

    @cached_property
    def columns(self) -> list[str | None]:
        """A model's labels that are no option follow the options, and then None."""
        others = {chosen for _, chosen in self.cells} - {*self.labels}
        return [*self.labels, *sorted(others, key=lambda name: (name is None, name))]

    @property
    def wrong(self) -> int:
        return sum(n for (gold, chosen), n in self.cells.items() if gold != chosen)

    def share_of_row(self, gold: str, chosen: str | None) -> float:
        return self.cells[gold, chosen] / (
            sum(self.cells[gold, each] for each in self.columns) or 1
        )

    def commonest(self) -> Table:
        table = Table(["gold", "answer", Figures("times")])
        for (gold, chosen), n in self.cells.most_common():
            if gold != chosen and len(table.rows) < _COMMONEST:
                table.add(gold, "(no answer)" if chosen is None else chosen, n)
        return table


@dataclass
class Answers:
    """The little that is kept of one run's rows of one suite."""

    claims: list[tuple[float, Item, bool]] = field(default_factory=list)
    total: int = 0
    questions: Questions = field(default_factory=Questions)
    _cells: dict[tuple[str | None, frozenset[str]], Cells] = field(default_factory=dict)

    def add(self, row: Row) -> None:
        item = Item.of(row)
        self.questions.add(row)
        for answer in answers_of(row):
            if answer.confidence is not None:
                self.claims.append((answer.confidence, item, answer.correct))
            self.total += 1
            cells = self._cells.setdefault((item.task, answer.options), Counter())
            cells[answer.gold, answer.chosen] += 1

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
        """As `coverage_at_50` and the like, for any threshold. Equal confidences go together."""
        points: list[Point] = []
        kept, right, total = 0, 0, self.total
        ordered = sorted(self.claims, key=itemgetter(0), reverse=True)
        for level, claims in groupby(ordered, itemgetter(0)):
            for _, _, correct in claims:
                kept, right = kept + 1, right + correct
            is_near = points and kept / total - points[-1].x < 1 / _CURVE_POINTS
            if not is_near or kept == len(ordered):
                about = f"from {level:.3f}: {kept / total:.1%} kept, {right / kept:.1%} right"
                points.append(Point(kept / total, right / kept, about))
        return points

    def label_tables(self) -> list[tuple[str, Table]]:
        """Each with its task, where there are several."""
        found = self.questions.found()[:MOST_MATRICES]
        return [(asked.task if found[1:] else "", label_table(asked)) for asked in found]

    def matrices(self) -> list[Matrix]:
        """Those with the most wrong answers first."""
        found = [
            Matrix(task, _in_order(options) if len(options) <= MOST_LABELS else [], cells)
            for (task, options), cells in self._cells.items()
            if cells.total() >= _FEWEST_IN_MATRIX
        ]
        return sorted(found, key=lambda matrix: (-matrix.wrong, matrix.task or "", matrix.labels))


def confidence_charts(suite: str, answers: Mapping[Shown, Answers]) -> list[Chart]:
    stated = {run: each for run, each in answers.items() if each.claims}
    if not stated:
        return []
    reliability, coverage = [], []
    for run, each in stated.items():
        ece, brier = (written(run.metric(suite, name).value) for name in ("ece", "brier"))
        about = f"ECE {ece}, Brier {brier}, {len(each.claims):,} answers"
        reliability.append(Series(run, list(each.reliability()), about, run.warnings(suite)))
        coverage.append(Series(run, each.coverage(), "", run.warnings(suite)))
    right, chance = Axis.of_shares("accuracy"), shared_chance(suite, list(stated))
    confidence, kept = map(Axis.of_shares, ("confidence in the answer", "answers kept"))
    return [
        Chart("Reliability", confidence, right, reliability, has_diagonal=True, chance=chance),
        Chart("Accuracy against coverage", kept, right, coverage, has_dots=False, chance=chance),
    ]


def _in_order(options: frozenset[str]) -> list[str]:
    """Level 10 follows level 9."""
    return sorted(options, key=lambda name: (len(name) if name.isdigit() else 0, name))
