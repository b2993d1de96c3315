"""A reference model's answers, and the file that keeps them: a head, then a line a prompt."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from math import exp
from pathlib import Path
from typing import Literal, NamedTuple, Self

import msgspec
from msgspec import Struct

from benchproof.core.chat import Message
from benchproof.core.completions import Prompt
from benchproof.core.errors import BadInput
from benchproof.core.outputs import Output, writing
from benchproof.core.predictions import Predictions, Step, Token
from benchproof.loaders.files import check_file, open_text
from benchproof.suites.fidelity.distance import UNITS_A_NAT, Gap
from benchproof.suites.fidelity.origin import Origin
from benchproof.suites.fidelity.templates import frame_of

REFERENCE = Output("reference", "NAME.reference.jsonl", rb'\s*\{\s*"reference_format"')
_FORMAT = 1
# The longest list that is kept, and the probability after which it may end sooner.
_LONGEST, _ENOUGH = 48, 0.9995

Trial = Literal["again", "cached", "batched"]


class Turn(Struct, frozen=True, forbid_unknown_fields=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Asked(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    kind: str
    # Text is read as it stands.
    turns: str | tuple[Turn, ...]

    @property
    def prompt(self) -> Prompt:
        if isinstance(self.turns, str):
            return self.turns
        return tuple(Message(turn.role, turn.content) for turn in self.turns)


class Answer(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The reference's greedy reply to one prompt."""

    text: str
    has_ended: bool
    prompt_tokens: int | None = None
    # What the template wrote around the messages, and the ids of the whole prompt.
    frame: str = ""
    context: tuple[int, ...] = ()
    # For each position: its token, the likeliest ones, and minus their log-probabilities in units.
    tokens: tuple[Token, ...] = ()
    top: tuple[tuple[Token, ...], ...] = ()
    costs: tuple[tuple[int, ...], ...] = ()
    spellings: dict[int, str] = {}
    # Its reply under the server's own sampling defaults.
    plain_text: str | None = None
    overruled: int | None = None
    noise: dict[Trial, Gap] = {}

    def __post_init__(self) -> None:
        lengths = [*map(len, self.top)]
        if len(lengths) != len(self.tokens) or lengths != [*map(len, self.costs)] or 0 in lengths:
            raise ValueError("`tokens`, `top` and `costs` do not go together")
        if any(cost < 0 for costs in self.costs for cost in costs):
            raise ValueError("a cost is below 0")
        ids = [token for token in self.tokens if isinstance(token, int) and token >= 0]
        if self.context and (min(self.context) < 0 or not 0 < len(ids) == len(self.tokens)):
            raise ValueError("a `context` needs token ids")

    @classmethod
    def of(cls, prompt: Prompt, found: Predictions) -> Self:
        lists = [dict(islice(step.listed.items(), _kept(step))) for step in found.steps]
        kept = {token for listed in lists for token in listed}
        return cls(
            text=found.text or "",
            has_ended=found.has_ended,
            prompt_tokens=found.trace.prompt_tokens,
            frame=frame_of(prompt, found.rendered),
            context=found.context,
            tokens=tuple(step.token for step in found.steps),
            top=tuple(map(tuple, lists)),
            costs=tuple(tuple(round(-x * UNITS_A_NAT) for x in each.values()) for each in lists),
            spellings={id: text for id, text in sorted(found.spellings.items()) if id in kept},
        )

    def predictions(self) -> Predictions:
        steps = (
            Step(token, {each: -cost / UNITS_A_NAT for each, cost in zip(top, costs, strict=True)})
            for token, top, costs in zip(self.tokens, self.top, self.costs, strict=True)
        )
        return Predictions(
            text=self.text, has_ended=self.has_ended, steps=tuple(steps), spellings=self.spellings
        )


def _kept(step: Step) -> int:
    totals = accumulate(map(exp, step.listed.values()))
    return min(1 + sum(total < _ENOUGH for total in totals), _LONGEST)


class Reference(NamedTuple):
    """What a candidate is held to at one prompt."""

    origin: Origin
    answer: Answer


class _Head(Struct, forbid_unknown_fields=True):
    reference_format: int
    prompts: int
    origin: Origin


class _Line(Struct, forbid_unknown_fields=True):
    asked: Asked
    answer: Answer


def write_reference(path: Path, origin: Origin, answers: Iterable[tuple[Asked, Answer]]) -> None:
    lines = [_Line(*each) for each in answers]
    with writing(path, REFERENCE) as file:
        for each in (_Head(_FORMAT, len(lines), origin), *lines):
            file.write(msgspec.json.encode(each) + b"\n")


def read_reference(path: Path) -> Iterator[tuple[Asked, Reference]]:
    check_file(path)
    with open_text(path) as file:
        first, *rest = [line for line in file if line.strip()] or [""]
    try:
        stated = msgspec.json.decode(first, type=dict).get("reference_format")
    except msgspec.DecodeError:
        stated = None
    if stated is None:
        raise BadInput(f"{path} is not a reference: --save-reference=FILE writes one")
    if stated != _FORMAT:
        raise BadInput(f"{path} has the reference format {stated!r:.20}: upgrade benchproof")
    try:
        head = msgspec.json.decode(first, type=_Head)
        lines = [msgspec.json.decode(line, type=_Line) for line in rest]
    except msgspec.DecodeError as fault:
        raise BadInput(f"{path} is damaged ({fault}): save the reference again") from None
    # Without its hardest prompts it would flatter every candidate.
    if not 0 < head.prompts == len(lines) == len({line.asked.id for line in lines}):
        raise BadInput(f"{path} does not hold its {head.prompts} prompts: save the reference again")
    return ((line.asked, Reference(head.origin, line.answer)) for line in lines)
