"""The log-probabilities of given tokens, by the route that each engine has."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from benchproof.backends.openai.discovery import beside_api
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.fields import NEUTRAL
from benchproof.backends.openai.tokenizing import Tokenizer
from benchproof.backends.openai.wire import Candidate
from benchproof.backends.openai.wire import Position as Listed
from benchproof.backends.spans import Position, Span, Tokens
from benchproof.backends.systemone.values import part
from benchproof.core.errors import CallFailed, Unsupported
from benchproof.core.json_types import JsonObject

# vLLM writes this for minus infinity, and llama-server something lower.
_FLOOR = -9999
_DECISIVE_BIAS = 1000
# The last is longer than any vocabulary.
_LIST_LENGTHS = (64, 4096, 2**20)


@dataclass
class Rating:
    """The positions of each span, and what it took to get them."""

    positions: list[list[Position]] = field(default_factory=list)
    calls: int = 0
    retries: int = 0
    prompt_tokens: int = 0
    cached_tokens: int | None = None


async def by_echo(endpoint: Endpoint, spans: Sequence[Span]) -> Rating:
    """vLLM and SGLang rate a prompt's own tokens, in one call a span."""
    rating = Rating()
    for span in spans:
        tokens = span.given + span.rated
        required = {"prompt": tokens, "echo": True, "logprobs": 1}
        done = await endpoint.complete(Ask(required, 1, endpoint.fields.optional(NEUTRAL, None, 0)))
        own = (done.logprobs and done.logprobs.token_logprobs) or []
        tops = (done.logprobs and done.logprobs.top_logprobs) or []
        if done.prompt_tokens is not None and done.prompt_tokens < len(tokens):
            raise Unsupported(
                "context", f"the server cut the prompt to {done.prompt_tokens} tokens"
            )
        # The first token has nothing before it, and one is generated after the last.
        is_aligned = len(own) == len(tops) == len(tokens) + 1 and own[0] is None
        if not is_aligned or done.prompt_tokens != len(tokens) or not all(tops[1:]):
            raise Unsupported("type", "the server gives no log-probabilities for a prompt")
        found = []
        for logprob, top in list(zip(own, tops, strict=True))[len(span.given) : len(tokens)]:
            best = max((each for each in (top or {}).values() if each is not None), default=0)
            found.append(Position(exact := _exact(logprob), exact >= best))
        rating.positions.append(found)
        rating.calls += 1
        rating.retries += done.attempts - 1
        rating.prompt_tokens += len(tokens)
    return rating


class Stepper:
    """llama-server rates only the token that it writes, so it is made to write each in turn.

    Its figures are those before any bias or sampling, and its cache holds all that came before.
    """

    def __init__(self, endpoint: Endpoint, tokenizer: Tokenizer) -> None:
        self._endpoint = endpoint
        self._tokenizer = tokenizer
        self._rating = Rating()
        self._evaluated = 0

    async def rate(self, spans: Sequence[Span]) -> Rating:
        """Spans that begin alike share their steps, and follow one another in the cache."""
        rating = self._rating
        found = rating.positions = [[] for _ in spans]
        for first in sorted(range(len(spans)), key=lambda n: spans[n].read):
            span = spans[first]
            for at in range(len(found[first]), len(span.rated)):
                alike = [
                    (other.rated[at], done)
                    for other, done in zip(spans, found, strict=True)
                    if len(done) == at < len(other.rated)
                    and (other.given, other.rated[:at]) == (span.given, span.rated[:at])
                ]
                before = span.given + span.rated[:at]
                rated = await self._after(before, {token for token, _ in alike})
                rating.prompt_tokens += 1 if at else len(before)
                for token, done in alike:
                    done.append(rated[token])
        rating.cached_tokens = max(rating.prompt_tokens - self._evaluated, 0)
        return rating

    async def _after(self, before: Tokens, wanted: set[int]) -> dict[int, Position]:
        rated: dict[int, Position] = {}
        for token in sorted(wanted):
            if token not in rated and await self._tokenizer.is_whole(token):
                length = _LIST_LENGTHS[0] if len(wanted) > 1 and not rated else 1
                rated = await self._step(before, token, length, wanted) | rated
        # It cannot write half a character, but lists one among the likeliest.
        for length in _LIST_LENGTHS:
            if wanted - rated.keys():
                rated = (
                    await self._step(before, self._tokenizer.plain_token, length, wanted) | rated
                )
        if wanted - rated.keys():
            raise Unsupported("type", "the server does not tell the probability of a given token")
        return rated

    async def _step(
        self, before: Tokens, forced: int, length: int, wanted: set[int]
    ) -> dict[int, Position]:
        step = await one_step(self._endpoint, before, {"n_probs": length} | forcing(forced))
        self._rating.calls += 1
        self._rating.retries += step.retries
        self._evaluated += part(step.timings, "prompt_n") or 0
        if not step.listed:
            return {}
        return {
            each.id: Position(_exact(each.logprob), each.id == step.listed[0].id)
            for each in (*step.listed, step.completion_probabilities[0])
            if each.id is not None and each.id in wanted
        }


class LlamaStep(msgspec.Struct):
    # The prompt's length, cached or not.
    tokens_evaluated: int
    completion_probabilities: list[Listed] = []
    timings: JsonObject = {}
    id_slot: int = -1
    stop_type: str | None = None
    retries: int = 0

    @property
    def listed(self) -> list[Candidate]:
        written = self.completion_probabilities
        return (written[0].top_logprobs or []) if written else []


_RAW_FIGURES: JsonObject = {
    "n_predict": 1,
    "cache_prompt": True,
    "post_sampling_probs": False,
    "backend_sampling": False,
    "response_fields": LlamaStep.__struct_fields__,
}


def forcing(token: int) -> JsonObject:
    return {"logit_bias": [[token, _DECISIVE_BIAS]]}


async def one_step(endpoint: Endpoint, before: Tokens, fields: JsonObject) -> LlamaStep:
    """Has llama-server write one token after these."""
    client = endpoint.client
    greedy = endpoint.fields.optional(NEUTRAL | {"temperature": 0.0, "top_k": 1}, None, 0)
    body = endpoint.body(Ask(_RAW_FIGURES | fields | {"prompt": before}, 1, greedy))
    answer = await client.post(beside_api(client, "completion"), body)
    try:
        step = msgspec.convert(answer.body, LlamaStep)
    except msgspec.ValidationError as fault:
        raise CallFailed(f"the server's /completion gave no probabilities: {fault}") from None
    if step.tokens_evaluated != len(before):
        cause = f"the server read {step.tokens_evaluated} of {len(before)} tokens"
        raise Unsupported("context", cause)
    step.retries = answer.attempts - 1
    return step


def _exact(logprob: float | None) -> float:
    if logprob is None or logprob <= _FLOOR:
        raise Unsupported("type", "a token is too unlikely for the server to give its probability")
    return logprob
