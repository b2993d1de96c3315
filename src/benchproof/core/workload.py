"""What a run will ask, as far as that is known before it starts."""

from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass

from benchproof.core.cases import Case
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.completions import Likelihoods, RawRequest
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.predictions import PredictionRequest, Predictions

Request = DecisionRequest | ChatRequest | RawRequest | PredictionRequest
Answer = Decision | Reply | Likelihoods | Predictions

# Set around calls that are timed: a backend then reuses no earlier prompt, as far as it can help.
afresh: ContextVar[bool] = ContextVar("benchproof_afresh", default=False)


@dataclass(frozen=True, kw_only=True, slots=True)
class TimedCase(Case):
    """Its `turns` are calls of their own, and no conversation."""

    at_once: int = 1
    # The context that one call takes, where the case fits its prompt to the model's tokenizer.
    tokens: int | None = None


@dataclass(frozen=True, kw_only=True)
class Workload:
    """It sizes a server's context and chooses the requests that check a backend."""

    # The selected cases. A test that has no `Case` parameter adds none.
    cases: Sequence[Case] = ()
    # None where the user leaves it to the backend.
    concurrency: int | None = None
    # The processes that make calls at the same time, this one included.
    workers: int = 1

    def requests(self) -> Iterator[Request]:
        """The first request of each case."""
        return (case.first_request() for case in self.cases)
