"""Raw text, tokenised and read back as lm-eval does it: completions, likelihoods, top lists."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import torch

from benchproof.backends.hf.conversation import Conversation
from benchproof.backends.hf.paths import NOT_FINITE
from benchproof.backends.hf.routing import Router
from benchproof.backends.hf.tokens import Encoded
from benchproof.backends.spans import Position, Span, Spanner, summed
from benchproof.core.chat import Reply
from benchproof.core.completions import CompletionRequest, LikelihoodRequest, Likelihoods
from benchproof.core.errors import CallFailed, Unsupported
from benchproof.core.trace import Trace


@dataclass(frozen=True)
class Rating:
    # For each continuation. Only a whole text that outgrows the context has more than one.
    parts: Sequence[Sequence[Span]]
    trace: Trace
    # How many of the likeliest tokens to list at each position.
    listed: int = 0

    @property
    def spans(self) -> list[Span]:
        return list(chain.from_iterable(self.parts))

    def likelihoods(self, positions: Sequence[Position]) -> Likelihoods:
        """From those of all the spans, in order."""
        rest = iter(positions)
        counts = (sum(len(span.rated) for span in part) for part in self.parts)
        return Likelihoods(tuple(summed(list(islice(rest, n))) for n in counts), self.trace)


class RawText:
    def __init__(self, tokenizer: Any, conversation: Conversation) -> None:
        self._tokenizer = tokenizer
        self._conversation = conversation

    def prompt(self, request: CompletionRequest) -> Encoded:
        text = self._conversation.raw_text(request.prompt)
        return Encoded(text, self._spanner.tokens(text) or self._spanner.opening())

    def stop_check(self, request: CompletionRequest) -> Callable[[list[int]], bool] | None:
        """A stop string may also spell a control token, which the reply's text leaves out."""
        if not (stops := [stop for stop in request.stop if stop]):
            return None
        # A token has at least a byte, and the first that is decoded may lose its space.
        reach = max(len(stop.encode(errors="replace")) for stop in stops) + 2

        def holds_one(tokens: list[int]) -> bool:
            text = self._tokenizer.decode(tokens)
            return any(stop in text for stop in stops)

        return lambda reply: holds_one(reply[-reach:]) and holds_one(reply)

    def reply(
        self, request: CompletionRequest, prompt: Encoded, tokens: list[int], has_ended: bool
    ) -> Reply:
        written = self._tokenizer.decode(tokens, skip_special_tokens=True)
        text = request.before_stop(written)
        trace = Trace(
            prompt=prompt.text, prompt_tokens=len(prompt.tokens), output_tokens=len(tokens)
        )
        finish_reason = "stop" if has_ended or text != written else "length"
        return Reply(text, finish_reason=finish_reason, trace=trace)

    def spellings(self, tokens: set[int]) -> dict[int, str]:
        """Each is decoded after another token, as the first one may lose its space."""
        before = self._tokenizer.encode("a", add_special_tokens=False)[-1:]
        decode = partial(
            self._tokenizer.decode, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return {token: decode([*before, token])[len(decode(before)) :] for token in tokens}

    def rating(self, request: LikelihoodRequest, window: int | None) -> Rating:
        if request.context is None:
            parts = [self._spanner.whole_text(text, window) for text in request.continuations]
            tokens = sum(len(span.rated) for part in parts for span in part)
            extra = {"window": window} if any(len(part) > 1 for part in parts) else None
            return Rating(parts, Trace(prompt_tokens=tokens, output_tokens=0, extra=extra))
        text = self._conversation.raw_text(request.context)
        spans = self._spanner.continuations(text, request.continuations)
        tokens = sum(len(span.given) for span in spans[:1]) + sum(len(s.rated) for s in spans)
        trace = Trace(prompt=text, prompt_tokens=tokens, output_tokens=0)
        return Rating([[span] for span in spans], trace)

    @cached_property
    def _spanner(self) -> Spanner:
        tokenizer = self._tokenizer
        known = (tokenizer.bos_token_id, tokenizer.eos_token_id)
        if (start := next((token for token in known if token is not None), None)) is None:
            raise Unsupported("type", "the tokenizer has neither a start token nor an end token")
        return Spanner(
            lambda text, adds: tokenizer.encode(text, add_special_tokens=adds, verbose=False),
            start,
            tokenizer.decode(start),
        )


def rate(
    router: Router, ratings: Mapping[int, Rating]
) -> Iterator[dict[int, list[Position] | Exception]]:
    """After each pass, the positions of the ratings that it finished."""
    spans = [(place, span) for place, rating in ratings.items() for span in rating.spans]
    targets = [iter(span.rated) for _, span in spans]
    found: list[list[Position]] = [[] for _ in spans]
    members: dict[int, list[int]] = {place: [] for place in ratings}
    missing: Counter[int] = Counter()
    for index, (place, span) in enumerate(spans):
        members[place].append(index)
        missing[place] += len(span.rated)
    passes = router.run([span.read for _, span in spans], [len(span.rated) for _, span in spans])
    for indices, logits in passes:
        finished: dict[int, list[Position] | Exception] = {}
        lengths = [ratings[spans[index][0]].listed for index in indices]
        positions = _positions(logits, [next(targets[index]) for index in indices], lengths)
        for index, position in zip(indices, positions, strict=True):
            found[index].append(position)
            missing[place := spans[index][0]] -= 1
            if not missing[place]:
                whole = [each for member in members[place] for each in found[member]]
                is_sound = all(math.isfinite(each.logprob) for each in whole)
                finished[place] = whole if is_sound else CallFailed(NOT_FINITE)
        yield finished


def _positions(logits: torch.Tensor, tokens: list[int], lengths: list[int]) -> Iterator[Position]:
    logprobs = logits.log_softmax(dim=-1, dtype=torch.float32)
    rated = logprobs.gather(1, torch.tensor(tokens, device=logits.device)[:, None])[:, 0]
    # Of equal logits, greedy decoding takes the first.
    firsts = logits.max(dim=-1).indices.tolist()
    top = logprobs.topk(min(max(lengths), logprobs.shape[-1]))
    lists = (
        tuple(zip(*each, strict=True))
        for each in zip(top.indices.tolist(), top.values.tolist(), strict=True)
    )
    rows = zip(rated.tolist(), tokens, firsts, lists, lengths, strict=True)
    for logprob, token, first, listed, length in rows:
        yield Position(logprob, token == first, listed[:length])
