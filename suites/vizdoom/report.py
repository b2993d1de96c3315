"""A scenario's metrics and summary. No figure spans rubrics or arms, which are different tasks."""

import statistics
from collections.abc import Iterator, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Report
from benchproof.core.terminal import table
from benchproof.stats.metric import Metric, Metrics
from benchproof.suites.vizdoom import figures
from benchproof.suites.vizdoom.protocol import ARMS, RUBRICS, Scenario, task_name
from benchproof.suites.vizdoom.references import REFERENCES

_AGAINST_THE_RULE = ["agrees with rule", "one action would", "ece", "brier", "invalid"]


def report(scenario: Scenario, rows: Sequence[JsonObject]) -> Report:
    # This replaces the mean over all rows.
    metrics: Metrics = {"measured_score": {"value": None, "n": 0}}
    lines, sentences, seeds = [], [], []
    for arm in ARMS:
        scores = {}
        for rubric in RUBRICS:
            task, label = task_name(rubric, arm), f"rubric {rubric}, {arm}"
            planned = [row for row in rows if row["slices"]["task"] == task]
            if not (played := [row for row in planned if row["outcome"] == "measured"]):
                continue
            scores[rubric] = figures.scores_by_seed(played)
            seeds.append(set(scores[rubric]))
            score = figures.mean_with_interval(list(scores[rubric].values()), floor=0)
            lead = figures.lead_over(REFERENCES[scenario.name].random, score)
            own = {scenario.unit: score, "lead_over_random": lead}
            own |= figures.against_the_rule(scenario, played)
            metrics |= {f"{name}_{task}": metric for name, metric in own.items()}
            lines.append(_own_line(label, score, own, len(planned) - len(played)))
            sentences.append(f"{label}: {_verdict(lead, scenario.unit)}")
        if gap := _gap(scores.get("rule", {}), scores.get("none", {})):
            metrics[f"rubric_gap_{arm}"] = gap
            paired = f"paired on {gap['n']} {'seed' if gap['n'] == 1 else 'seeds'}"
            sentences.append(
                f"rubric gap, {arm}: {_signed(gap, scenario.unit)} with the rule stated, {paired}"
            )
    if not lines:
        return Report(metrics)
    header = ["player", "n", scenario.unit, "95% interval", *_AGAINST_THE_RULE, ""]
    for name, n, value, remark in _references(scenario, rows, seeds):
        lines.append([name, str(n), _number(value), *[""] * (len(header) - 4), remark])
    return Report(metrics, [*table([header, *lines]), *sentences])


def _gap(rule: dict[int, float], none: dict[int, float]) -> Metric | None:
    differences = [rule[seed] - none[seed] for seed in rule if seed in none]
    return figures.mean_with_interval(differences) if differences else None


def _own_line(label: str, score: Metric, own: Metrics, unplayed: int) -> list[str]:
    agreement, invalid = own["rule_agreement"], own["invalid_actions"]
    calibration = (own[name]["value"] for name in ("rule_ece", "rule_brier"))
    return [
        label,
        str(score["n"]),
        _number(score["value"]),
        f"{score['low']:.2f}-{score['high']:.2f}" if "low" in score else "-",
        f"{agreement['value']:.1%}",
        f"{agreement['constant']:.1%}",
        *("-" if value is None else f"{value:.3f}" for value in calibration),
        f"{invalid['value']}/{invalid['n']}",
        f"WITHOUT {unplayed} that did not finish" if unplayed else "",
    ]


def _verdict(lead: Metric, unit: str) -> str:
    if lead["value"] <= 0:
        return f"DOES NOT BEAT RANDOM play: {_signed(lead, unit)}"
    if "low" not in lead:
        return f"one episode cannot show that it beats random play: {_signed(lead, unit)}"
    if lead["low"] <= 0:
        return f"DOES NOT BEAT RANDOM play by more than noise: {_signed(lead, unit)}"
    return f"beats random play: {_signed(lead, unit)}"


def _references(
    scenario: Scenario, rows: Sequence[JsonObject], seeds: list[set[int]]
) -> Iterator[tuple[str, int, float, str]]:
    """`seeds` are those of each line above; a figure from any others says so."""
    known, published = REFERENCES[scenario.name], set(scenario.seeds)
    shared = seeds[0] if all(each == seeds[0] for each in seeds) else None
    other_seeds = [] if shared == published else ["other seeds"]
    oracle = dict(zip(scenario.seeds, known.oracle, strict=True))
    if shared and shared <= published:
        yield "oracle", len(shared), statistics.fmean(oracle[s] for s in shared), "same seeds"
    else:
        yield "oracle", len(oracle), statistics.fmean(known.oracle), "other seeds"
    yield "random", known.random.n, known.random.mean, "seeds 0-7, 50 episodes each"
    yield "published: random", 80, known.published_long_random, "seeds 0-7, 10 episodes each"
    for name, value in known.published_players.items():
        yield f"published: {name}", len(published), value, "; ".join(other_seeds)
    has_vons_prompt = any(
        row["slices"]["task"] == task_name("rule", "text") and row["facts"]["von_wording"]
        for row in rows
        if row["outcome"] == "measured"
    )
    prompt = "wording of rubric rule, text" if has_vons_prompt else "different prompt"
    for name, value in known.published_models.items():
        remarks = [prompt, *other_seeds, "engine unknown"]
        yield f"published: {name}", len(published), value, "; ".join(remarks)


def _number(value: float) -> str:
    """A third place only where that makes it exact, as it does for a mean of eight counts."""
    return f"{value:.3f}".removesuffix("0") if round(value, 3) == value else f"{value:.2f}"


def _signed(metric: Metric, unit: str) -> str:
    interval = f" ({metric['low']:+.2f} to {metric['high']:+.2f})" if "low" in metric else ""
    return f"{metric['value']:+.2f} {unit}{interval}"
