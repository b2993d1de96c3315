"""The figures that stand beside a model's. The selftests replay those that were measured here."""

from dataclasses import dataclass

from benchproof.suites.vizdoom.protocol import DEFEND, HEALTH, TICS_A_SECOND, TICS_A_STEP


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float
    n: int


@dataclass(frozen=True, kw_only=True)
class References:
    # `--backend=oracle` on each published seed.
    oracle: tuple[float, ...]
    # `--backend=random -k rule --doom-seeds=0,1,2,3,4,5,6,7 --episodes-per-seed=10`
    random: Spread
    # From github.com/wfzyx/von and github.com/asp616848/better-jev-for-all, on the published seeds.
    published_players: dict[str, float]
    published_models: dict[str, float]
    # Over seeds 0 to 7, with 10 episodes each.
    published_long_random: float


REFERENCES = {
    DEFEND.name: References(
        oracle=(11, 10, 7, 10, 12, 13, 14, 12),
        random=Spread(1.65, 1.092, 80),
        published_players={"the rule": 11.125, "random": 1.88},
        published_models={"Von": 9.00, "Jev 1.13": 5.62},
        published_long_random=1.275,
    ),
    HEALTH.name: References(
        oracle=tuple(
            steps * TICS_A_STEP / TICS_A_SECOND
            for steps in (120, 300, 120, 112, 200, 184, 128, 216)
        ),
        random=Spread(14.48, 3.800, 80),
        published_players={"the rule": 19.71, "random": 15.77},
        published_models={"Von": 12.11, "Jev 1.13": 13.03},
        published_long_random=14.65,
    ),
}
