"""Which tokens a likelihood is taken of. Every backend cuts them here, by lm-eval's protocol."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from benchproof.core.completions import Likelihood
from benchproof.core.errors import Unsupported

Tokens = tuple[int, ...]
# Turns text into tokens; where the flag is set, with those that the tokenizer adds, such as BOS.
Encode = Callable[[str, bool], Sequence[int]]


@dataclass(frozen=True)
class Span:
    """The tokens of `rated` are each rated after `given` and the ones before them."""

    given: Tokens
    rated: Tokens

    @property
    def read(self) -> Tokens:
        """What the model reads. The last token is only looked up."""
        return self.given + self.rated[:-1]


@dataclass(frozen=True)
class Position:
    """What the model made of one rated token."""

    logprob: float
    is_greedy: bool
    # The likeliest ids and their log-probabilities, where those were asked for.
    listed: tuple[tuple[int, float], ...] = ()


@dataclass(frozen=True)
class Spanner:
    encode: Encode
    # What stands before a text that has no context: BOS, or EOS where the model has none.
    start: int | None
    start_text: str

    def has_start(self, text: str) -> bool:
        """A chat template may have written BOS already, and then none is added."""
        return bool(self.start_text) and text.startswith(self.start_text)

    def tokens(self, text: str) -> Tokens:
        return tuple(self.encode(text, not self.has_start(text)))

    def to_encode(self, context: str | None, texts: Sequence[str]) -> list[tuple[str, bool]]:
        """All that `encode` will be asked, for a tokenizer that has to be awaited beforehand."""
        if context == "":
            return [(text, False) for text in texts]
        wholes = [context.rstrip(), *(context + each for each in texts)] if context else texts
        return [(text, not self.has_start(text)) for text in wholes]

    def continuations(self, context: str, continuations: Iterable[str]) -> list[Span]:
        """One span each. Space at the context's end belongs to the word that follows it."""
        if not context:
            spans = [self._from_start(tuple(self.encode(each, False))) for each in continuations]
        else:
            given = self.tokens(context.rstrip())
            wholes = (self.tokens(context + each) for each in continuations)
            spans = [Span(given or self.opening(), whole[len(given) :]) for whole in wholes]
        if not all(span.rated for span in spans):
            raise Unsupported("labels", "a continuation adds no token to its context")
        return spans

    def whole_text(self, text: str, window: int | None) -> list[Span]:
        """Spans that rate each token once. The last reaches back to fill its window."""
        tokens = self.opening() + self.tokens(text)
        window = window or len(tokens)
        spans = []
        for first in range(1, len(tokens), window):
            end = min(first + window, len(tokens))
            spans.append(Span(tokens[max(0, end - window - 1) : first], tokens[first:end]))
        return spans

    def _from_start(self, tokens: Tokens) -> Span:
        return Span(self.opening(), tokens[1:] if tokens[:1] == (self.start,) else tokens)

    def opening(self) -> Tokens:
        if self.start is None:
            raise Unsupported(
                "type", "the model's start token is not known, so text needs a context"
            )
        return (self.start,)


def summed(positions: Sequence[Position]) -> Likelihood:
    logprob = math.fsum(position.logprob for position in positions)
    return Likelihood(logprob, all(position.is_greedy for position in positions), len(positions))
