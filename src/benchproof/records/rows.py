"""A line of the `.raw` file: one sample of one case, with its calls and its grades."""

# msgspec gives each record its own copy of an empty default.
# ruff: noqa: RUF012

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Self, get_args

import msgspec
from msgspec import UNSET, Meta, UnsetType

from benchproof.core.errors import UnsupportedReason, WrongReason
from benchproof.core.json_types import Json, JsonObject
from benchproof.records.record import Amount, Count, Number, OpenRecord, Record, Sha256, Share

if TYPE_CHECKING:
    from benchproof.core.workload import Request

Outcome = Literal["correct", "wrong", "measured", "unsupported", "error"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
# A suite, an id and a sample.
RowKey = tuple[str, str, int]

_REASON = Meta(
    description="One of the examples, unless a user's code raised a reason of its own.",
    examples=[*get_args(WrongReason), *get_args(UnsupportedReason)],
)

# Under this key a row's `facts` list what the test asked its layers, and what they answered.
LAYERED = "layered"
# Under this one they list the calls of fixtures that many cases share. No figure counts those.
SHARED = "fixture_calls"


class Call(Record, kw_only=True):
    """One request to the model. A figure that could not be had is absent, never 0."""

    step: Annotated[
        str | None, Meta(description="The layers' steps that led to it, outermost first.")
    ] = None
    verb: Literal["decide", "chat", "complete", "likelihoods", "predict"]
    request: JsonObject
    seed: Count | None = None
    rotation: Count = 0
    concurrency: Count | None = None
    batched: bool = False
    reused_from: Annotated[
        str | None, Meta(description="The run in which the model gave this answer.")
    ] = None
    error: str | None = None
    recovered: Annotated[bool, Meta(description="Its layer answered despite the error.")] = False
    probabilities: Annotated[
        JsonObject | None, Meta(description="As the backend gave them, valid or not.")
    ] = None
    choice: Json = None
    confidence: Json = None
    cut_off: bool = False
    invalid: Annotated[str | None, Meta(description="Why a decision has no answer.")] = None
    other_labels: Annotated[bool, Meta(description="It rated a label that is no option.")] = False
    # None where a decision names no option, and unset where none came.
    answer: str | UnsetType | None = UNSET
    reply: str | None = None
    finish_reason: str | None = None
    reasoning: str | None = None
    tool_calls: list[JsonObject] = []
    likelihoods: Annotated[
        list[JsonObject] | None,
        Meta(description="For each continuation: logprob, is_greedy and tokens."),
    ] = None
    prompt: str | None = None
    sent: JsonObject | None = None
    prompt_tokens: Amount | None = None
    output_tokens: Amount | None = None
    reasoning_tokens: Amount | None = None
    cached_tokens: Amount | None = None
    attempts: Count | None = None
    latency_ms: Amount | None = None
    machine_ms: Annotated[
        Amount | None, Meta(description="Its share of the time, where calls overlapped.")
    ] = None
    ttft_ms: Amount | None = None
    first_answer_ms: Amount | None = None
    decode_tokens_per_s: Amount | None = None
    option_mass: Share | None = None
    extra: JsonObject | None = None

    @classmethod
    def of(cls, request: "Request", step: str | None = None) -> Self:
        return cls(step=step, verb=request.verb, request=request.record())

    def keep(self, found: JsonObject) -> None:
        """Fills in what an answer or its trace says."""
        for name, value in found.items():
            setattr(self, name, value)

    @property
    def chosen(self) -> str | None:
        return None if self.answer is UNSET else self.answer

    @property
    def is_answered(self) -> bool:
        return self.reply is not None or self.answer is not UNSET or self.likelihoods is not None


class Grade(OpenRecord, kw_only=True):
    """What one grader compared, and its verdict."""

    grader: str
    correct: bool
    type: Literal["choice", "noul", "score"] | None = None
    options: Sequence[str] | None = None
    gold: Json = None
    answer: Json = None
    probabilities: dict[str, Share] | None = None
    confidence: Share | None = None
    gold_probabilities: dict[str, Number] | None = None
    chance: Number | None = None
    # How an answer in free text was found: marked, inferred or unread.
    reading: str | None = None
    # Of a wrong answer, with its partial credit.
    reason: str | None = None
    message: str | None = None
    score: Number | None = None


class Parity(Record, kw_only=True):
    """A pinned answer, and whether the model still gives it."""

    expected: Json
    answer: Json
    matches: bool
    message: str | None = None


class Reading(OpenRecord, kw_only=True):
    source: str
    state: str


class Contention(OpenRecord, kw_only=True):
    """What the contention guard found before the first call."""

    noisy: bool
    waited_s: Number | None = None
    readings: list[Reading] = []


class Row(Record, kw_only=True):
    """One line of a .raw file."""

    suite: str
    id: str
    sample: Count
    outcome: Outcome
    score: Number | None
    item_sha256: Sha256
    subject: Annotated[
        str | None, Meta(description="A short hash of the case without its gold and its options.")
    ] = None
    reason: Annotated[str | None, _REASON] = None
    message: str | None = None
    line: Annotated[Count | None, Meta(description="Where its case begins in its file.")] = None
    group: str | None = None
    slices: dict[str, str] = {}
    grades: list[Grade] = []
    parity: Parity | None = None
    facts: JsonObject = {}
    timed: Annotated[bool, Meta(description="The case ran alone.")] = False
    contention: Contention | None = None
    steps: Annotated[dict[str, Count], Meta(description="How often each step was taken.")] = {}
    calls: list[Call]
    wall_ms: Amount | None = None
    # Unset where no price was set, and None where it did not suffice.
    cost: Amount | UnsetType | None = UNSET

    @property
    def key(self) -> RowKey:
        return self.suite, self.id, self.sample

    @property
    def layered(self) -> list[Call]:
        """What the test asked its layers and what they answered, which is what was graded."""
        return msgspec.convert(self.facts.get(LAYERED, ()), list[Call])

    @property
    def fixture_calls(self) -> list[Call]:
        """What shared fixtures asked while this case was set up, and were given."""
        calls = msgspec.convert(self.facts.get(SHARED, ()), list[Call])
        return [call for call in calls if call.step is None]

    @property
    def asked_calls(self) -> list[Call]:
        """The calls that no layer made, then what the test asked its layers."""
        return [*(call for call in self.calls if call.step is None), *self.layered]

    @property
    def own_calls(self) -> list[Call]:
        """What the test asked and was given: the model's answers, or its layers'."""
        return [call for call in self.asked_calls if call.error is None and not call.rotation]

    @property
    def has_failed_call(self) -> bool:
        """A refusal that a layer found a way round is no failure."""
        return any(call.error is not None and not call.recovered for call in self.calls)
