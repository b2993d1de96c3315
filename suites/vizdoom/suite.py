"""ViZDoom on the real engine. Each scenario is a suite, as kills and seconds have no one mean."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchproof.core.downloads import MissingData
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import derive_seed
from benchproof.core.options import count, names, option, wholes
from benchproof.core.settings import RunSettings
from benchproof.records import Figures, Metrics, Row
from benchproof.render.table import with_interval
from benchproof.suite import Display, Finding, Loaded, Posted, Report, Suite
from benchproof.suites.vizdoom import protocol
from benchproof.suites.vizdoom.protocol import ARMS, ENGINE_VERSION, RUBRICS, Scenario

MAX_SEED = 2**32 - 1
MAX_GAMES = 10_000


@dataclass(frozen=True, kw_only=True)
class DoomSettings(RunSettings):
    doom_seeds: tuple[int, ...] | None = option(
        "ViZDoom's seeds (default: the published eight of each scenario)",
        type=wholes,
        metavar="N,N",
    )
    episodes_per_seed: int = option(
        "ViZDoom episodes a seed (default: 1)", 1, type=count, metavar="N"
    )
    doom_arms: tuple[str, ...] | None = option(
        "what the model sees: text, frame, or both (default: text)", type=names, metavar="ARM,ARM"
    )
    doom_wording: str | None = option("the text arm's wording", metavar="FILE", locates=True)
    doom_video: bool = option(
        "save each episode as an animation", False, action="store_true", kept="invocation"
    )
    dagger_out: str | None = option(
        "write each ViZDoom step with the teacher's action here", metavar="DIR", kept="invocation"
    )


def _load(scenario: Scenario, settings: DoomSettings) -> Loaded:
    from benchproof.suites.vizdoom.episode import Episode
    from benchproof.suites.vizdoom.references import beside_scores
    from benchproof.suites.vizdoom.saving import check_writable
    from benchproof.suites.vizdoom.wording import SHIPPED, Wording

    _check_engine()
    if settings.dagger_out:
        check_writable(Path(settings.dagger_out).expanduser())
    file = Path(settings.doom_wording).expanduser() if settings.doom_wording else SHIPPED
    wording, games = Wording.load(file), _games(scenario, settings)
    episodes = [
        Episode(
            id=f"{scenario.name}-{rubric}-{arm}-{name}",
            suite=scenario.suite,
            # With one group a seed, --limit takes the same seeds for every rubric and arm.
            group=name,
            slices={"task": protocol.task_name(rubric, arm)},
            scenario=scenario,
            rubric=rubric,
            arm=arm,
            seed=seed,
            wording=wording,
            question=wording.question(scenario, rubric),
        )
        for arm in _arms(settings)
        for rubric in RUBRICS
        for name, seed in games.items()
    ]
    facts = {
        "engine": f"vizdoom {ENGINE_VERSION}",
        "wording_sha256": wording.sha256,
        "von_wording": wording.is_vons,
        "references": beside_scores(scenario, _arms(settings), games.values(), wording.is_vons),
    }
    has_goal = wording.own.words(scenario).goal
    return Loaded(episodes, () if has_goal else ("rubric none has the shipped goal",), facts=facts)


def _check_engine() -> None:
    from importlib import metadata

    install = f"run `pip install vizdoom=={ENGINE_VERSION}`"
    try:
        version = metadata.version("vizdoom")
    except metadata.PackageNotFoundError:
        raise MissingData(f"the ViZDoom engine is not installed: {install}") from None
    if version != ENGINE_VERSION:
        raise MissingData(
            f"vizdoom {version} is installed, and versions differ in scores: {install}"
        )


def _doctor() -> list[Finding]:
    try:
        _check_engine()
    except MissingData as fault:
        return [Finding("missing", "extra doom", str(fault))]
    return [Finding("ok", "extra doom", f"vizdoom {ENGINE_VERSION}")]


def _arms(settings: DoomSettings) -> list[str]:
    asked = settings.doom_arms or ("text",)
    for arm in asked:
        if arm not in (*ARMS, "both"):
            raise BadInput(
                f"there is no arm {arm!r}. {suggestion(arm, ARMS)}Arms: text, frame, both"
            )
    return [arm for arm in ARMS if arm in asked or "both" in asked]


def _games(scenario: Scenario, settings: DoomSettings) -> dict[str, int]:
    """Each game's name and engine seed. A seed's first episode is played on that very seed."""
    seeds = settings.doom_seeds or scenario.seeds
    if max(seeds) > MAX_SEED:
        raise BadInput(f"--doom-seeds takes numbers up to {MAX_SEED}, not {max(seeds)}")
    if len(set(seeds)) < len(seeds):
        raise BadInput("--doom-seeds names a seed twice: use --episodes-per-seed for more games")
    if len(seeds) * settings.episodes_per_seed > MAX_GAMES:
        raise BadInput(f"--doom-seeds times --episodes-per-seed can be at most {MAX_GAMES:,}")
    games = {}
    for seed in seeds:
        games[str(seed)] = seed
        for episode in range(1, settings.episodes_per_seed):
            games[f"{seed}-episode{episode}"] = derive_seed("vizdoom", seed, episode)
    return games


def _report(scenario: Scenario, rows: Sequence[Row]) -> Report:
    from benchproof.suites.vizdoom.report import report

    return report(scenario, rows)


def _display(scenario: Scenario, metrics: Metrics) -> Display:
    """No figure spans the tasks, so each has a column."""
    tasks = (protocol.task_name(rubric, arm) for arm in ARMS for rubric in RUBRICS)
    played = (name for task in tasks if (name := f"{scenario.unit}_{task}") in metrics)
    return Display(row=[Posted(f"{scenario.suite} {n}", with_interval(metrics[n])) for n in played])


def _left_out(metric: str, figures: Figures, _: Iterable[Row]) -> Counter[str | None] | None:
    """A scenario's own metrics are each of one rubric and arm, and take all its episodes."""
    if not metric.endswith(tuple(ARMS)):
        return None
    steps = metric.replace("rule_ece", "rule_agreement").replace("rule_brier", "rule_agreement")
    n = figures.metrics[metric].n or 0
    return Counter({None: n, "with no probabilities": (figures.metrics[steps].n or 0) - n})


def _suite(scenario: Scenario, about: str) -> Suite:
    return Suite(
        name=scenario.suite,
        family="vizdoom",
        about=about,
        load=partial(_load, scenario),
        settings=DoomSettings,
        doctor=_doctor,
        report=partial(_report, scenario),
        display=partial(_display, scenario),
        left_out=_left_out,
    )


DEFEND = _suite(protocol.DEFEND, "ViZDoom's defend_the_center, scored in kills")
HEALTH = _suite(protocol.HEALTH, "ViZDoom's health_gathering, scored in seconds survived")
SUITES = (DEFEND, HEALTH)
