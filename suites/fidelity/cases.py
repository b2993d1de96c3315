"""A prompt to compare two models on, and a passage to measure perplexity on."""

from dataclasses import dataclass

import msgspec

from benchproof.core.cases import Case
from benchproof.core.completions import LikelihoodRequest
from benchproof.core.json_types import Json
from benchproof.core.predictions import PredictionRequest
from benchproof.suites.fidelity.reference import Asked, Reference
from benchproof.suites.fidelity.suite import NAME

REPLY_TOKENS = 32
# In characters, which is about 1,000 tokens.
_LONG = 4000


@dataclass(frozen=True, kw_only=True, slots=True)
class PromptCase(Case):
    asked: Asked
    # From --reference.
    reference: Reference | None

    @classmethod
    def of(cls, asked: Asked, reference: Reference | None = None) -> "PromptCase":
        turns = asked.turns
        size = len(turns) if isinstance(turns, str) else sum(len(turn.content) for turn in turns)
        slices = {"task": asked.kind, "length": "long" if size >= _LONG else "short"}
        # At most: the reply, again, from the cache; for a short one also in a batch, and plainly.
        calls = 3 if size >= _LONG else 7
        return cls(
            id=asked.id, suite=NAME, slices=slices, turns=calls, asked=asked, reference=reference
        )

    @property
    def is_long(self) -> bool:
        return self.slices["length"] == "long"

    def first_request(self) -> PredictionRequest:
        return PredictionRequest(self.asked.prompt, REPLY_TOKENS)

    def content(self) -> Json:
        return msgspec.to_builtins([self.asked.turns, self.reference], str_keys=True)


@dataclass(frozen=True, kw_only=True, slots=True)
class PassageCase(Case):
    text: str

    def first_request(self) -> LikelihoodRequest:
        return LikelihoodRequest(None, (self.text,))

    def content(self) -> Json:
        return self.text
