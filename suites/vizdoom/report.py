"""A scenario's metrics and summary. No figure spans rubrics or arms, which are different tasks."""

import statistics
from collections.abc import Iterator, Sequence

from benchproof.records import Metric, Metrics, Remark, Row
from benchproof.render.table import Cell, Figures, Table
from benchproof.suite import Report
from benchproof.suites.vizdoom import figures
from benchproof.suites.vizdoom.protocol import ARMS, RUBRICS, Scenario, task_name
from benchproof.suites.vizdoom.references import REFERENCES

_COLUMNS = (
    Figures("95% interval"),
    Figures("agrees with rule", ".1%"),
    Figures("one action would", ".1%"),
    Figures("ece", ".3f"),
    Figures("brier", ".3f"),
    Figures("invalid"),
)


def report(scenario: Scenario, rows: Sequence[Row]) -> Report:
    unit = "s" if scenario.unit == "seconds" else scenario.unit
    # This replaces the mean over all rows.
    metrics = {"measured_score": Metric(value=None, unit=unit, n=0)}
    table = Table(["player", Figures("n"), Figures(scenario.unit), *_COLUMNS, ""])
    remarks, seeds = [], []
    for arm in ARMS:
        by_rubric = {}
        for rubric in RUBRICS:
            task, label = task_name(rubric, arm), f"rubric {rubric}, {arm}"
            planned = [row for row in rows if row.slices["task"] == task]
            if not (played := [row for row in planned if row.outcome == "measured"]):
                continue
            by_rubric[rubric] = by_seed = figures.scores_by_seed(played)
            seeds.append(set(by_seed))
            scores = list(by_seed.values())
            score = figures.mean_with_interval(scores, unit, floor=0)
            lead = figures.lead_over(REFERENCES[scenario.name].random, scores, unit)
            own = {scenario.unit: score, "lead_over_random": lead}
            own |= figures.against_the_rule(scenario, played)
            metrics |= {f"{name}_{task}": metric for name, metric in own.items()}
            unplayed = len(planned) - len(played)
            remark = f"WITHOUT {unplayed} that did not finish" if unplayed else ""
            table.add(
                label, score.n, _number(statistics.fmean(scores)), *_cells(score, own), remark
            )
            remarks.append(_against_random(label, lead, scenario.unit))
        rule, none = by_rubric.get("rule", {}), by_rubric.get("none", {})
        if differences := [rule[seed] - none[seed] for seed in rule if seed in none]:
            metrics[f"rubric_gap_{arm}"] = gap = figures.mean_with_interval(differences, unit)
            paired = f"with the rule stated, paired on {gap.n} {'seed' if gap.n == 1 else 'seeds'}"
            remarks.append(Remark(f"rubric gap, {arm}: {_signed(gap, scenario.unit)} {paired}"))
    if not table.rows:
        return Report(metrics)
    for name, n, value, remark in _references(scenario, rows, seeds):
        table.add(name, n, _number(value), *[""] * len(_COLUMNS), remark)
    return Report(metrics, [*table.lines(), *remarks])


def _cells(score: Metric, own: Metrics) -> list[Cell]:
    agreement, invalid = own["rule_agreement"], own["invalid_actions"]
    return [
        None if score.low is None else f"{score.low:.2f}-{score.high:.2f}",
        agreement.value,
        agreement.facts["constant"],
        own["rule_ece"].value,
        own["rule_brier"].value,
        f"{invalid.value}/{invalid.n}",
    ]


def _against_random(label: str, lead: Metric, unit: str) -> Remark:
    by, is_ahead = _signed(lead, unit), (lead.value or 0) > 0
    if is_ahead and lead.low is None:
        return Remark(f"{label}: one episode cannot show that it beats random play: {by}")
    if (lead.low or 0) > 0:
        return Remark(f"{label}: beats random play: {by}")
    noise = " by more than noise" if is_ahead else ""
    return Remark.warning(f"{label}: DOES NOT BEAT RANDOM play{noise}: {by}", "like random")


def _references(
    scenario: Scenario, rows: Sequence[Row], seeds: list[set[int]]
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
        row.slices["task"] == task_name("rule", "text") and row.facts["von_wording"]
        for row in rows
        if row.outcome == "measured"
    )
    prompt = "wording of rubric rule, text" if has_vons_prompt else "different prompt"
    for name, value in known.published_models.items():
        remarks = [prompt, *other_seeds, "engine unknown"]
        yield f"published: {name}", len(published), value, "; ".join(remarks)


def _number(value: float) -> str:
    """A third place only where that makes it exact, as it does for a mean of eight counts."""
    return f"{value:.3f}".removesuffix("0") if round(value, 3) == value else f"{value:.2f}"


def _signed(metric: Metric, unit: str) -> str:
    interval = "" if metric.low is None else f" ({metric.low:+.2f} to {metric.high:+.2f})"
    return f"{metric.value:+.2f} {unit}{interval}"
