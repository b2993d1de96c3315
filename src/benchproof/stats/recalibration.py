"""A temperature that calibrates a model's probabilities.

It is fitted on all rows for use, and scored by cross-fitting: every fold of groups is judged by
what the other folds gave, so no row scores a value that it helped to choose.
"""

import math
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchproof.core.json_types import derive_seed
from benchproof.records import Row
from benchproof.stats.answers import Answer, Item, answer_of, is_decision
from benchproof.stats.calibration import ece, nll
from benchproof.stats.intervals import Floats
from benchproof.stats.rows import GRADED

FOLDS = 5
FEWEST_ANSWERS, FEWEST_GROUPS = 50, 10
COLDEST, HOTTEST, _STEPS = 0.02, 50.0, 2**20


@dataclass(frozen=True, slots=True)
class Decided:
    item: Item
    answer: Answer
    probabilities: dict[str, float] | None


@dataclass(frozen=True)
class Temperature:
    """Divide the logits by `value`. The figures after it are cross-fitted."""

    value: float
    n: int
    nll_before: float | None
    nll_after: float | None
    ece_before: float | None
    ece_after: float | None
    # Answers that gave the right option no probability at all, which no temperature changes.
    ruled_out: int

    @property
    def is_at_limit(self) -> bool:
        return not COLDEST * 1.01 < self.value < HOTTEST / 1.01


class CannotFit(Exception):
    """Its message says why the rows give no such value."""


def read_decided(rows: Iterable[Row]) -> list[Decided]:
    """The graded decisions among one suite's rows, in an order that does not follow theirs."""
    found = [
        (row.key, Decided(Item(row.id, row.group, None), answer_of(grade), grade.probabilities))
        for row in rows
        if row.outcome in GRADED
        for grade in filter(is_decision, row.grades)
    ]
    return [decided for _, decided in sorted(found, key=lambda each: each[0])]


def fit_temperature(decisions: Sequence[Decided]) -> Temperature:
    used = [each for each in decisions if each.probabilities and each.answer.chosen is not None]
    folds = _folds(used)
    logits = _Logits(used)
    gold, chosen = np.empty(len(used)), np.empty(len(used))
    for fold in range(FOLDS):
        held_out = folds == fold
        scaled = np.exp(logits.scaled(logits.best(~held_out)))
        gold[held_out] = scaled[logits.gold[held_out]]
        chosen[held_out] = scaled[logits.chosen[held_out]]
    before = [each.answer for each in used]
    after = [
        answer._replace(probability_of_gold=p, confidence=confidence)
        for answer, p, confidence in zip(before, gold.tolist(), chosen.tolist(), strict=True)
    ]
    return Temperature(
        value=logits.best(np.full(len(used), True)),
        n=len(used),
        nll_before=nll(before).value,
        nll_after=nll(after).value,
        ece_before=ece(before).value,
        ece_after=ece(after).value,
        ruled_out=sum(answer.probability_of_gold == 0 for answer in before),
    )


def _folds(decisions: Sequence[Decided]) -> NDArray[np.intp]:
    """The samples of an item, and the items of a group, share a fold."""
    groups = [each.item.group or (each.item.id,) for each in decisions]
    shuffled = sorted(dict.fromkeys(groups), key=lambda group: derive_seed("fold", group))
    if len(decisions) < FEWEST_ANSWERS or len(shuffled) < FEWEST_GROUPS:
        raise CannotFit(
            f"too few rows: {len(decisions)} answers with probabilities in {len(shuffled)} groups; "
            f"it takes {FEWEST_ANSWERS} in {FEWEST_GROUPS}"
        )
    fold_of = {group: place % FOLDS for place, group in enumerate(shuffled)}
    return np.array([fold_of[group] for group in groups], dtype=np.intp)


class _Logits:
    """Every option of every answer in one array, as questions differ in their number of options."""

    def __init__(self, decisions: Sequence[Decided]) -> None:
        given = [each.probabilities or {} for each in decisions]
        self._sizes = np.array([len(options) for options in given])
        self._starts = self._sizes.cumsum() - self._sizes
        with np.errstate(divide="ignore"):
            logs = np.log([p for options in given for p in options.values()])
        self._logs = logs - np.maximum.reduceat(logs, self._starts).repeat(self._sizes)
        places = [
            [list(options).index(name or "") for name in (d.answer.gold, d.answer.chosen)]
            for options, d in zip(given, decisions, strict=True)
        ]
        self.gold, self.chosen = np.array(places).T + self._starts

    def scaled(self, temperature: float) -> Floats:
        """Log probabilities. An option that had none still has none."""
        logs = self._logs / temperature
        totals = np.add.reduceat(np.exp(logs), self._starts)
        scaled: Floats = logs - np.log(totals).repeat(self._sizes)
        return scaled

    def best(self, among: NDArray[np.bool_]) -> float:
        """The temperature of least log loss on these answers."""
        gold = self.gold[among & np.isfinite(self._logs[self.gold])]

        def loss(log_temperature: float) -> float:
            return float(-self.scaled(math.exp(log_temperature))[gold].sum())

        # The loss falls and then rises, so its least is where it first rises.
        start, step = math.log(COLDEST), math.log(HOTTEST / COLDEST) / _STEPS

        def rises(n: int) -> bool:
            return loss(start + (n + 1) * step) > loss(start + n * step)

        found = start + step * bisect(range(_STEPS), False, key=rises)
        # Where every temperature does as well, as for one-hot answers, change nothing.
        return math.exp(found) if loss(found) < loss(0) - 1e-9 else 1.0
