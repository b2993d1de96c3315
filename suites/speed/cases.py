"""What is timed. A case is one row, so the contention guard looks once before each."""

from dataclasses import dataclass
from typing import Literal

from benchproof.backends.base import Capabilities
from benchproof.core.cases import Case
from benchproof.core.chat import ChatRequest
from benchproof.core.decisions import DecisionRequest
from benchproof.core.json_types import Json, derive_seed
from benchproof.core.questions import Question
from benchproof.core.workload import Request, TimedCase
from benchproof.suites.speed import prose

REPLY_TOKENS = 200
_SWEEP_PROMPT_TOKENS = 512
_SHORT_REPLY_TOKENS = 16
_STOCK_WARM_UP = 3
# Raised whenever the prompts change, as that moves the figures.
_WORDING = 1
_TICKET = (
    "I ordered a standing desk three weeks ago and paid by card. The frame came last Tuesday, but "
    "the top is still missing, and the tracking page has not changed since. This morning I saw "
    "that my card was charged a second time. Please send the rest and return the extra payment."
)
_TEAMS = ("billing", "delivery", "repairs", "sales")


@dataclass(frozen=True)
class Stock:
    """The shipped work of the latency suite. No two of its requests begin alike."""

    verb: Literal["decision", "chat"]

    def request(self, can: Capabilities) -> ChatRequest | DecisionRequest:
        if self.verb == "chat":
            text = f"{prose.fresh_start()} {_TICKET}\n\nWrite a full reply to this customer."
            return prose.request(text, _SHORT_REPLY_TOKENS)
        # A prompt's layout may put either the question or the state first.
        asked, state = f"{prose.fresh_start()} Who acts first?", f"{prose.fresh_start()} {_TICKET}"
        options = can.labels or _TEAMS[: can.max_options]
        questions = {
            "choice": Question.choice(asked, options),
            "noul": Question.noul(asked),
            "score": Question.score(asked, options[: can.max_levels]),
        }
        kind = next((each for each in questions if each in can.types), "choice")
        return DecisionRequest(state, questions[kind])


@dataclass(frozen=True, kw_only=True, slots=True)
class LatencyCase(TimedCase):
    """Calls one after another: some to warm up, then `repeats` that count."""

    work: Stock | Case
    repeats: int

    @classmethod
    def of(cls, work: Stock | Case, repeats: int) -> "LatencyCase":
        if isinstance(work, Stock):
            turns = repeats + _STOCK_WARM_UP
            return cls(id=work.verb, suite="latency", turns=turns, work=work, repeats=repeats)
        # With the same id, group and task, --limit takes the same cases as it does for grading.
        task = {"task": work.slices["task"]} if "task" in work.slices else {}
        return cls(
            id=work.id,
            suite="latency",
            group=work.group,
            slices=task,
            turns=repeats + 1,
            work=work,
            repeats=repeats,
        )

    @property
    def name(self) -> str:
        return self.id if isinstance(self.work, Stock) else f"{self.work.suite}:{self.id}"

    def request(self, can: Capabilities) -> ChatRequest | DecisionRequest:
        if isinstance(self.work, Stock):
            return self.work.request(can)
        request = self.work.first_request()
        assert isinstance(request, ChatRequest | DecisionRequest), "no case file holds raw text"
        return request

    def first_request(self) -> Request:
        return self.request(Capabilities())

    def content(self) -> Json:
        work = [self.work.verb, _WORDING] if isinstance(self.work, Stock) else self.work.content()
        return {"timed": work, "repeats": self.repeats}


@dataclass(frozen=True, kw_only=True, slots=True)
class ProseCase(TimedCase):
    """`turns` replies of a fixed length, each to a prompt of about `length` tokens."""

    length: int
    # Chooses the passages, so that every model reads the same ones.
    seed: int

    def first_request(self) -> ChatRequest:
        return prose.request(prose.prompt(prose.passage(self.seed, self.length)), REPLY_TOKENS)

    def content(self) -> Json:
        sizes = [self.length, REPLY_TOKENS, self.at_once, self.turns]
        return {"sizes": sizes, "seed": self.seed, "wording": _WORDING}


@dataclass(frozen=True, kw_only=True, slots=True)
class EngineCase(ProseCase):
    @classmethod
    def of(cls, length: int, repeat: int, seed: int) -> "EngineCase":
        return cls(
            id=f"{length}-{repeat}",
            suite="engine",
            tokens=_room_for(length),
            length=length,
            seed=derive_seed(seed, "engine", length, repeat),
        )


@dataclass(frozen=True, kw_only=True, slots=True)
class SweepCase(ProseCase):
    @classmethod
    def of(cls, clients: int, requests_each: int, seed: int) -> "SweepCase":
        return cls(
            id=f"at-{clients}",
            suite="throughput",
            turns=clients * requests_each,
            at_once=clients,
            tokens=_room_for(_SWEEP_PROMPT_TOKENS),
            length=_SWEEP_PROMPT_TOKENS,
            seed=derive_seed(seed, "throughput", clients),
        )


def _room_for(length: int) -> int:
    """A prompt's length is aimed at, and not hit exactly."""
    return length + max(length // 10, 256) + REPLY_TOKENS
