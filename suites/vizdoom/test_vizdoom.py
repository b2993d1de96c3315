from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.graders import record_facts, record_score
from benchproof.plugin.state import BENCH, Run
from benchproof.records.attempts import running
from benchproof.suites.vizdoom.suite import DEFEND, HEALTH, DoomSettings

if TYPE_CHECKING:
    from benchproof.suites.vizdoom.episode import Episode

Player = Callable[[BenchModel, "Episode"], Awaitable[None]]


@pytest.fixture(scope="module")
def play_episode(request: pytest.FixtureRequest, bench_run: Run) -> Iterator[Player]:
    # This module is imported by every run, and these are needed by few.
    from benchproof.suites.vizdoom.engines import Engines, off_the_loop
    from benchproof.suites.vizdoom.episode import facts_of, play
    from benchproof.suites.vizdoom.saving import Saving

    settings = request.config.stash[BENCH].settings
    assert bench_run.recorder is not None
    assert isinstance(settings, DoomSettings)
    bundle, steps_folder = bench_run.recorder.bundle, settings.dagger_out
    saving = Saving(
        dagger=Path(steps_folder, bundle.run_id).expanduser() if steps_folder else None,
        videos=bundle.videos_folder if settings.doom_video else None,
    )

    async def play_episode(model: BenchModel, episode: "Episode") -> None:
        attempt = running.attempt()
        assert attempt is not None
        steps = await play(episode, model, engines, attempt, keep_frames=saving.is_wanted)
        await off_the_loop(attempt, lambda: saving.save(episode, attempt.sample, steps))
        record_facts(**facts_of(episode, steps))
        record_score(episode.scenario.score(steps[-1].view, len(steps)))

    with closing(Engines()) as engines:
        yield play_episode


@pytest.mark.scored
@pytest.mark.cases(DEFEND)
async def test_kills(bench_model: BenchModel, play_episode: Player, case: "Episode") -> None:
    await play_episode(bench_model, case)


@pytest.mark.scored
@pytest.mark.cases(HEALTH)
async def test_survival(bench_model: BenchModel, play_episode: Player, case: "Episode") -> None:
    await play_episode(bench_model, case)
