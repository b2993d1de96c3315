"""The probability of each option's code, from a server's list of likeliest first tokens."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchproof.backends.openai.discovery import LLAMA, VLLM
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.fields import NEUTRAL, unless_refused
from benchproof.backends.openai.stream import Completion
from benchproof.core.errors import CallFailed, Unsupported
from benchproof.core.json_types import Json, JsonObject

# The most that unlisted options may hold, as a share of the listed ones, in a distribution kept.
LARGEST_UNKNOWN_SHARE = 0.01
# Most servers allow the first; a few only the second.
LIST_LENGTHS = (20, 5)
_DECISIVE_BIAS = 1000

Listed = list[tuple[str, float]]


@dataclass(frozen=True)
class Reading:
    """Shares of the whole vocabulary's probability."""

    known: dict[str, float]
    unknown: tuple[str, ...]
    # No token outside the list is likelier than this.
    bound: float

    @classmethod
    def of(cls, listed: Listed, codes: Sequence[str]) -> "Reading":
        """Both the token "A" and the token " A" choose A."""
        by_spelling = {code.strip(): code for code in codes}
        known: dict[str, float] = {}
        for token, probability in listed:
            if (code := by_spelling.get(token.strip())) is not None:
                known[code] = known.get(code, 0.0) + probability
        unknown = tuple(code for code in codes if code not in known)
        return cls(known, unknown, min((p for _, p in listed), default=1.0))

    @property
    def mass(self) -> float:
        return math.fsum(self.known.values())

    def distribution(self) -> dict[str, float] | None:
        """An unlisted option gets its bound, never 0; None where that guess could matter."""
        unknown_mass = self.bound * len(self.unknown)
        if not self.mass or unknown_mass > LARGEST_UNKNOWN_SHARE * self.mass:
            return None
        shares = self.known | dict.fromkeys(self.unknown, self.bound)
        return {code: share / (self.mass + unknown_mass) for code, share in shares.items()}

    def with_scores(self, scores: dict[str, float]) -> "Reading":
        unknown = tuple(code for code in self.unknown if code not in scores)
        return replace(self, known=scores | self.known, unknown=unknown)


def first_tokens(completion: Completion) -> Listed:
    """The likeliest tokens at the reply's first position; empty if the server gave none."""
    given = completion.logprobs
    if given and given.content:
        pairs = [(each.token, each.logprob) for each in given.content[0].top_logprobs or ()]
    else:
        pairs = list((given.top_logprobs[0] or {}).items()) if given and given.top_logprobs else []
    return [(token, _probability(logprob)) for token, logprob in pairs]


def _probability(logprob: float | None) -> float:
    # A little above 0 is rounding.
    if logprob is not None and not logprob < 0.001:
        raise CallFailed(f"the server gave {logprob} as a log-probability")
    return 0.0 if logprob is None else math.exp(min(logprob, 0.0))


class OptionScorer:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._is_llama = endpoint.server.kind == LLAMA and endpoint.can_tokenize
        self._is_vllm = endpoint.server.kind == VLLM and endpoint.can_tokenize
        self._token_ids: dict[tuple[str, ...], dict[str, list[int]]] = {}
        self.list_length = LIST_LENGTHS[0]

    def ask(self, prompt: JsonObject, options: int, seed: int = 0) -> Ask:
        """Sampling is neutral, as some servers report probabilities after it."""
        length = 50 + 4 * options if self._is_llama else self.list_length
        wanted = {"logprobs": True, "top_logprobs": length}
        if "prompt" in prompt:
            wanted = {"logprobs": length}
        sampling = NEUTRAL | {"temperature": 0.0} if self._is_llama else NEUTRAL
        return Ask(prompt | wanted, 1, self._endpoint.fields.optional(sampling, "off", seed))

    async def one_token_codes(self, codes: tuple[str, ...]) -> tuple[str, ...] | None:
        """Those that are a single token at the start of a line; None if that cannot be known."""
        if not self._is_llama:
            return None
        return tuple(await self._ids(codes, spaced=False))

    async def score_directly(
        self, ask: Ask, codes: tuple[str, ...], missing: tuple[str, ...]
    ) -> tuple[dict[str, float], list[Completion]]:
        """The probabilities of those missing codes that the server can be made to tell."""
        if self._is_llama:
            return await self._force_each(ask, await self._ids(codes), missing)
        if self._is_vllm:
            return await self._pick_tokens(ask, missing)
        return {}, []

    async def _force_each(
        self, ask: Ask, ids: dict[str, list[int]], missing: tuple[str, ...]
    ) -> tuple[dict[str, float], list[Completion]]:
        """llama-server reports a token's own probability, whatever bias had it chosen."""
        scores, calls = {}, []
        for code in missing:
            if code not in ids:
                raise Unsupported("labels", f"the code {code} is not one token of this model")
            bias = {"logit_bias": [[id, _DECISIVE_BIAS] for id in ids[code]]}
            calls.append(await self._endpoint.complete(replace(ask, required=ask.required | bias)))
            forced = calls[-1].logprobs and calls[-1].logprobs.content
            if forced and forced[0].token.strip() == code.strip():
                scores[code] = _probability(forced[0].logprob)
        return scores, calls

    async def _pick_tokens(
        self, ask: Ask, missing: tuple[str, ...]
    ) -> tuple[dict[str, float], list[Completion]]:
        ids = [id for code in missing for id in (await self._ids((code,))).get(code, ())]
        if not ids:
            return {}, []
        picking = replace(ask, required=ask.required | {"logprob_token_ids": ids})
        call = await unless_refused(self._endpoint.complete(picking))
        return (Reading.of(first_tokens(call), missing).known, [call]) if call else ({}, [])

    async def _ids(self, codes: tuple[str, ...], *, spaced: bool = True) -> dict[str, list[int]]:
        """The tokens that spell each code alone, with or without a space before it."""
        starts = ("\n", " ") if spaced else ("\n",)
        if (key := (*starts, *codes)) not in self._token_ids:
            found: dict[str, list[int]] = {}
            if self._is_llama:
                text = "".join(start + code.strip() for start in starts for code in codes)
                pieces = await self._tokenize(text, with_pieces=True)
                for code in codes:
                    forms = {(start + code.strip()).lstrip("\n") for start in starts}
                    if own := {each["id"] for each in pieces if str(each["piece"]) in forms}:
                        found[code] = sorted(own)
            else:
                for code in codes:
                    spelt = [await self._tokenize(start + code.strip()) for start in ("", " ")]
                    found[code] = [tokens[0] for tokens in spelt if len(tokens) == 1]
            self._token_ids[key] = found
        return self._token_ids[key]

    async def _tokenize(self, text: str, **switches: bool) -> list[Json]:
        tokens = await self._endpoint.tokenize(text, **switches)
        if tokens is None:
            raise CallFailed("the server's /tokenize failed, so an option could not be scored")
        return tokens
