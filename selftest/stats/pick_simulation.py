"""Races among real models, from their right and wrong answers on MMLU-Pro."""

from typing import NamedTuple

import numpy as np

from benchproof.stats.picking import Race, round_ends


class Raced(NamedTuple):
    is_within_margin: bool
    is_sure: bool
    saving: float
    loads: int


def real_scores(public_data):
    """A row for each of 29 models, on the questions that all of them have a result for."""
    table = np.genfromtxt(public_data / "mmlu-pro/right-wrong.csv", delimiter=",", skip_header=1)
    return table[~np.isnan(table).any(axis=1), 1:].T


def race(scores, margin=0.01, truth=None):
    """The columns are in the order in which they are asked."""
    count, cases = scores.shape
    raced, ends, calls, loads = Race(count, margin, [1] * cases), round_ends(cases), 0, 0
    for start, end in zip([0, *ends], ends, strict=False):
        calls += len(raced.running) * (end - start)
        loads += len(raced.running)
        raced.add({n: scores[n, start:end] for n in raced.running})
        if raced.is_sure:
            break
    truth = scores.mean(axis=1) if truth is None else truth
    is_within = truth[raced.leader] >= truth.max() - margin
    return Raced(is_within, raced.is_sure, scores.size / calls, loads)


def draws(scores, count, *, neighbours=False):
    """Eight models at random, or the three whose scores lie closest together."""
    ranked = np.argsort(scores.mean(axis=1))
    means = scores.mean(axis=1)[ranked]
    closest = ranked[np.argmin(means[2:] - means[:-2]) :][:3]
    for seed in range(count):
        chance = np.random.default_rng(seed)
        models = closest if neighbours else chance.choice(len(scores), 8, replace=False)
        yield race(scores[models][:, chance.permutation(scores.shape[1])])
