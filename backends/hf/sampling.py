"""Chooses the next token by the run's settings and a request's own seed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import transformers

from benchproof.core.settings import ModelSettings


def sampler(
    settings: ModelSettings, seed: int, device: torch.device
) -> Callable[[torch.Tensor], int]:
    """Each request draws from a generator of its own, so its batch has no say in its reply."""
    if settings.temperature == 0:
        return lambda logits: int(logits.argmax())
    steps = [transformers.TemperatureLogitsWarper(float(settings.temperature))]
    if settings.top_k:
        steps.append(transformers.TopKLogitsWarper(settings.top_k))
    if settings.top_p < 1:
        steps.append(transformers.TopPLogitsWarper(settings.top_p))
    if settings.min_p:
        steps.append(transformers.MinPLogitsWarper(settings.min_p))
    return partial(_sample, steps, torch.Generator(device).manual_seed(seed))


def _sample(steps: list[Any], draws: torch.Generator, logits: torch.Tensor) -> int:
    scores = logits[None]
    for step in steps:
        scores = step(None, scores)
    return int(torch.multinomial(scores.softmax(dim=-1), 1, generator=draws))
