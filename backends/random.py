"""Seeded guessing: the floor that any model should beat."""

import random

from benchproof.backends.base import StandIn
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.completions import (
    CompletionRequest,
    Likelihood,
    LikelihoodRequest,
    Likelihoods,
)
from benchproof.core.decisions import Decision, DecisionRequest


class Random(StandIn):
    name = "random"

    async def decide(self, request: DecisionRequest) -> Decision:
        """Every distribution is equally likely, so every option is the answer equally often."""
        generator = random.Random(request.seed)
        weights = {option: generator.expovariate(1) for option in request.question.options}
        total = sum(weights.values())
        return Decision(request.question, {name: each / total for name, each in weights.items()})

    async def chat(self, request: ChatRequest | CompletionRequest) -> Reply:
        return Reply(f"Final answer: {random.Random(request.seed).randrange(100)}")

    async def complete(self, request: CompletionRequest) -> Reply:
        return Reply(request.before_stop((await self.chat(request)).text))

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        """The figures do not depend on length, so each continuation leads equally often."""
        draw = random.Random(request.seed).expovariate
        return Likelihoods(tuple(Likelihood(-draw(1), False, 1) for _ in request.continuations))
