"""Von's published protocol: the two scenarios, what a player is told, and the rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from benchproof.core.json_types import Json
from benchproof.core.questions import Question, Rules

# Other versions play the same seeds to other scores.
ENGINE_VERSION = "1.3.1"
WIDTH, HEIGHT = 320, 240
TICS_A_STEP, TICS_A_SECOND = 4, 35
MAX_STEPS = 300
RUBRICS = ("rule", "none")
ARMS = ("text", "frame")

_CENTRE = 2


def action_question(instructions: Json, actions: Mapping[str, str] | Sequence[str]) -> Question:
    """No further label of a model's own can be played."""
    return replace(Question.choice(instructions, actions), rules=Rules(other_labels=False))


@dataclass(frozen=True)
class Thing:
    name: str
    # 0 (far left) to 4 (far right).
    position: int
    # 0 (farthest) to 3 (nearest).
    range: int


@dataclass(frozen=True, kw_only=True)
class View:
    """One state of the game."""

    # Largest first.
    things: tuple[Thing, ...]
    # Left, ahead and right: 0 (a wall) to 3 (open space).
    depths: tuple[int, int, int]
    health: int
    ammo: int
    kills: int
    png: bytes | None = None


@dataclass(frozen=True, kw_only=True)
class Scenario:
    name: str
    suite: str
    unit: str
    # Each action with the engine's button. The first is the rule's for a thing in the centre.
    buttons: Mapping[str, str]
    seeds: range
    things: tuple[str, ...]
    most_things: int
    search: str

    @property
    def actions(self) -> tuple[str, ...]:
        return tuple(self.buttons)

    def rule(self, view: View) -> str:
        if not view.things:
            return self.search
        position = view.things[0].position
        if position == _CENTRE:
            return self.actions[0]
        return "turn left" if position < _CENTRE else "turn right"

    def score(self, last_seen: View, steps: int) -> float:
        """As in the protocol, a kill made by the last action is not seen and does not count."""
        return last_seen.kills if self.unit == "kills" else steps * TICS_A_STEP / TICS_A_SECOND


def task_name(rubric: str, arm: str) -> str:
    return f"{rubric}_{arm}"


def position_band(share_of_width: float) -> int:
    x = share_of_width
    return (x >= 0.20) + (x >= 0.44) + (x > 0.56) + (x > 0.80)


def range_band(share_of_height: float) -> int:
    return sum(share_of_height > edge for edge in (0.12, 0.25, 0.45))


def depth_band(depth: float) -> int:
    return sum(depth >= edge for edge in (12, 24, 45))


_TURNS = {"turn left": "TURN_LEFT", "turn right": "TURN_RIGHT"}
DEFEND = Scenario(
    name="defend_the_center",
    suite="vizdoom-defend",
    unit="kills",
    buttons={"attack": "ATTACK", **_TURNS},
    seeds=range(42106076, 42106084),
    things=("Demon", "MarineChainsawVzd"),
    most_things=3,
    search="turn left",
)
HEALTH = Scenario(
    name="health_gathering",
    suite="vizdoom-health",
    unit="seconds",
    buttons={"move forward": "MOVE_FORWARD", **_TURNS},
    seeds=range(41006394, 41006402),
    things=("Medikit",),
    most_things=2,
    search="turn right",
)
SCENARIOS = (DEFEND, HEALTH)
