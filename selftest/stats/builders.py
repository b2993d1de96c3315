"""Rows as the plugin writes them."""

import json

import numpy as np

from benchproof.core.json_types import digest
from benchproof.stats import summarize


def row(name, outcome="correct", **rest):
    if not isinstance(outcome, str):
        outcome = "correct" if outcome else "wrong"
    score = {"correct": 1.0, "wrong": 0.0}.get(outcome)
    return {"suite": "s", "id": str(name), "sample": 0, "outcome": outcome, "score": score, **rest}


def decided(name, probabilities, gold, kind="choice", grade=None, **rest):
    answer = max(probabilities, key=probabilities.get)
    graded = {
        "grader": "choice",
        "correct": answer == gold,
        "type": kind,
        "options": list(probabilities),
        "gold": gold,
        "answer": answer,
        "probabilities": probabilities,
        "confidence": probabilities[answer],
    } | (grade or {})
    return row(name, graded["correct"], grades=[graded], **rest)


def noul(name, yes, gold, **rest):
    return decided(name, {"yes": yes, "no": 1 - yes}, "yes" if gold else "no", "noul", **rest)


def stated(name, confidence, correct, **rest):
    """An answer with a confidence and no distribution."""
    grade = {"probabilities": None, "confidence": confidence}
    return decided(name, {"a": 1, "b": 0}, "a" if correct else "b", grade=grade, **rest)


def invalid(name, **rest):
    grade = {"correct": False, "answer": None, "probabilities": None, "confidence": None}
    return decided(name, {"a": 1, "b": 0}, "a", grade=grade, reason="invalid", **rest)


def call(**fields):
    return {"verb": "decide", "request": {}, "concurrency": 1, **fields}


def pinned(matches):
    return {"expected": "a", "answer": "a" if matches else "b", "matches": matches}


def guarded(**states):
    """A row's `contention`, from each source's state."""
    readings = [{"source": source, "state": state} for source, state in states.items()]
    return {"noisy": "busy" in states.values(), "waited_s": 0.1, "readings": readings}


def summary(rows):
    return summarize(rows)["s"]


def metrics(rows):
    """Without their units, which have a test of their own."""
    found = summary(rows)["metrics"]
    return {name: {k: v for k, v in each.items() if k != "unit"} for name, each in found.items()}


def values(rows):
    return {name: metric["value"] for name, metric in metrics(rows).items()}


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def classified(name, probabilities, gold, **rest):
    """A decision that is a whole row, and so can be stored."""
    return decided(
        name, probabilities, gold, **{"item_sha256": digest(str(name)), "calls": []} | rest
    )


def answered(pairs, labels=("ham", "spam"), start=0, **rest):
    return [
        classified(n, {each: float(each == chosen) for each in labels}, gold, **rest)
        for n, (gold, chosen) in enumerate(pairs, start)
    ]


def asking(wording, task):
    request = {"question": {"instructions": wording}}
    return {"slices": {"task": task}, "calls": [call(request=request)]}


def noisy(seed, labels, n=300, never_gold=(), never_chosen=()):
    rng = np.random.default_rng(seed)
    golds = [each for each in labels if each not in never_gold]
    for index in range(n):
        gold = str(rng.choice(golds, p=(p := np.arange(1.0, len(golds) + 1)) / p.sum()))
        # Whole numbers, so that confidences tie.
        odds = {each: int(rng.integers(1, 6)) + 2 * (each == gold) for each in labels}
        odds |= dict.fromkeys(never_chosen, 0)
        yield classified(index, {k: v / sum(odds.values()) for k, v in odds.items()}, gold)


def column(rows, name):
    return [each["grades"][0][name] for each in rows]
