"""Each label's precision, recall and F1, for `benchproof show --labels` and the report."""

from collections.abc import Iterable, Iterator

from benchproof.core.terminal import one_line
from benchproof.records import Metric, Row
from benchproof.render.table import Part, Table, figures
from benchproof.stats.f1 import label_scores
from benchproof.stats.labels import Asked, Questions

_SCORES = {"precision": "precision %", "recall": "recall %", "f1": "F1 %"}


def label_parts(suite: str, rows: Iterable[Row]) -> Iterator[Part]:
    """For the rows of one suite."""
    questions = Questions(rows)
    found = questions.found()
    for asked in found:
        where = f"{suite}, {asked.task}" if len(found) > 1 else suite
        yield from ["", one_line(f"{where}: labels, the lowest F1 first, with 95% intervals")]
        yield label_table(asked)
    if not found:
        yield from ["", one_line(f"{suite}: no three graded cases share a question's labels")]
    elif others := questions.graded - sum(len(asked.samples) for asked in found):
        yield f"{others:,} graded rows are not one decision among shared labels"


def label_table(asked: Asked) -> Table:
    scores = label_scores(asked.samples)
    table = Table(["label", *figures("n", *_SCORES.values())])
    for label in sorted(scores, key=lambda label: scores[label]["f1"].value or 0):
        table.add(label, asked.golds[label], *(_cell(scores[label][name]) for name in _SCORES))
    return table


def _cell(metric: Metric) -> str | None:
    if metric.value is None or metric.low is None or metric.high is None:
        return None
    return f"{metric.value * 100:.1f} ({metric.low * 100:.0f}-{metric.high * 100:.0f})"
