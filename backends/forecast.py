"""What a backend would be asked for some cases, worked out without weights and without a call."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from benchproof.backends.answerability import check_answerable, check_timeable
from benchproof.backends.base import Backend
from benchproof.core.cases import Case
from benchproof.core.chat import ChatRequest
from benchproof.core.completions import CompletionRequest, LikelihoodRequest
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.json_types import as_text
from benchproof.core.predictions import PredictionRequest
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request, TimedCase

_CHARACTERS_A_TOKEN = 4


@dataclass
class Forecast:
    cases: int = 0
    unsupported: Counter[str] = field(default_factory=Counter)
    # Tests with no `Case`, whose calls cannot be foreseen.
    unknown: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    # Cases whose prompt tokens are a guess: from their length, or as later turns and layers add.
    estimated: int = 0
    # If every reply ran to its limit.
    output_tokens: int = 0

    def __add__(self, other: "Forecast") -> "Forecast":
        return Forecast(**{name: own + getattr(other, name) for name, own in vars(self).items()})


def forecast(
    backend: Backend, cases: Iterable[Case | None], settings: ModelSettings, rotate: bool = False
) -> Forecast:
    ahead = Forecast()
    for case in cases:
        ahead.cases += 1
        if case is None:
            ahead.unknown += 1
            continue
        request, calls = case.first_request(), case.turns
        try:
            if isinstance(case, TimedCase):
                check_timeable(backend)
            asked = _behind_layers(backend, request)
            counts = [_checked_tokens(backend, each) for each in asked]
        except Unsupported as refusal:
            ahead.unsupported[refusal.reason] += 1
            continue
        if rotate and isinstance(request, DecisionRequest) and not isinstance(case, TimedCase):
            calls *= len(request.question.options) if request.question.type == "choice" else 1
        is_layered = any(request.verb in layer.verbs for layer in backend.layers)
        ahead.estimated += None in counts or case.turns > 1 or is_layered
        ahead.calls += calls * len(asked)
        for each, tokens in zip(asked, counts, strict=True):
            guess = tokens or len(as_text(each.record())) // _CHARACTERS_A_TOKEN
            ahead.prompt_tokens += calls * guess
            ahead.output_tokens += calls * _longest_reply(each, settings)
    return ahead


def _behind_layers(backend: Backend, request: Request) -> list[Request]:
    asked = [request]
    for layer in backend.layers:
        if request.verb in layer.verbs:
            asked = [inner for each in asked for inner in layer.foresee(backend, each)]
    return asked


def _checked_tokens(backend: Backend, request: Request) -> int | None:
    check_answerable(backend, request)
    return None if isinstance(request, PredictionRequest) else backend.count_tokens(request)


def _longest_reply(request: Request, settings: ModelSettings) -> int:
    if isinstance(request, ChatRequest):
        return settings.output_limit(request.max_tokens)
    if isinstance(request, CompletionRequest):
        return request.settled(settings).max_tokens
    if isinstance(request, LikelihoodRequest):
        return 0
    if isinstance(request, PredictionRequest):
        return request.length
    may_write = settings.thinking == "on" or settings.decide_by == "label"
    return settings.max_tokens if may_write else 1
