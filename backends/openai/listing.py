"""Top lists along a server's own greedy reply, which is all that a chat route can give."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from benchproof.backends.openai.context import complete_whole
from benchproof.backends.openai.defaults import switched_off
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.fields import NEUTRAL, unless_refused
from benchproof.backends.openai.generating import Generator
from benchproof.backends.openai.logprobs import LIST_LENGTHS
from benchproof.backends.openai.stream import Completion
from benchproof.backends.openai.switches import for_timing
from benchproof.core.errors import CallFailed
from benchproof.core.json_types import JsonObject
from benchproof.core.predictions import PredictionRequest, Predictions, Step, Token, is_spelt
from benchproof.core.trace import Trace

# vLLM and OpenAI write this for minus infinity.
_FLOOR = -9999
_ROUNDING = 1e-3
# In nats. A written token that lies this far below the likeliest was not chosen greedily.
_NO_TIE = 0.02


def ranked(pairs: Iterable[tuple[Token, float | None]]) -> dict[Token, float]:
    """The likeliest first. Tokens that share a text are added up."""
    found: dict[Token, float] = {}
    for token, logprob in pairs:
        if logprob is not None and not logprob < _ROUNDING:
            raise CallFailed(f"the server gave {logprob} as a log-probability")
        if logprob is not None and logprob > max(_FLOOR, -700):
            own = math.exp(logprob) + math.exp(found.get(token, -math.inf))
            found[token] = min(math.log(own), 0.0)
    return dict(sorted(found.items(), key=lambda each: -each[1]))


class Lister:
    def __init__(self, endpoint: Endpoint, generator: Generator) -> None:
        self._endpoint, self._generator = endpoint, generator
        # Those that the server has not refused. With 0 none is asked for.
        self._lengths = [*LIST_LENGTHS, 0]

    async def predict(self, request: PredictionRequest, prompt: JsonObject) -> Predictions:
        done, ask = await self._complete(request, prompt)
        trace = Trace(
            sent=self._endpoint.sent(ask),
            prompt_tokens=done.prompt_tokens,
            output_tokens=done.output_tokens,
            cached_tokens=done.cached_tokens,
            attempts=done.attempts,
            extra=self._generator.accept(done) or None,
        )
        found = _positions(done)
        best = [(own, max(step.listed.values())) for step, own in found if step.listed]
        steps = tuple(takewhile(lambda s: is_spelt(str(s.token)), (step for step, _ in found)))
        spelt = "".join(str(step.token) for step in steps).strip()
        # Thinking may have no lists, and a few servers spell tokens as their vocabulary does.
        is_aligned = not done.has_thought and done.text.strip().startswith(spelt)
        has_lists = all(len(step.listed) > 1 for step in steps)
        return Predictions(
            text=" ".join(filter(None, [done.reasoning, done.text])),
            has_ended=done.finish_reason == "stop",
            steps=steps if is_aligned and has_lists else (),
            overruled=sum(own < top - _NO_TIE for own, top in best) if best else None,
            trace=trace,
        )

    async def _complete(
        self, request: PredictionRequest, prompt: JsonObject
    ) -> tuple[Completion, Ask]:
        endpoint = self._endpoint
        sampling = ({} if request.is_plain else NEUTRAL) | {"temperature": 0.0}
        optional = endpoint.fields.optional(sampling, endpoint.settings.thinking, request.seed)
        for name in switched_off(endpoint.server.kind, {}) if request.is_plain else ():
            optional.pop(name, None)
        ask = await for_timing(endpoint, Ask(prompt, request.length, optional))
        for length in filter(None, self._lengths):
            wanted: JsonObject = {"logprobs": length}
            if "messages" in prompt:
                wanted = {"logprobs": True, "top_logprobs": length}
            listing = replace(ask, required=prompt | wanted)
            if answered := await unless_refused(complete_whole(endpoint, listing)):
                self._lengths = [each for each in self._lengths if each <= length]
                return answered
        answered = await complete_whole(endpoint, ask)
        # Only now is it known that the lists were what it refused.
        self._lengths = [0]
        return answered


def _positions(done: Completion) -> list[tuple[Step, float]]:
    """Each with the written token's own log-probability."""
    if not (given := done.logprobs):
        return []
    found = [
        (each.token, each.logprob, [(one.token, one.logprob) for one in each.top_logprobs or ()])
        for each in given.content or ()
    ]
    if not found:
        tops = (list((top or {}).items()) for top in given.top_logprobs or ())
        found = list(zip(given.tokens or (), given.token_logprobs or (), tops, strict=False))
    return [
        (Step(token, ranked(top)), -math.inf if own is None else own) for token, own, top in found
    ]
