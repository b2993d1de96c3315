"""Cells that hold several labels: reading them, and never taking one for a class of its own."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from benchproof.core.cases import DecisionCase, LabelSetCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import as_text
from benchproof.core.questions import Question
from benchproof.loaders.labels import LabelOptions, QuestionOptions, label_options
from benchproof.loaders.question_sheet import read_list
from benchproof.loaders.spelling import fold, tidy

_NO_SEPARATOR = "none"
_SURE, _POSSIBLE = ",;|\n", "/+& "
_LIST = re.compile(r"\[\s*(?:[\"'\d].*)?\]", re.DOTALL)


class SingleLabels:
    """One question, and the option that a cell names."""

    def __init__(self, key: LabelOptions) -> None:
        self.type: str = key.question.type
        self._option_for = cache(key.option_for)
        self._worded = cache(
            lambda text: replace(key.question, instructions=text) if text else key.question
        )

    def case(self, cell: str, question: str, **fields: Any) -> DecisionCase:
        """`question` is the row's own, if it has one."""
        return DecisionCase(question=self._worded(question), label=self._option_for(cell), **fields)


@dataclass(frozen=True)
class LabelSets:
    """A noul for each label, and the labels that a cell names."""

    type = "labels"

    separator: str | None
    key: LabelOptions
    questions: tuple[Question, ...]

    def case(self, cell: str, question: str, **fields: Any) -> LabelSetCase:
        named = {*map(self.key.option_for, labels_in(cell, self.separator))}
        if not (cell.strip() or self.separator):
            raise BadInput("the label is empty: write [] if no label applies")
        names = self.key.question.options
        return LabelSetCase(
            questions=_nouls(question, names) if question else self.questions,
            labels=tuple(name for name in names if name in named),
            separator=self.separator,
            turns=len(names),
            **fields,
        )


def read_labels(asked: QuestionOptions, column: str, cells: list[str]) -> SingleLabels | LabelSets:
    return _label_sets(asked, column, cells) or SingleLabels(label_options(asked, column, cells))


def _label_sets(asked: QuestionOptions, column: str, cells: Iterable[str]) -> LabelSets | None:
    written = Counter(cell.strip() for cell in cells)
    separator = asked.separator
    if separator == _NO_SEPARATOR:
        return None
    if separator is None and not any(map(_LIST.fullmatch, written)):
        if asked.options is None and not isinstance(asked.question, Question):
            _refuse_joined({*written} - {""})
        return None
    if separator == "":
        raise BadInput("--label-separator is empty: give a character, such as --label-separator=,")
    if isinstance(asked.question, Question) or asked.type is not None:
        raise BadInput("each of several labels is a yes or a no: give no type of question")
    if separator is None and (bare := [c for c in written if c and not c.startswith("[")]):
        raise BadInput(
            f"some labels are lists, and {bare[0]!r:.60} is not: write each as a list, "
            "or give --label-separator=none if a list is one label"
        )
    parts = Counter[str]()
    for cell, count in written.items():
        try:
            parts.update(dict.fromkeys(labels_in(cell, separator), count))
        except BadInput:
            continue  # `case` reports it, with its line.
    _refuse_vectors(written, parts)
    key = label_options(replace(asked, type="choice"), column, parts.elements())
    if asked.options is None:
        _refuse_joined(parts, separator)
    return LabelSets(separator, key, _nouls((asked.question or "").strip(), key.question.options))


def labels_in(cell: str, separator: str | None) -> list[str]:
    cell = cell.strip()
    if not _LIST.fullmatch(cell):
        return [part for part in cell.split(separator or "\n") if part.strip()]
    listed = read_list(cell)
    if not all(isinstance(each, str | int) for each in listed):
        raise BadInput(f"{cell!r:.80} must list the names of labels")
    return [as_text(each) for each in listed]


@cache
def _nouls(question: str, labels: tuple[str, ...]) -> tuple[Question, ...]:
    asked = (f'{question}\n\nDoes "{label}" apply to this text?'.lstrip() for label in labels)
    pairs = zip(asked, labels, strict=True)
    return tuple(replace(Question.noul(text), label=label) for text, label in pairs)


def _refuse_vectors(written: Collection[str], parts: Collection[str]) -> None:
    longest = max(len(re.findall(r"\d+", cell)) for cell in written)
    if parts and {*map(tidy, parts)} <= {"0", "1"} and longest > 2:
        raise BadInput("the labels are rows of 0 and 1: list the names of those that apply")


def _refuse_joined(labels: Collection[str], given: str | None = None) -> None:
    """A comma or the like may be part of a name, which only the user can know."""
    known = {*map(fold, labels)}
    for label in sorted(labels):
        for mark in _SURE + _POSSIBLE:
            parts = [fold(part) for part in label.split(mark) if part.strip()]
            if len(parts) < 2 or not ((mark in _SURE and not given) or known.issuperset(parts)):
                continue
            if given:
                raise BadInput(f"{label!r:.60} looks like several labels: part them by {given!r}")
            raise BadInput(
                f"{label!r:.60} may be several labels: give --label-separator={mark!r} if it is, "
                f"or --label-separator={_NO_SEPARATOR} if it is the name of one"
            )
