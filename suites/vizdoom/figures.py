"""The figures of one scenario's episodes, for each rubric and arm apart."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from benchproof.core.decisions import Decision
from benchproof.records import Metric, Metrics, Row
from benchproof.stats import calibration
from benchproof.stats.answers import Answer, Item
from benchproof.stats.intervals import proportion, t_95
from benchproof.suites.vizdoom.protocol import Scenario, action_question
from benchproof.suites.vizdoom.references import Spread


def scores_by_seed(rows: Sequence[Row]) -> dict[int, float]:
    """The samples of an episode replay one game, so together they are one observation."""
    samples = defaultdict(list)
    for row in rows:
        samples[row.facts["seed"]].append(row.score or 0)
    return {seed: statistics.fmean(scores) for seed, scores in samples.items()}


def mean_with_interval(values: Sequence[float], unit: str, floor: float = -math.inf) -> Metric:
    """Student's interval. Values that are all alike have none: its width would be 0."""
    value, n = statistics.fmean(values), len(values)
    sd = statistics.stdev(values) if n > 1 else None
    metric = Metric.of(value=value, unit=unit, n=n, sd=sd)
    if not sd:
        return metric
    reach = t_95(n - 1) * sd / math.sqrt(n)
    return metric.replace(low=max(value - reach, floor), high=value + reach)


def lead_over(random: Spread, scores: Sequence[float], unit: str) -> Metric:
    """Welch's interval. A few lucky episodes that agree are taken to vary as random play does."""
    lead, n = statistics.fmean(scores) - random.mean, len(scores)
    if n < 2:
        return Metric(value=lead, unit=unit, n=n)
    own, other = max(statistics.stdev(scores), random.sd) ** 2 / n, random.sd**2 / random.n
    freedom = (own + other) ** 2 / (own**2 / (n - 1) + other**2 / (random.n - 1))
    reach = t_95(freedom) * math.sqrt(own + other)
    return Metric(value=lead, unit=unit, low=lead - reach, high=lead + reach, n=n)


def against_the_rule(scenario: Scenario, rows: Sequence[Row]) -> Metrics:
    """The rule is one fair policy and not the right answer, so none of this is an accuracy."""
    steps = [(Item(row.id, None, None), step) for row in rows for step in _steps(scenario, row)]
    answers = [answer for _, answer in steps]
    commonest = max(Counter(answer.gold for answer in answers).values()) / len(answers)
    agreement = proportion([(episode, answer.correct) for episode, answer in steps])
    invalid = sum(answer.chosen is None for answer in answers)
    return {
        # `constant` is what the best single action would have got on the same states.
        "rule_agreement": agreement.replace(facts={"constant": commonest}),
        "rule_ece": calibration.ece(answers),
        "rule_brier": calibration.brier(answers),
        "invalid_actions": Metric(value=invalid, unit="count", n=len(answers)),
    }


def _steps(scenario: Scenario, row: Row) -> Iterator[Answer]:
    question, options = action_question("", scenario.actions), frozenset(scenario.actions)
    for call, place in zip(row.own_calls, row.facts["rule_actions"], strict=True):
        decision = Decision(
            question, call.probabilities, call.choice, call.confidence, call.cut_off
        )
        rule, given = scenario.actions[int(place)], decision.distribution
        brier = math.fsum((p - (each == rule)) ** 2 for each, p in given.items()) if given else None
        answer = decision.answer
        yield Answer("choice", options, rule, answer, answer == rule, decision.certainty, brier)
