"""An episode as a case, and how it is played."""

import io
import random
from dataclasses import dataclass
from functools import cache

from benchproof.backends.recording import BenchModel
from benchproof.core.cases import Case
from benchproof.core.decisions import DecisionRequest
from benchproof.core.images import Image
from benchproof.core.json_types import Json, JsonObject, derive_seed
from benchproof.core.questions import Question
from benchproof.records.attempts import Attempt
from benchproof.suites.vizdoom import protocol
from benchproof.suites.vizdoom.engines import Engines
from benchproof.suites.vizdoom.protocol import Scenario, Thing, View
from benchproof.suites.vizdoom.wording import Wording


@dataclass(frozen=True, kw_only=True, slots=True)
class Episode(Case):
    scenario: Scenario
    rubric: str
    arm: str
    # The engine's own.
    seed: int
    wording: Wording
    question: Question
    turns: int = protocol.MAX_STEPS

    def content(self) -> Json:
        return {
            "game": [protocol.ENGINE_VERSION, self.scenario.name, self.seed, self.turns],
            "question": self.question.wire(),
            "state": self.wording.caption if self.arm == "frame" else self.wording.sha256,
        }

    def first_request(self) -> DecisionRequest:
        """Only the engine knows the real one. This is as full as a state gets, to size for."""
        scenario = self.scenario
        if self.arm == "frame":
            return DecisionRequest(self.wording.caption, self.question, (_blank_frame(),))
        things = (Thing(scenario.things[-1], 2, 1),) * scenario.most_things
        view = View(things=things, depths=(0, 0, 0), health=100, ammo=26, kills=10)
        return DecisionRequest(self.wording.describe(scenario, view, "turn right"), self.question)


@dataclass(frozen=True, kw_only=True)
class Step:
    view: View
    text: str
    rule: str
    # None where the reply held no valid action.
    answer: str | None
    played: str


async def play(
    episode: Episode, model: BenchModel, engines: Engines, attempt: Attempt, keep_frames: bool
) -> list[Step]:
    scenario, sees_frames = episode.scenario, episode.arm == "frame"
    # An invalid action becomes a random one. The rule's would earn the model the rule's score.
    substitutes = random.Random(derive_seed(episode.seed, attempt.sample))
    # An in-process model keeps one prefix between batches, so it gets one question at a time.
    wave = (episode.question, episode.arm) if model.backend.batches else None
    steps: list[Step] = []
    async with engines.lend(attempt, wave) as engine:
        view: View | None
        view = await engine.start(attempt, scenario, episode.seed, sees_frames or keep_frames)
        while view is not None and len(steps) < episode.turns:
            text = episode.wording.describe(scenario, view, steps[-1].played if steps else None)
            attempt.gold = rule = scenario.rule(view)
            if sees_frames:
                assert view.png is not None
                asking = model.decide(episode.wording.caption, episode.question, [Image(view.png)])
            else:
                asking = model.decide(text, episode.question)
            answer = (await asking).answer
            played = answer or substitutes.choice(scenario.actions)
            steps.append(Step(view=view, text=text, rule=rule, answer=answer, played=played))
            view = await engine.act(attempt, played)
    return steps


def facts_of(episode: Episode, steps: list[Step]) -> JsonObject:
    """What the row's calls do not already say. Actions are digits: their places in the options."""
    place = episode.scenario.actions.index
    return {
        "seed": episode.seed,
        "steps": len(steps),
        "invalid_actions": sum(step.answer is None for step in steps),
        "rule_actions": "".join(str(place(step.rule)) for step in steps),
        "von_wording": episode.wording.is_vons,
    }


@cache
def _blank_frame() -> Image:
    import PIL.Image

    file = io.BytesIO()
    PIL.Image.new("RGB", (protocol.WIDTH, protocol.HEIGHT), "gray").save(file, "PNG")
    return Image(file.getvalue())
