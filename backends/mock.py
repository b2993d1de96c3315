"""An untrained, deterministic heuristic: the option that shares the most words with the state."""

import math
import re
from functools import lru_cache

from benchproof.backends.base import Capabilities, StandIn
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.completions import (
    CompletionRequest,
    Likelihood,
    LikelihoodRequest,
    Likelihoods,
    Prompt,
)
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.json_types import JsonObject, as_text

_STEM = re.compile(r"([^\W\d_]{4,5})[^\W\d_]*")


class Mock(StandIn):
    name = "mock"
    capabilities = Capabilities(
        examples=True, chat=True, tools=True, completions=True, likelihoods=True
    )

    async def decide(self, request: DecisionRequest) -> Decision:
        question, state = request.question, _stems(as_text(request.state))
        texts = (as_text(description or "") for description in question.descriptions)
        overlaps = [len(state & stems) for stems in _option_stems(question.options, *texts)]
        most = max(overlaps)
        weights = [math.exp(overlap - most) for overlap in overlaps]
        total = math.fsum(weights)
        shares = zip(question.options, weights, strict=True)
        return Decision(question, {option: weight / total for option, weight in shares})

    async def chat(self, request: ChatRequest) -> Reply:
        return Reply(_answer_to(request.messages[-1].content))

    async def complete(self, request: CompletionRequest) -> Reply:
        return Reply(request.before_stop(_answer_to(_text_of(request.prompt))))

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        """A word is a token, and is likelier if the context has it too."""
        known = _stems(_text_of(request.context or ""))
        rated = []
        for text in request.continuations:
            costs = [1 if _stems(word) & known else 3 for word in text.split()]
            rated.append(Likelihood(-float(sum(costs)), 3 not in costs, len(costs)))
        return Likelihoods(tuple(rated))

    def identity(self) -> JsonObject:
        return {"heuristic": "word-overlap-1"}


def _answer_to(text: str) -> str:
    """It repeats the last number that it was told, if there was one."""
    numbers = re.findall(r"\d+", text[-2000:])
    return f"Final answer: {numbers[-1]}" if numbers else "I do not know."


def _text_of(prompt: Prompt) -> str:
    return prompt if isinstance(prompt, str) else "\n".join(turn.content for turn in prompt)


@lru_cache(maxsize=1024)
def _option_stems(options: tuple[str, ...], *descriptions: str) -> list[frozenset[str]]:
    return [_stems(f"{name} {text}") for name, text in zip(options, descriptions, strict=True)]


def _stems(text: str) -> frozenset[str]:
    """Five letters stand in for a stem, and words under four carry too little meaning."""
    return frozenset(_STEM.findall(text.lower()))
