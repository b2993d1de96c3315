"""A typed question, and the rules by which its answers are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject

QuestionType = Literal["choice", "noul", "score"]
QUESTION_TYPES: tuple[QuestionType, ...] = get_args(QuestionType)
MAX_OPTIONS = 1000

_YES_OR_NO = {"yes": "yes", "true": "yes", "1": "yes", "no": "no", "false": "no", "0": "no"}


@dataclass(frozen=True)
class Rules:
    """Where benchmarks disagree on how a reply becomes an answer."""

    name: str = "default"
    # "first" is the first in the reply; for a noul that is always yes.
    ties: Literal["first", "alphabetical"] = "first"
    named_choice_wins: bool = True
    # If false, a reply whose probabilities miss options or a sum of 1 still has an answer.
    needs_distribution: bool = True
    # Leeway on the sum for each option, for servers that round many options to two decimals.
    rounding: float = 0.005
    # If true, a model may know labels besides the options. To choose one is a wrong answer.
    other_labels: bool = True


class Example(NamedTuple):
    """A solved case that is shown before the one that is asked. Its label is an option."""

    state: Json
    label: str


@dataclass(frozen=True)
class Question:
    """Options are names for a choice, "yes" and "no" for a noul, and "0", "1", ... for a score."""

    type: QuestionType
    instructions: Json
    options: tuple[str, ...]
    descriptions: tuple[Json, ...]
    rules: Rules = Rules()
    # From `--shots`. Only a backend whose capabilities have `examples` is given any.
    examples: tuple[Example, ...] = ()
    # Where several labels can apply, the one that this noul asks about.
    label: str | None = None

    def __post_init__(self) -> None:
        if not 2 <= len(self.options) <= MAX_OPTIONS:
            raise BadInput(
                f"a {self.type} question needs 2 to {MAX_OPTIONS} options, not {len(self.options)}"
            )
        if not all(isinstance(option, str) and option.strip() for option in self.options):
            raise BadInput("every option needs a name, as text")
        if len(set(self.options)) < len(self.options):
            raise BadInput("two options have the same name")

    @classmethod
    def choice(cls, instructions: Json, options: Mapping[str, Json] | Sequence[str]) -> "Question":
        """One of several options: a list of names, or names with their descriptions."""
        if isinstance(options, Mapping):
            return cls("choice", instructions, tuple(options), tuple(options.values()))
        return cls("choice", instructions, tuple(options), (None,) * len(options))

    @classmethod
    def noul(cls, instructions: Json, yes: Json = None, no: Json = None) -> "Question":
        """Yes or no, with what each side means where that needs saying."""
        return cls("noul", instructions, ("yes", "no"), (yes, no))

    @classmethod
    def score(cls, instructions: Json, levels: Sequence[Json]) -> "Question":
        """One of ordered levels, lowest first and counted from 0."""
        return cls("score", instructions, tuple(map(str, range(len(levels)))), tuple(levels))

    @classmethod
    def from_wire(cls, wire: Mapping[str, Json]) -> "Question":
        """Read the `type`, `instructions` and `criteria` form that files and servers share."""
        kind = str(wire.get("type", "")).strip().lower()
        instructions, criteria = wire.get("instructions") or "", wire.get("criteria")
        if kind == "choice":
            if not isinstance(criteria, Mapping | list):
                raise BadInput("a choice needs `criteria`: each option with its description")
            return cls.choice(instructions, criteria)
        if kind == "score":
            if not isinstance(criteria, list):
                raise BadInput("a score needs `criteria`: a list of levels, lowest first")
            return cls.score(instructions, criteria)
        if kind == "noul":
            return cls._noul_from_wire(instructions, criteria or {})
        raise BadInput(f"`type` must be choice, noul or score, not {wire.get('type')!r}")

    @classmethod
    def _noul_from_wire(cls, instructions: Json, criteria: Json) -> "Question":
        if not isinstance(criteria, Mapping) or {key.lower() for key in criteria} - {*_YES_OR_NO}:
            raise BadInput("the `criteria` of a noul can only describe `true` and `false`")
        if not instructions and not any(criteria.values()):
            raise BadInput("a noul needs `instructions`, or `criteria` for one side")
        sides = {_YES_OR_NO[key.lower()]: text for key, text in criteria.items()}
        return cls.noul(instructions, sides.get("yes"), sides.get("no"))

    def wire(self) -> JsonObject:
        """The inverse of `from_wire`."""
        wire = {"type": self.type, "instructions": self.instructions}
        described = dict(zip(self.options, self.descriptions, strict=True))
        if self.type == "choice":
            wire["criteria"] = described
        elif self.type == "score":
            wire["criteria"] = list(self.descriptions)
        elif any(self.descriptions):
            sides = {"true": described["yes"], "false": described["no"]}
            wire["criteria"] = {side: text for side, text in sides.items() if text}
        return wire

    @property
    def allows_other_labels(self) -> bool:
        """Never for a score: a model with further levels is using another scale."""
        return self.rules.other_labels and self.type != "score"

    def find_option(self, value: object) -> str | None:
        """The option that a label spells: `True` for yes, `2` for a level, `" Billing"`.

        Letter case and outer spaces are ignored unless that leaves two options to choose from.
        """
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if not isinstance(value, str | int):
            return None
        if str(value) in self.options:
            return str(value)
        spelling = str(value).strip().casefold()
        if self.type == "noul":
            return _YES_OR_NO.get(spelling)
        alike = [option for option in self.options if option.strip().casefold() == spelling]
        return alike[0] if len(alike) == 1 else None

    def option_for(self, label: object) -> str:
        """As `find_option`, for a gold label: one that is no option is a fault in the data."""
        option = self.find_option(label)
        if option is None:
            raise BadInput(f"{label!r} is not one of the options: {', '.join(self.options)}")
        return option

    def reordered(self, options: Sequence[str]) -> "Question":
        """The same question, with its options shown in another order."""
        described = dict(zip(self.options, self.descriptions, strict=True))
        descriptions = tuple(described[option] for option in options)
        return replace(self, options=tuple(options), descriptions=descriptions)
