"""What is kept of a suite's rows for its tables: of labels, of confusions and of fields."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from benchproof.records import Row
from benchproof.render.fields import count_table
from benchproof.render.labels import label_table
from benchproof.render.report.confidence import Confidence
from benchproof.render.table import Table
from benchproof.stats.answers import answers_of
from benchproof.stats.fields import compared_fields
from benchproof.stats.labels import Questions

MOST_MATRICES = 60
MOST_LABELS = 16
# Where each item has options of its own, as on a screen, a matrix would hold one or two answers.
_FEWEST_IN_MATRIX = 5

# The gold label and the chosen one, which is None for a reply with no valid answer.
Cells = Counter[tuple[str, str | None]]


@dataclass(frozen=True)
class Matrix:
    task: str | None
    options: frozenset[str]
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


@dataclass
class Answers:
    """The little that is kept of one run's rows of one suite."""

    confidence: Confidence = field(default_factory=Confidence)
    questions: Questions = field(default_factory=Questions)
    _cells: dict[tuple[str | None, frozenset[str]], Cells] = field(default_factory=dict)
    _fields: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, row: Row) -> None:
        self.questions.add(row)
        self.confidence.add(row)
        for answer in answers_of(row):
            cells = self._cells.setdefault((row.slices.get("task"), answer.options), Counter())
            cells[answer.gold, answer.chosen] += 1
        for each in compared_fields(row):
            self._fields[each.column][each.verdict] += 1

    def field_table(self) -> Table:
        """The weakest first."""
        table = count_table("field", dict(sorted(self._fields.items())))
        table.rows.sort(key=lambda row: float(row[1] or 0))
        return table

    def label_tables(self) -> list[tuple[str, Table]]:
        """Each with its task, where there are several."""
        found = self.questions.found()[:MOST_MATRICES]
        return [(asked.task if found[1:] else "", label_table(asked)) for asked in found]

    def matrices(self) -> list[Matrix]:
        """Those with the most wrong answers first."""
        found = [
            Matrix(task, options, _in_order(options) if len(options) <= MOST_LABELS else [], cells)
            for (task, options), cells in self._cells.items()
            if cells.total() >= _FEWEST_IN_MATRIX
        ]
        return sorted(found, key=lambda matrix: (-matrix.wrong, matrix.task or "", matrix.labels))


def _in_order(options: frozenset[str]) -> list[str]:
    """Level 10 follows level 9."""
    return sorted(options, key=lambda name: (len(name) if name.isdigit() else 0, name))
