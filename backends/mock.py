"""An untrained, deterministic heuristic: the option that shares the most words with the state."""

import math
import re
from functools import lru_cache

from benchproof.backends.base import Capabilities, StandIn
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.json_types import JsonObject, as_text

_STEM = re.compile(r"([^\W\d_]{4,5})[^\W\d_]*")


class Mock(StandIn):
    name = "mock"
    capabilities = Capabilities(chat=True, tools=True)

    async def decide(self, request: DecisionRequest) -> Decision:
        question, state = request.question, _stems(as_text(request.state))
        overlaps = [
            len(state & _stems(f"{option} {as_text(description or '')}"))
            for option, description in zip(question.options, question.descriptions, strict=True)
        ]
        weights = [math.exp(overlap - max(overlaps)) for overlap in overlaps]
        total = math.fsum(weights)
        shares = zip(question.options, weights, strict=True)
        return Decision(question, {option: weight / total for option, weight in shares})

    async def chat(self, request: ChatRequest) -> Reply:
        """It repeats the last number that it was told, if there was one."""
        numbers = re.findall(r"\d+", request.messages[-1].content[-2000:])
        return Reply(f"Final answer: {numbers[-1]}" if numbers else "I do not know.")

    def identity(self) -> JsonObject:
        return {"heuristic": "word-overlap-1"}


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    """Five letters stand in for a stem, and words under four carry too little meaning."""
    return frozenset(_STEM.findall(text.lower()))
