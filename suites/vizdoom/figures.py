"""The figures of one scenario's episodes, for each rubric and arm apart."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from benchproof.core.decisions import Decision
from benchproof.core.json_types import JsonObject
from benchproof.records.calls import own_calls
from benchproof.stats import calibration
from benchproof.stats.intervals import proportion
from benchproof.stats.metric import Metric, Metrics
from benchproof.stats.rows import Answer, Item
from benchproof.suites.vizdoom.protocol import Scenario, action_question
from benchproof.suites.vizdoom.references import Spread


def scores_by_seed(rows: Sequence[JsonObject]) -> dict[int, float]:
    """The samples of an episode replay one game, so together they are one observation."""
    samples = defaultdict(list)
    for row in rows:
        samples[row["facts"]["seed"]].append(row["score"])
    return {seed: statistics.fmean(scores) for seed, scores in samples.items()}


def mean_with_interval(values: Sequence[float], floor: float = -math.inf) -> Metric:
    """Student's interval. Values that are all alike have none: its width would be 0."""
    value, n = statistics.fmean(values), len(values)
    sd = statistics.stdev(values) if n > 1 else None
    metric = {"value": value, "sd": sd, "n": n}
    if not sd:
        return metric
    reach = _t_95(n - 1) * sd / math.sqrt(n)
    return metric | {"low": max(value - reach, floor), "high": value + reach}


def lead_over(random: Spread, score: Metric) -> Metric:
    """Welch's interval. A few lucky episodes that agree are taken to vary as random play does."""
    lead, n = score["value"] - random.mean, score["n"]
    if n < 2:
        return {"value": lead, "n": n}
    own, other = max(score["sd"], random.sd) ** 2 / n, random.sd**2 / random.n
    freedom = (own + other) ** 2 / (own**2 / (n - 1) + other**2 / (random.n - 1))
    reach = _t_95(freedom) * math.sqrt(own + other)
    return {"value": lead, "low": lead - reach, "high": lead + reach, "n": n}


def against_the_rule(scenario: Scenario, rows: Sequence[JsonObject]) -> Metrics:
    """The rule is one fair policy and not the right answer, so none of this is an accuracy."""
    steps = [(Item(row["id"], None, None), step) for row in rows for step in _steps(scenario, row)]
    answers = [answer for _, answer in steps]
    commonest = max(Counter(answer.gold for answer in answers).values()) / len(answers)
    agreement = proportion([(episode, answer.correct) for episode, answer in steps])
    return {
        # `constant` is what the best single action would have got on the same states.
        "rule_agreement": agreement | {"constant": commonest},
        "rule_ece": calibration.ece(answers),
        "rule_brier": calibration.brier(answers),
        "invalid_actions": {"value": sum(a.chosen is None for a in answers), "n": len(answers)},
    }


def _steps(scenario: Scenario, row: JsonObject) -> Iterator[Answer]:
    question, options = action_question("", scenario.actions), frozenset(scenario.actions)
    for call, place in zip(own_calls(row), row["facts"]["rule_actions"], strict=True):
        probabilities, choice, confidence = map(call.get, ("probabilities", "choice", "confidence"))
        decision = Decision(question, probabilities, choice, confidence, bool(call.get("cut_off")))
        rule, given = scenario.actions[int(place)], decision.distribution
        brier = math.fsum((p - (each == rule)) ** 2 for each, p in given.items()) if given else None
        answer = decision.answer
        yield Answer("choice", options, rule, answer, answer == rule, decision.certainty, brier)


def _t_95(freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))
