"""Figures of a classifier: of a question whose labels many cases share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchproof.records import Figures, Metric, Metrics, Row
from benchproof.stats.answers import Item, is_decision, shared_options
from benchproof.stats.f1 import Labelled, macro_scores, micro_f1
from benchproof.stats.intervals import proportion
from benchproof.stats.question_types import auc
from benchproof.stats.rows import GRADED

# Options that this many cases share are a task's labels, and no one case's text.
FEWEST_SHARING = 3
# With fewer cases a question, the commonest label of each would mostly be right by hindsight.
_FEWEST_FOR_MAJORITY = 10
_FEWEST_ALIKE = 5
_OUT_OF_SCOPE = re.compile(r"oos|out[ _-]of[ _-]scope", re.IGNORECASE)
# Among the facts of every metric here, which tells it from a report's metric of the same name.
LABELS = "labels"
UNITS = {
    **dict.fromkeys(("majority_accuracy", "balanced_accuracy", "macro_f1", "micro_f1"), "share"),
    **{"out_of_scope_recall": "share", "out_of_scope_auc": "0-1", "auc": "0-1"},
}


@dataclass
class Asked:
    """One question, with its graded samples."""

    options: frozenset[str]
    is_multi_label: bool
    samples: list[Labelled]

    @cached_property
    def task(self) -> str:
        return min(each.item.task or "" for each in self.samples)

    def named(self, label: str, among: Sequence["Asked"]) -> str:
        return f"{label!r} of {self.task}" if len(among) > 1 and self.task else repr(label)

    @cached_property
    def golds(self) -> Counter[str]:
        return Counter(label for each in self.samples for label in each.gold)

    @property
    def out_of_scope(self) -> str | None:
        found = [*filter(_OUT_OF_SCOPE.fullmatch, self.golds)]
        return found[0] if len(found) == 1 and not self.is_multi_label else None

    def labelled(self, least: float | None = None) -> list[Labelled]:
        """Under a confidence of `least`, an answer is withheld."""
        return [
            each._replace(chosen=()) if least and (each.confidence or 0) < least else each
            for each in self.samples
        ]


class Questions:
    """Sorts one suite's rows by their question, and keeps little of each."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.graded = 0
        self._samples: dict[tuple[frozenset[str], bool], list[Labelled]] = defaultdict(list)
        self._wordings: dict[frozenset[str], set[int]] = defaultdict(set)
        self._has_chains = False
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        if row.outcome not in GRADED:
            return
        self.graded += 1
        grades = [each for each in row.grades if is_decision(each) or each.grader == "label_set"]
        self._has_chains |= len(grades) > 1
        if len(grades) != 1:
            return
        grade, item = grades[0], Item.of(row)
        if not grade.options:
            options = shared_options(*grade.facts["among"])
            self._samples[options, True].append(Labelled(item, grade.gold, grade.answer or ()))
            return
        options, given = shared_options(*grade.options), grade.probabilities
        last = given[max(options)] if given and len(options) == 2 else None
        chosen = () if grade.answer is None else (grade.answer,)
        sample = Labelled(item, (grade.gold,), chosen, grade.confidence, last)
        self._samples[options, False].append(sample)
        if len(wordings := self._wordings[options]) < 2:
            calls = (row.steps and row.layered) or row.calls
            question = calls[0].request.get("question", {}) if calls else {}
            wordings.add(hash(str(question.get("instructions"))))

    def found(self) -> list[Asked]:
        """Tasks share a question if they have its options and its wording."""
        # A case stops at its first wrong answer, so only its misses would stand alone.
        if self._has_chains:
            return []
        found = []
        for (options, is_multi_label), samples in self._samples.items():
            tasks = defaultdict(list)
            for each in samples if len(self._wordings[options]) > 1 else ():
                tasks[each.item.task].append(each)
            found += [
                Asked(options, is_multi_label, task)
                for task in tasks.values() or [samples]
                if len({each.item.id for each in task}) >= FEWEST_SHARING
            ]
        return sorted(found, key=lambda each: (each.task, sorted(each.options)))


def label_metrics(questions: Questions) -> Metrics:
    """Those that apply. A mean over the labels of several questions would mean nothing."""
    found = questions.found()
    metrics = _majority(found, questions.graded)
    if len(found) != 1 or len(found[0].golds) < 2:
        return metrics
    [asked] = found
    means, size = macro_scores(asked.samples), {LABELS: len(asked.golds)}
    metrics["macro_f1"] = means["f1"]
    if asked.is_multi_label:
        return metrics | {"micro_f1": micro_f1(asked.samples).replace(facts=size)}
    metrics["balanced_accuracy"] = means["recall"]
    last = max(asked.options)
    if odds := [(p, last in s.gold) for s in asked.samples if (p := s.probability) is not None]:
        metrics["auc"] = auc(odds).replace(facts=size)
    if label := asked.out_of_scope:
        detection = out_of_scope(asked, label)
        metrics |= {name: m.replace(facts=size) for name, m in detection.items() if m.n}
    return metrics


def out_of_scope(asked: Asked, label: str, least: float | None = None) -> Metrics:
    """A case is turned away by the answer `label`, or by a confidence under `least`."""
    turned_away, doubts = [], []
    for item, gold, chosen, confidence, _ in asked.samples:
        if label in gold:
            is_unsure = confidence is not None and confidence < (least or 0)
            turned_away.append((item, label in chosen or is_unsure))
        if confidence is not None:
            doubts.append((0.0 if label in chosen else -confidence, label in gold))
    return {"out_of_scope_recall": proportion(turned_away), "out_of_scope_auc": auc(doubts)}


def _majority(found: Sequence[Asked], graded: int) -> Metrics:
    """It is held against accuracy, so it must be of the same rows."""
    single = [each for each in found if not each.is_multi_label]
    cases = {sample.item.id for each in single for sample in each.samples} if single[1:] else ()
    is_whole = single and sum(len(each.samples) for each in single) == graded
    if not is_whole or (cases and len(cases) < _FEWEST_FOR_MAJORITY * len(single)):
        return {}
    facts = {LABELS: sum(len(each.golds) for each in single)}
    if constant := sum(map(_is_constant, single)):
        facts |= {"same_answer": constant, "questions": len(single)}
    value = sum(max(each.golds.values()) for each in single) / graded
    return {"majority_accuracy": Metric(value=value, unit="share", n=graded, facts=facts)}


def _is_constant(asked: Asked) -> bool:
    """Whether it gave one answer to cases that called for several."""
    answered = [each for each in asked.samples if each.chosen]
    if len({each.chosen for each in answered}) != 1:
        return False
    golds = {each.item.id: each.gold for each in answered}
    return len(golds) >= _FEWEST_ALIKE and len(set(golds.values())) > 1


def is_of_labels(metric: Metric | None) -> bool:
    return metric is not None and LABELS in metric.facts


def as_stored(today: Figures, stored: Figures) -> None:
    """Drops those that the run was made before, or that its own report put another in place of."""
    today.metrics = {
        name: metric
        for name, metric in today.metrics.items()
        if not is_of_labels(metric) or is_of_labels(stored.metrics.get(name))
    }
