"""A fitted classifier in scikit-learn's manner: `classes_`, with `predict_proba` or `predict`."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from benchproof.backends.answerability import check_labels, names_of
from benchproof.backends.base import Backend, counted_remarks
from benchproof.backends.custom.batches import BATCH_SIZE, Batches
from benchproof.backends.fixed_labels import OneQuestion, asked_label
from benchproof.backends.systemone.values import as_key
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed, Unsupported
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Workload
from benchproof.records import Remark


def is_estimator(model: object) -> bool:
    """One that is not fitted counts too, so that it is told so."""
    has = [hasattr(model, name) for name in ("predict_proba", "predict", "classes_", "fit")]
    return not inspect.isclass(model) and (has[0] or (has[1] and any(has[2:])))


class Estimator(Backend):
    concurrency = BATCH_SIZE
    batches = True

    def __init__(self, model: Any, settings: ModelSettings) -> None:
        self.name, self._model = str(settings.backend), model
        self._labels = _labels_of(model)
        last = model.steps[-1][1] if hasattr(model, "steps") else model
        self._is_multi_label = bool(getattr(last, "multilabel_", False))
        self._method = "predict_proba" if hasattr(model, "predict_proba") else "predict"
        self._columns = [str(name) for name in getattr(model, "feature_names_in_", ())]
        self._batches = Batches(self.name, None)
        self._one_question = OneQuestion(())
        self._overruled = 0
        self._lacked: set[str] = set()
        self._last: tuple[Question, tuple[str, ...], dict[str, float]] | None = None

    async def open(self, workload: Workload) -> None:
        self._one_question = OneQuestion(workload.cases)

    async def close(self) -> None:
        await self._batches.close()

    def identity(self) -> JsonObject:
        kind = type(self._model).__name__
        return {"estimator": {"class": kind, "method": self._method, "labels": list(self._labels)}}

    def remarks(self) -> list[str | Remark]:
        overruled = (self._overruled, "from predict, against the likeliest label")
        lacked = [Remark.warning(f"NO CLASS {name!r}") for name in sorted(self._lacked)]
        return [self._method, *lacked[:3], *counted_remarks([overruled])]

    async def decide(self, request: DecisionRequest) -> Decision:
        question = request.question
        if self._is_multi_label:
            place = asked_label(self._labels, question)
            row = await self._batches.call(self._rate_each, self._input(request.state))
            if self._method == "predict":
                return Decision(question, choice="yes" if row[place] else "no")
            return Decision.of_noul(question, row[place])
        names, never = self._names(question)
        self._one_question.check(question)
        row, label = await self._batches.call(self._predict, self._input(request.state))
        choice = None if label is None else question.find_option(label) or label
        if row is None:
            return Decision(question, choice=choice)
        decision = Decision(question, dict(zip(names, row, strict=True)) | never)
        if decision.fault or choice in (None, decision.answer):
            return decision
        # It has a threshold of its own, or breaks a tie another way. `predict` is what ships.
        self._overruled += 1
        named = replace(decision, choice=choice)
        if named.answer == choice:
            return named
        return Decision(question, choice=choice, confidence=row[names.index(str(choice))])

    def _names(self, question: Question) -> tuple[tuple[str, ...], dict[str, float]]:
        """Its classes as options, and 0 for each option that it was not trained on.

        Where it also has a class that is no option, the two may be one under different names.
        """
        if self._last is None or self._last[0] is not question:
            names, options = names_of(self._labels, question), set(question.options)
            if not (question.type == "choice" and len({*names} & options) == len(names) > 1):
                check_labels(self._labels, question)
            self._lacked |= options - {*names}
            never = {option: 0.0 for option in question.options if option not in names}
            self._last = question, names, never
        return self._last[1:]

    def _input(self, state: Json) -> Json:
        """A model that was fitted on a DataFrame reads its columns by name."""
        if not self._columns:
            return state
        if len(self._columns) == 1 and not isinstance(state, dict | list):
            return [state]
        for column in self._columns:
            if not isinstance(state, dict) or column not in state:
                raise Unsupported("type", f"the model reads a column {column!r}, which is absent")
        return [state[column] for column in self._columns]

    def _batch(self, states: list[Json]) -> Any:
        if not self._columns:
            return states
        import pandas

        return pandas.DataFrame(states, columns=self._columns)

    def _rate_each(self, states: list[Json]) -> list[list[float]]:
        given = getattr(self._model, self._method)(self._batch(states))
        return _table(given, self._labels, len(states))

    def _predict(self, states: Any) -> list[tuple[list[float] | None, str | None]]:
        model, count, states = self._model, len(states), self._batch(states)
        rows: Sequence[Any] = [None] * count
        labels: Sequence[str | None] = [None] * count
        if self._method == "predict_proba":
            rows = _table(model.predict_proba(states), self._labels, count)
        if hasattr(model, "predict"):
            labels = [_label(each) for each in model.predict(states)]
            # Some models' `predict` gives a class's position, or its probability.
            if self._method == "predict_proba" and not {*labels} <= {*self._labels}:
                labels = [None] * count
        return list(zip(rows, labels, strict=True))


def _labels_of(model: Any) -> tuple[str, ...]:
    kind, classes = type(model).__name__, getattr(model, "classes_", None)
    if classes is None:
        raise BadInput(f"this {kind} has no `classes_`: give a classifier, and fit it first")
    if any(hasattr(each, "__len__") and not isinstance(each, str | bytes) for each in classes):
        raise BadInput(
            f"this {kind} gives several outputs for a case, not one choice among its classes: "
            "wrap it in a function of (states, question)"
        )
    labels = tuple(map(_label, classes))
    if len(set(labels)) < len(labels):
        raise BadInput(f"two of the `classes_` of this {kind} have the same name")
    return labels


def _label(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else as_key(value)


def _table(given: Any, labels: tuple[str, ...], count: int) -> list[list[float]]:
    import numpy as np

    names = [*map(_label, getattr(given, "columns", ()))]
    if {*names} == {*labels}:
        given = given.iloc[:, [names.index(label) for label in labels]]
    table = np.asarray(given, np.float64)
    if table.shape != (count, len(labels)):
        raise CallFailed(
            f"predict_proba gave the shape {table.shape}, not a row for each text with a column "
            f"for each of the {len(labels)} `classes_`"
        )
    return list(table.tolist())
