"""The figures that stand beside a model's. The selftests replay those that were measured here."""

import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.json_types import JsonObject
from benchproof.suites.vizdoom.protocol import (
    DEFEND,
    HEALTH,
    RUBRICS,
    TICS_A_SECOND,
    TICS_A_STEP,
    Scenario,
    task_name,
)

# For each scenario, the scores of each seed's episodes in
# `--suite=vizdoom -k rule --backend=random --doom-seeds=0,1,2,3,4,5,6,7 --episodes-per-seed=50`
RANDOM_PLAY: dict[str, list[list[float]]] = json.loads(
    Path(__file__).with_name("random_play.json").read_text()
)


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float
    n: int

    @classmethod
    def of(cls, by_seed: list[list[float]]) -> "Spread":
        scores = [score for episodes in by_seed for score in episodes]
        return cls(statistics.fmean(scores), statistics.stdev(scores), len(scores))


@dataclass(frozen=True, kw_only=True)
class References:
    # `--backend=oracle` on each published seed.
    oracle: tuple[float, ...]
    random: Spread
    # From github.com/wfzyx/von and github.com/asp616848/better-jev-for-all, on the published seeds.
    published_players: dict[str, float]
    published_models: dict[str, float]
    # Over seeds 0 to 7, with 10 episodes each.
    published_long_random: float


REFERENCES = {
    DEFEND.name: References(
        oracle=(11, 10, 7, 10, 12, 13, 14, 12),
        random=Spread.of(RANDOM_PLAY[DEFEND.name]),
        published_players={"the rule": 11.125, "random": 1.88},
        published_models={"Von": 9.00, "Jev 1.13": 5.62},
        published_long_random=1.275,
    ),
    HEALTH.name: References(
        oracle=tuple(
            steps * TICS_A_STEP / TICS_A_SECOND
            for steps in (120, 300, 120, 112, 200, 184, 128, 216)
        ),
        random=Spread.of(RANDOM_PLAY[HEALTH.name]),
        published_players={"the rule": 19.71, "random": 15.77},
        published_models={"Von": 12.11, "Jev 1.13": 13.03},
        published_long_random=14.65,
    ),
}


def beside_scores(
    scenario: Scenario, arms: Sequence[str], seeds: Iterable[int], is_vons_wording: bool
) -> list[JsonObject]:
    """For the HTML report: random play, and the published figures that these games can match."""
    known, listed = REFERENCES[scenario.name], []
    has_published_seeds = set(seeds) == set(scenario.seeds)
    for task in (task_name(rubric, arm) for arm in arms for rubric in RUBRICS):
        metric = {"metric": f"{scenario.unit}_{task}"}
        random = {"name": "random", "value": known.random.mean, "lead": f"lead_over_random_{task}"}
        listed.append(metric | random)
        if has_published_seeds:
            published: list[JsonObject] = [
                {"name": "the rule, as a script", "value": known.published_players["the rule"]}
            ]
            if is_vons_wording and task == task_name("rule", "text"):
                published += [
                    {"name": name, "value": value, "note": "engine unknown"}
                    for name, value in known.published_models.items()
                ]
            listed += [metric | each | {"n": len(scenario.seeds)} for each in published]
    return listed
