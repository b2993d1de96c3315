"""The verbs on raw text: `complete` writes on from a prompt, and `likelihoods` rates given text."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Literal

from benchproof.core.chat import Message
from benchproof.core.errors import CallFailed
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.core.trace import Trace

if TYPE_CHECKING:
    from benchproof.core.settings import ModelSettings

# Text is read as it stands. Messages first go through the model's chat template, which opens
# the assistant's turn, or leaves it open if the last message is the assistant's.
Prompt = str | tuple[Message, ...]

# Rounding can leave the logarithm of a certainty just above zero.
_ROUNDING = 1e-3


@dataclass(frozen=True)
class CompletionRequest:
    """Its `Reply` has all that was written before a stop string: no thinking is split off."""

    verb: ClassVar[Literal["complete"]] = "complete"
    images: ClassVar[tuple[Image, ...]] = ()

    prompt: Prompt
    stop: tuple[str, ...] = ()
    # Each of these stands in place of the run's setting, unless it is None.
    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    seed: int = 0

    def settled(self, settings: "ModelSettings") -> "ModelSettings":
        """The settings under which this request is answered."""
        return replace(settings, **self._own_settings())

    def before_stop(self, text: str) -> str:
        """The text up to the first stop string in it."""
        found = (text.find(each) for each in self.stop if each)
        return text[: min((place for place in found if place >= 0), default=None)]

    def record(self) -> JsonObject:
        stop = {"stop": list(self.stop)} if self.stop else {}
        return recorded("prompt", self.prompt) | stop | self._own_settings()

    def _own_settings(self) -> JsonObject:
        names = ("max_tokens", "temperature", "top_p", "top_k", "min_p")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


@dataclass(frozen=True)
class LikelihoodRequest:
    """How likely each of the `continuations` is after the `context`.

    With None as the context each is a whole text, rated from its first token on. One that is
    longer than the model's context is rated in windows, so no token is left out.
    """

    verb: ClassVar[Literal["likelihoods"]] = "likelihoods"
    images: ClassVar[tuple[Image, ...]] = ()

    context: Prompt | None
    continuations: tuple[str, ...]
    seed: int = 0

    def record(self) -> JsonObject:
        if self.context is None:
            return {"texts": list(self.continuations)}
        return recorded("context", self.context) | {"continuations": list(self.continuations)}


RawRequest = CompletionRequest | LikelihoodRequest


@dataclass(frozen=True)
class Likelihood:
    # The natural logarithm, summed over its tokens, before any sampling setting.
    logprob: float
    # Each of its tokens was the likeliest in its place.
    is_greedy: bool
    tokens: int


@dataclass(frozen=True)
class Likelihoods:
    # In the order of the request's continuations.
    each: tuple[Likelihood, ...]
    trace: Trace = Trace()

    def gradable(self, request: LikelihoodRequest) -> "Likelihoods":
        """Raises unless every continuation has a figure that can be a log-probability."""
        if len(self.each) != (asked := len(request.continuations)):
            raise CallFailed(f"{len(self.each)} likelihoods came for {asked} continuations")
        for one in self.each:
            if not -math.inf < one.logprob <= _ROUNDING:
                raise CallFailed(f"{one.logprob} was given as a log-probability")
        return self

    def record(self) -> JsonObject:
        return {"likelihoods": [dict(vars(one)) for one in self.each]}


def recorded(name: str, prompt: Prompt) -> JsonObject:
    if isinstance(prompt, str):
        return {name: prompt}
    return {"messages": [message.wire(Image.reference) for message in prompt]}
