"""The ViZDoom suites on the real engine."""

import asyncio
import io
import json
import math
import os
import re
import signal
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import PIL.Image
import psutil
import pytest

from benchproof.backends import create_backend
from benchproof.backends.hf.spec import HfSettings
from benchproof.backends.recording import BenchModel
from benchproof.core.images import Image
from benchproof.core.workload import Workload
from benchproof.records.attempts import Attempt, running
from benchproof.suites.vizdoom import suite
from benchproof.suites.vizdoom.engines import MAX_ENGINES, Engines
from benchproof.suites.vizdoom.episode import play
from benchproof.suites.vizdoom.protocol import DEFEND, HEALTH, SCENARIOS
from benchproof.suites.vizdoom.references import RANDOM_PLAY, REFERENCES, Spread
from benchproof.suites.vizdoom.suite import DoomSettings
from selftest.tiny_models import SMOL_VLM, save_tiny_model

pytestmark = pytest.mark.skipif(not find_spec("vizdoom"), reason="needs the extra `doom`")

ONE_GAME = ("--suite=vizdoom-defend", "--doom-seeds=1")
PLAYERS = """
import pathlib, time

def babbles(state, question):
    return "jump"

def fails(state, question):
    if "last action" in state:
        raise ConnectionError("gone")
    return "attack"

class Waits:
    concurrency = 64

    async def decide(self, state, question):
        import asyncio
        with open("asked", "a") as file:
            file.write("x")
        while not pathlib.Path("go").exists():
            await asyncio.sleep(0.02)
        return "attack"
"""


def metrics(result, scenario):
    return result.manifest["suites"][scenario.suite]["metrics"]


def test_the_oracle_scores_as_published_seed_by_seed(project):
    result = project.run("-k", "vizdoom", "--backend=oracle")
    assert (result.code, set(result.outcomes.values()), len(result.rows)) == (0, {"measured"}, 32)
    for rubric in ("rule", "none"):
        kills, survived = (
            [result.by_id[f"{each.name}-{rubric}-text-{seed}"] for seed in each.seeds]
            for each in SCENARIOS
        )
        assert [row["score"] for row in kills] == [11, 10, 7, 10, 12, 13, 14, 12]
        assert [len(row["calls"]) for row in survived] == [120, 300, 120, 112, 200, 184, 128, 216]
        for scenario, rows in zip(SCENARIOS, (kills, survived), strict=True):
            assert tuple(row["score"] for row in rows) == REFERENCES[scenario.name].oracle
    for scenario, mean, sd in [(DEFEND, 11.125, 2.03), (HEALTH, 19.71, 7.02)]:
        own = metrics(result, scenario)
        score = own[f"{scenario.unit}_rule_text"]
        # The published deviation is of the eight themselves, not an estimate from them.
        found = (score["value"], score["sd"] * math.sqrt(7 / 8))
        assert found == pytest.approx((mean, sd), abs=0.005)
        assert own["rule_agreement_none_text"]["value"] == 1
        assert own["rubric_gap_text"]["value"] == 0
        assert own["measured_score"]["value"] is own["accuracy"]["value"] is None
        assert result.manifest["suites"][scenario.suite]["facts"]["engine"] == "vizdoom 1.3.1"
        assert re.search(rf"rubric rule, text +8 +{mean} ", result.output)
    assert "mean score" not in result.output
    assert [path.name for path in project.folder.iterdir() if "doom" in path.name] == []


def test_random_play_is_uniform_and_replays_the_recorded_scores(project):
    games = ["--doom-seeds=0,3,7", "--episodes-per-seed=3"]
    result = project.run("--suite=vizdoom", "-k", "rule", "--backend=random", *games)
    assert len(result.rows) == 18
    for row in result.rows:
        scenario, _, _, seed, *episode = row["id"].replace("episode", "").split("-")
        recorded = RANDOM_PLAY[scenario][int(seed)][int(episode[0]) if episode else 0]
        assert row["score"] == pytest.approx(recorded, abs=0.001)
    calls = [call for row in result.rows for call in row["calls"]]
    places = Counter(list(call["probabilities"]).index(call["answer"]) for call in calls)
    assert [places[n] / len(calls) for n in range(3)] == pytest.approx([1 / 3] * 3, abs=0.035)


@pytest.mark.parametrize("episodes", [10, 50])
def test_recorded_random_play_is_within_noise_of_the_published(episodes):
    for scenario, known in REFERENCES.items():
        ours = Spread.of([scores[:episodes] for scores in RANDOM_PLAY[scenario]])
        error = ours.sd * math.sqrt(1 / ours.n + 1 / 80)
        assert ours.n == 8 * episodes
        assert abs(ours.mean - known.published_long_random) < 3 * error


def test_the_decoy_never_agrees_and_scores_alike_one_at_a_time(project):
    together, alone = (
        project.run(*ONE_GAME, "--backend=decoy", f"--concurrency={n}") for n in (2, 1)
    )
    assert together.metric("rule_agreement_rule_text") == 0
    assert together.suite["metrics"] == alone.suite["metrics"]


def test_a_text_only_model_plays_the_text_arm_and_not_the_frames(project):
    result = project.run(*ONE_GAME, "--backend=mock", "--doom-arms=text,frame")
    assert result.code == 0
    assert {(row["slices"]["task"], row["outcome"], row.get("reason")) for row in result.rows} == {
        ("rule_text", "measured", None),
        ("none_text", "measured", None),
        ("rule_frame", "unsupported", "image"),
        ("none_frame", "unsupported", "image"),
    }


def test_invalid_actions_are_replaced_by_others_than_the_rules_and_counted(project):
    project.write("players.py", PLAYERS)
    result = project.run(*ONE_GAME, "-k", "rule", "--backend=players:babbles", "--dagger-out=out")
    [row], [file] = result.rows, project.folder.glob("out/*/*.jsonl")
    steps = [json.loads(line) for line in file.read_text().splitlines()]
    assert row["outcome"] == "measured"
    assert result.metric("invalid_actions_rule_text") == len(row["calls"]) == len(steps) > 20
    assert result.metric("rule_agreement_rule_text") == 0
    assert {step["model_action"] for step in steps} == {None}
    assert {step["played_action"] for step in steps} == set(DEFEND.actions)
    assert any(step["played_action"] != step["teacher_action"] for step in steps)
    assert steps[1]["text"].endswith(f"was: {steps[0]['played_action']}.")


def test_a_failed_call_makes_the_episode_an_error(project):
    project.write("players.py", PLAYERS)
    result = project.run(*ONE_GAME, "--backend=players:fails")
    assert (result.code, result.manifest["status"]) == (1, "incomplete")
    assert [(row["outcome"], row["score"]) for row in result.rows] == [("error", None)] * 2


def test_the_frames_that_the_model_saw_are_saved_with_both_actions_and_as_a_video(project):
    saving = ["--doom-arms=frame", "--dagger-out=out", "--doom-video"]
    result = project.run(*ONE_GAME, "-k", "none", "--backend=random", *saving)
    [row], run = result.rows, result.manifest["run_id"]
    folder = project.folder / "out" / run
    steps = [json.loads(line) for line in (folder / f"{row['id']}.jsonl").read_text().splitlines()]
    for step, call, rule in zip(steps, row["calls"], row["facts"]["rule_actions"], strict=True):
        assert call["request"]["images"] == [Image.load(folder / step["frame"]).sha256]
        assert call["request"]["state"] == "The image is what you see now."
        assert step["model_action"] == call["answer"]
        assert step["teacher_action"] == DEFEND.actions[int(rule)]
    assert "You have 100 health, 26 bullets and 0 kills." in steps[0]["text"]
    with PIL.Image.open(project.folder / f"results/{run}.videos/{row['id']}.gif") as video:
        assert video.size == (320, 240)
        # Equal neighbours are merged.
        assert len(steps) / 2 < video.n_frames <= len(steps)


def test_each_question_goes_through_the_model_once(project):
    from transformers import AutoTokenizer

    model = save_tiny_model(project.folder / "tiny")
    project.write(
        "counting.py",
        """
        import torch

        @torch.nn.modules.module.register_module_forward_pre_hook
        def note(module, arguments):
            if isinstance(module, torch.nn.Embedding):
                with open("tokens", "a") as file:
                    print(*arguments[0].flatten().tolist(), file=file)
        """,
    )
    project.env["PYTHONPATH"] = str(project.folder)
    games = ["--suite=vizdoom-defend", "--doom-seeds=1,2,3"]
    result = project.run(*games, f"--model={model}", "-p", "counting")
    assert list(result.outcomes.values()) == ["measured"] * 6
    # The layout has this word once, between the question and the state.
    [after_question] = AutoTokenizer.from_pretrained(model).encode("Input")
    assert (project.folder / "tokens").read_text().split().count(str(after_question)) == 2
    assert max(row["calls"][0]["concurrency"] for row in result.rows) == 3


def test_smolvlm_plays_from_frames_as_a_plain_pass_would():
    import torch
    from transformers import AutoModelForImageTextToText, AutoProcessor

    whole_episode = suite.DEFEND.load(DoomSettings(doom_arms=("frame",))).cases[0]
    attempt, settings = Attempt(suite="", id=""), {"do_image_splitting": False}
    backend = create_backend(
        HfSettings(model=SMOL_VLM, backend="hf", image_option=("do_image_splitting=false",))
    )

    async def run():
        running.ahead.set(attempt)
        await backend.open(Workload())
        model = BenchModel(backend, asyncio.get_running_loop(), DoomSettings(), 1)
        with closing(Engines()) as engines:
            steps = await play(replace(whole_episode, turns=2), model, engines, attempt, False)
        await backend.close()
        return steps

    steps = asyncio.run(run())
    assert [step.played for step in steps] == [call["answer"] for call in attempt.calls]
    assert len({call["request"]["images"][0] for call in attempt.calls}) == 2
    processor, last = AutoProcessor.from_pretrained(SMOL_VLM), attempt.calls[-1]
    frame = PIL.Image.open(io.BytesIO(steps[-1].view.png))
    inputs = processor(text=last["prompt"], images=[frame], return_tensors="pt", **settings)
    with torch.inference_mode():
        plain = AutoModelForImageTextToText.from_pretrained(SMOL_VLM, dtype=torch.float32)
        logits = plain(**inputs).logits[0, -1]
    codes = [processor.tokenizer.encode(f" {c}", add_special_tokens=False)[0] for c in "ABC"]
    expected = logits[codes].softmax(0).tolist()
    assert list(last["probabilities"].values()) == pytest.approx(expected, abs=1e-4)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Waiting:
    """A run whose episodes have all asked their first question."""

    def __init__(self, project, games, playing):
        project.write("players.py", PLAYERS)
        self.scratch = project.folder / "scratch"
        self.scratch.mkdir()
        project.env["TMPDIR"] = str(self.scratch)
        options = [*ONE_GAME, "-k", "rule", f"--episodes-per-seed={games}"]
        self.run = project.start("run", *options, "--backend=players:Waits", process_group=0)
        self.asked = project.write("asked", "")
        until(lambda: len(self.asked.read_text()) >= playing)
        self.processes = psutil.Process(self.run.pid).children(recursive=True)
        self.engines = [each for each in self.processes if each.name() == "vizdoom"]
        commands = [each.cmdline() for each in self.engines]
        self.instances = [each[each.index("+viz_instance_id") + 1] for each in commands]

    def assert_nothing_is_left(self):
        until(lambda: all(map(is_gone, self.processes)))
        assert not list(self.scratch.iterdir())
        assert not [path for each in self.instances for path in Path("/dev/shm").glob(f"*{each}")]


@pytest.mark.parametrize(
    ("number", "games"), [(signal.SIGINT, 20), (signal.SIGTERM, 2), (signal.SIGKILL, 2)]
)
def test_engines_are_bounded_and_none_outlives_a_signal(project, number, games):
    waiting = Waiting(project, games, playing=min(games, MAX_ENGINES))
    # To the whole group, as a terminal sends it.
    os.killpg(waiting.run.pid, number)
    output = waiting.run.communicate(timeout=60)[0]
    assert len(waiting.engines) == len(waiting.asked.read_text()) == min(games, MAX_ENGINES)
    waiting.assert_nothing_is_left()
    assert "Traceback" not in output
    assert [path.read_text() for path in project.folder.glob("results/*.raw")] == [""]


def test_an_engine_that_dies_costs_its_own_episode_and_gives_no_score(project):
    waiting = Waiting(project, games=2, playing=2)
    waiting.engines[0].kill()
    project.write("go", "")
    output = waiting.run.communicate(timeout=60)[0]
    assert "the ViZDoom engine failed" in output
    assert "1 failed, 1 passed" in output
    waiting.assert_nothing_is_left()


def test_compare_does_not_average_episodes_across_rubrics(project):
    for backend in ("mock", "random"):
        project.run(
            "--suite=vizdoom-health", "--doom-seeds=1", f"--backend={backend}", f"--label={backend}"
        )
    assert "not averaged together" in project.benchproof("compare", "mock", "random").output
