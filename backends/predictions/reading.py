"""From a row's cells to decisions."""

import re
from collections.abc import Sequence

from benchproof.backends.predictions.matching import Labelled, Line
from benchproof.backends.predictions.spec import PredictionSettings
from benchproof.core.cases import DecisionCase, LabelSetCase
from benchproof.core.decisions import Decision
from benchproof.core.errors import BadInput
from benchproof.core.questions import Question
from benchproof.loaders.label_sets import labels_in
from benchproof.loaders.labels import LabelOptions, is_missing, options_of
from benchproof.loaders.spelling import fold, tidy

_SHARE = re.compile(r"((?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?(%?)", re.IGNORECASE)


class Columns:
    def __init__(self, settings: PredictionSettings, headings: Sequence[str], lines: list[Line]):
        self._named = settings.prediction_column
        self._prediction = fold(settings.prediction_column or "")
        self._confidence = fold(settings.confidence_column or "")
        # Each column of probabilities, by the label in its heading.
        self._probabilities = _matching(settings.probability_columns, headings)
        # A bare * fits every heading, so there it stands for the cases' labels only.
        self._only_options = settings.probability_columns == "*"
        self._seen = {line.cells[self._prediction] for line in lines}
        self._keys: dict[int, LabelOptions] = {}

    def decisions(self, line: Line, case: Labelled) -> list[Decision]:
        """One for each of the case's questions, or none if the prediction is missing."""
        if isinstance(case, LabelSetCase):
            return self._label_set(line.cells, case)
        question, cell = case.question, line.cells[self._prediction]
        key = self._key(question)
        choice = key.find(cell) or tidy(cell)
        if is_missing(cell) and not key.find(cell):
            return []
        if question.type == "score" and not key.find(cell) and question.find_option(choice):
            choice = f"level {choice}"  # Off the labels' scale, it must not pass for a position.
        confidence = _share(line.cells[self._confidence]) if self._confidence else None
        given = {
            key.find(label) or label: _share(line.cells[column])
            for label, column in self._probabilities.items()
            if key.find(label) or not self._only_options
        }
        if self._probabilities and not given:
            raise BadInput("--probability-columns finds no column that is named after a label")
        return [_decision(question, choice, confidence, given)]

    def refuse_the_labels(self, rows: Sequence[tuple[Line, Labelled]]) -> None:
        """In the cases' own file, one column is the labels themselves."""

        def is_gold(cell: str, case: Labelled) -> bool:
            if isinstance(case, DecisionCase):
                return self._key(case.question).find(cell) == case.label
            return _names(cell, case) == {*map(fold, case.labels)}

        columns = rows[0][0].cells
        right = [c for c in columns if all(is_gold(line.cells[c], case) for line, case in rows)]
        if right == [self._prediction]:
            raise BadInput(
                f"--prediction-column={self._named} is the column of labels: "
                "name the true labels with --label-column"
            )

    def _key(self, question: Question) -> LabelOptions:
        if id(question) not in self._keys:
            self._keys[id(question)] = options_of(question, self._seen)
        return self._keys[id(question)]

    def _label_set(self, cells: dict[str, str], case: LabelSetCase) -> list[Decision]:
        if self._confidence:
            raise BadInput("several labels have no one confidence: use --probability-columns")
        if case.separator is None and not cells[self._prediction]:
            return []
        named = _names(cells[self._prediction], case)
        labels = [fold(question.label or "") for question in case.questions]
        if others := named - {*labels}:
            raise BadInput(f"{min(others)!r} is no label of the cases: name them all in --options")
        columns = {fold(label): column for label, column in self._probabilities.items()}
        if columns and (lacking := {*labels} - {*columns}):
            raise BadInput(f"--probability-columns finds no column for {min(lacking)!r}")
        return [
            _decision(
                question,
                "yes" if label in named else "no",
                None,
                {"yes": _share(cells[columns[label]])} if columns else {},
            )
            for question, label in zip(case.questions, labels, strict=True)
        ]


def _names(cell: str, case: LabelSetCase) -> set[str]:
    try:
        return {*map(fold, labels_in(cell, case.separator))}
    except BadInput:
        return {cell}


def _decision(
    question: Question, choice: str, confidence: float | None, given: dict[str, float]
) -> Decision:
    if not given:
        return Decision(question, choice=choice, confidence=confidence)
    if len(given) == 1 and len(question.options) == 2 and {*given} < {*question.options}:
        [share] = given.values()
        given = {option: given.get(option, 1 - share) for option in question.options}
    decision = Decision(question, given, choice)
    if decision.fault:
        raise BadInput(f"--probability-columns: {decision.fault.message}")
    # A threshold of the user's own may have chosen a level or a side that is not the likeliest.
    is_kept = decision.answer == choice
    return decision if is_kept else Decision(question, choice=choice, confidence=given.get(choice))


def _matching(pattern: str | None, headings: Sequence[str]) -> dict[str, str]:
    if pattern is None:
        return {}
    if pattern.count("*") != 1:
        raise BadInput("--probability-columns needs one * where the label stands, as in 'p_*'")
    shape = re.compile("(.+)".join(map(re.escape, pattern.split("*"))), re.IGNORECASE)
    found = {match[1]: fold(each) for each in headings if (match := shape.fullmatch(each))}
    if not found:
        raise BadInput(f"--probability-columns={pattern} fits none of {', '.join(headings):.200}")
    return found


def _share(cell: str) -> float:
    found = _SHARE.fullmatch(cell.strip())
    share = float(found[1].replace(",", ".")) / (100 if found[2] else 1) if found else -1
    if not 0 <= share <= 1:
        raise BadInput(f"{cell!r:.40} is no probability: write it as 0.93, or as 93%")
    return share
