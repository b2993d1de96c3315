"""The words in which a game is put to a model, from a TOML file."""

from dataclasses import dataclass
from pathlib import Path
from string import Formatter

import msgspec

from benchproof.core.downloads import text_sha256
from benchproof.core.errors import BadInput
from benchproof.core.json_types import digest
from benchproof.core.questions import Question
from benchproof.loaders.toml import read_toml
from benchproof.suites.vizdoom.protocol import SCENARIOS, Scenario, View, action_question

SHIPPED = Path(__file__).with_name("wording.toml")
# Of the keys and values of Von's wording, so that comments and layout do not count.
_VON_DIGEST = "ce7027e77d0f71965c3ff933de0c1c0d1aabe15648e839d37c13d8d34455a441"


class _Words(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    opening: str
    thing: str
    nothing: str
    status: str
    rule: str
    criteria: dict[str, str]
    goal: str | None = None
    effects: dict[str, str] | None = None


class _File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    previous_action: str
    positions: tuple[str, str, str, str, str]
    ranges: tuple[str, str, str, str]
    depths: tuple[str, str, str, str]
    names: dict[str, str]
    defend_the_center: _Words
    health_gathering: _Words
    frame: str | None = None

    def words(self, scenario: Scenario) -> _Words:
        words: _Words = getattr(self, scenario.name)
        return words


@dataclass(frozen=True)
class Wording:
    """`goal`, `effects` and `frame`, which Von's wording lacks, default to the shipped ones."""

    own: _File
    shipped: _File
    sha256: str
    is_vons: bool

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "Wording":
        own, content = _read(path)
        return cls(own, _read(SHIPPED)[0], text_sha256(path), content == _VON_DIGEST)

    @property
    def caption(self) -> str:
        """All the text that stands for the state in the frame arm."""
        return self.own.frame or self.shipped.frame or ""

    def question(self, scenario: Scenario, rubric: str) -> Question:
        """The criteria spell out the rule, so the rubric `none` must not show them."""
        own, shipped = self.own.words(scenario), self.shipped.words(scenario)
        instructions, described = (
            (own.rule, own.criteria)
            if rubric == "rule"
            else (own.goal or shipped.goal, own.effects or shipped.effects or {})
        )
        return action_question(instructions, {name: described[name] for name in scenario.actions})

    def describe(self, scenario: Scenario, view: View, previous: str | None) -> str:
        file, words = self.own, self.own.words(scenario)
        things = [
            words.thing.format(
                name=file.names[thing.name],
                position=file.positions[thing.position],
                range=file.ranges[thing.range],
            )
            for thing in view.things
        ]
        left, ahead, right = (file.depths[band] for band in view.depths)
        status = words.status.format(
            health=view.health,
            ammo=view.ammo,
            kills=view.kills,
            left=left,
            ahead=ahead,
            right=right,
        )
        last = file.previous_action.format(action=previous) if previous else ""
        return " ".join(filter(None, [words.opening, *(things or [words.nothing]), status, last]))


def _read(path: Path) -> tuple[_File, str]:
    table = read_toml(path)
    try:
        file = msgspec.convert(table, _File)
        _check(file)
    except (msgspec.ValidationError, ValueError) as fault:
        raise BadInput(f"{path}: {fault}. {SHIPPED} shows every key") from None
    return file, digest(table)


def _check(file: _File) -> None:
    _check_fields("previous_action", file.previous_action, "action")
    _check_keys("names", file.names, [name for each in SCENARIOS for name in each.things])
    for scenario in SCENARIOS:
        words, at = file.words(scenario), scenario.name
        _check_fields(f"{at}.thing", words.thing, "name position range")
        _check_fields(f"{at}.status", words.status, "health ammo kills left ahead right")
        _check_keys(f"{at}.criteria", words.criteria, list(scenario.actions))
        if words.effects is not None:
            _check_keys(f"{at}.effects", words.effects, list(scenario.actions))


def _check_keys(key: str, given: dict[str, str], wanted: list[str]) -> None:
    if given.keys() != set(wanted):
        raise ValueError(f"`{key}` needs exactly these keys: {', '.join(wanted)}")


def _check_fields(key: str, template: str, known: str) -> None:
    try:
        fields = [field for _, *field in Formatter().parse(template) if field[0] is not None]
    except ValueError as fault:
        raise ValueError(f"`{key}`: {fault}; write a brace that is text twice") from None
    if any(name not in known.split() or spec or conversion for name, spec, conversion in fields):
        offered = ", ".join(f"{{{name}}}" for name in known.split())
        raise ValueError(f"`{key}` can only use {offered}")
