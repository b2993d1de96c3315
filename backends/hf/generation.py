"""A reply in progress, and how it gets its next token."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import torch
import transformers

from benchproof.backends.hf.paths import NOT_FINITE, Tokens
from benchproof.core.errors import CallFailed
from benchproof.core.settings import ModelSettings


@dataclass(eq=False)
class Generation:
    prompt: Tokens
    limit: int
    # From the next token's logits to that token.
    choose: Callable[[torch.Tensor], int]
    # For a prompt with images, which runs alone: has the model read it, and counts the path.
    read: Callable[[Counter[str]], Any] | None = None
    images: tuple[str, ...] = ()
    # With the end token, if one came.
    reply: list[int] = field(default_factory=list)
    has_ended: bool = False
    fault: Exception | None = None
    # No end token ends it.
    runs_on: bool = False
    # Whether a reply has reached a stop string.
    has_stop: Callable[[list[int]], bool] | None = None
    # It must reuse nothing of another prompt.
    is_timed: bool = False
    # Whether a later prompt will begin with this prompt and its reply.
    goes_on: Literal["never", "maybe", "likely"] = "never"
    started: float = field(default_factory=time.perf_counter)
    # When each token of the reply came.
    times: list[float] = field(default_factory=list)

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.reply)

    @property
    def is_done(self) -> bool:
        return self.has_ended or len(self.reply) >= self.limit or self.fault is not None


def sampler(
    settings: ModelSettings, seed: int, device: torch.device
) -> Callable[[torch.Tensor], int]:
    """Each request draws from a generator of its own, so its batch has no say in its reply."""
    if settings.temperature == 0:
        return greedy
    steps = [transformers.TemperatureLogitsWarper(float(settings.temperature))]
    if settings.top_k:
        steps.append(transformers.TopKLogitsWarper(settings.top_k))
    if settings.top_p < 1:
        steps.append(transformers.TopPLogitsWarper(settings.top_p))
    if settings.min_p:
        steps.append(transformers.MinPLogitsWarper(settings.min_p))
    return partial(_sample, steps, torch.Generator(device).manual_seed(seed))


def greedy(logits: torch.Tensor) -> int:
    return int(logits.argmax())


def _sample(steps: list[Any], draws: torch.Generator, logits: torch.Tensor) -> int:
    scores = logits[None]
    for step in steps:
        scores = step(None, scores)
    return int(torch.multinomial(scores.softmax(dim=-1), 1, generator=draws))


def advance(rows: Sequence[Generation], logits: torch.Tensor, end_tokens: set[int]) -> None:
    """Gives each row a token by its logits, or else a fault."""
    # All at once, as a GPU is waited for at each answer.
    highest, likeliest = (each.tolist() for each in logits.max(dim=-1))
    for index, row in enumerate(rows):
        if not math.isfinite(highest[index]):
            row.fault = CallFailed(NOT_FINITE)
            continue
        token = likeliest[index] if row.choose is greedy else row.choose(logits[index].float())
        row.reply.append(token)
        row.has_ended = token in end_tokens and not row.runs_on
        row.has_ended |= bool(row.has_stop and row.has_stop(row.reply))
        row.times.append(time.perf_counter())
