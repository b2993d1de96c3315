"""What a backend would be asked for some cases, worked out without weights and without a call."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from benchproof.backends.answerability import check_answerable
from benchproof.backends.base import Backend
from benchproof.cases import Case
from benchproof.chat import ChatRequest
from benchproof.errors import Unsupported
from benchproof.plain import as_text
from benchproof.settings import ModelSettings

_CHARACTERS_A_TOKEN = 4


@dataclass
class Forecast:
    cases: int = 0
    unsupported: Counter[str] = field(default_factory=Counter)
    # Tests with no `Case`, whose calls cannot be foreseen.
    unknown: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    # Cases whose prompt tokens are a guess: from their length, or because later turns add to them.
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
            check_answerable(backend, request)
        except Unsupported as refusal:
            ahead.unsupported[refusal.reason] += 1
            continue
        if isinstance(request, ChatRequest):
            longest_reply = settings.output_limit(request.max_tokens)
        else:
            may_write = settings.thinking == "on" or settings.decide_by == "label"
            longest_reply = settings.max_tokens if may_write else 1
            if rotate and request.question.type == "choice":
                calls *= len(request.question.options)
        tokens = backend.count_tokens(request)
        ahead.estimated += tokens is None or case.turns > 1
        ahead.calls += calls
        ahead.prompt_tokens += calls * (
            tokens or len(as_text(request.record())) // _CHARACTERS_A_TOKEN
        )
        ahead.output_tokens += calls * longest_reply
    return ahead
