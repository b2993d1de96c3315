"""The figures of a bar on a label or at a confidence, which come from the rows."""

from collections.abc import Sequence

from benchproof.gates.covering import Part
from benchproof.gates.gate import some
from benchproof.gates.thresholds import EVERY, LABEL, OF_KEPT, Bar
from benchproof.records import Metric, Metrics, Remark
from benchproof.stats.answers import Item, answers_of
from benchproof.stats.calibration import kept_from
from benchproof.stats.f1 import label_scores
from benchproof.stats.labels import Asked, Questions, out_of_scope
from benchproof.stats.left_out import Tally, left_out, unlabelled
from benchproof.stats.rows import GRADED


def worked_out(bar: Bar, part: Part) -> tuple[Metrics, Tally | None, list[Remark]]:
    """The figure of each label that the bar is about, what they leave out, and what to note."""
    if bar.metric in OF_KEPT:
        return (
            {"": _of_kept(bar, part)},
            left_out("coverage_at_50", part.result, part.read_rows()),
            [],
        )
    questions, wanted = Questions(part.read_rows()), bar.slice.get(LABEL)
    asked, absent = questions.found(), []
    found: dict[str, Metric] = {}
    for each in asked:
        labels = sorted(each.golds.keys() & {wanted or each.out_of_scope})
        if wanted == EVERY:
            labels = sorted(each.golds)
            absent += [each.named(label, asked) for label in sorted(each.options - {*labels})]
        for label, metric in _of_labels(bar, each, labels).items():
            name = each.named(label, asked)
            # One task may ask several questions that share a label.
            found[f"{name} #{len(found) + 1}" if name in found else name] = metric
    needs_confidence = bar.min_confidence is not None or bar.metric == "out_of_scope_auc"
    tally = unlabelled(questions, part.attempted, "confidence" if needs_confidence else None)
    notes = [Remark(f"labels with no case here, so not judged: {some(absent)}")] * bool(absent)
    why = "no question that three cases share has a graded case with such a label"
    return found or {"": Metric.of(value=None, why=why)}, tally, notes


def _of_kept(bar: Bar, part: Part) -> Metric:
    graded = (row for row in part.read_rows() if row.outcome in GRADED)
    answers = [(Item.of(row), answer) for row in graded for answer in answers_of(row)]
    if all(answer.confidence is None for _, answer in answers):
        return Metric.of(value=None, why="no answer has a confidence")
    return _or_why(kept_from(answers, bar.min_confidence or 0)[bar.metric], "no answer is kept")


def _of_labels(bar: Bar, asked: Asked, labels: Sequence[str]) -> Metrics:
    if bar.metric.startswith("out_of_scope"):
        why = "it takes answers with a confidence, in and out of scope"
        detected = {label: out_of_scope(asked, label, bar.min_confidence) for label in labels}
        return {label: _or_why(each[bar.metric], why) for label, each in detected.items()}
    scores = label_scores(asked.labelled(bar.min_confidence))
    name = "recall" if bar.metric == "accuracy" else bar.metric
    return {label: _or_why(scores[label][name], "it was never the answer") for label in labels}


def _or_why(metric: Metric, why: str) -> Metric:
    return metric.replace(facts={"why": why}) if metric.value is None else metric
