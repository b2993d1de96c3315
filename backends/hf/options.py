"""Reads decisions from the logits of their options' codes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import torch

from benchproof.backends.hf.paths import NOT_FINITE
from benchproof.backends.hf.routing import Router
from benchproof.backends.hf.tokens import Encoded
from benchproof.core.errors import CallFailed

if TYPE_CHECKING:
    from benchproof.backends.hf.vision import ImageRunner

# A probability for each option, and the share of the vocabulary's probability that they had.
_Read = tuple[list[float], float] | Exception


def read_options(
    router: Router, batch: Sequence[tuple[int, Encoded]], temperature: float | None
) -> Iterator[dict[int, _Read]]:
    for indices, logits in router.run([encoded.tokens for _, encoded in batch]):
        yield _options([batch[index] for index in indices], logits, temperature)


def read_images(
    runner: "ImageRunner",
    used: Counter[str],
    batch: Sequence[tuple[int, Any]],
    temperature: float | None,
) -> Iterator[dict[int, _Read]]:
    """Image by image, and prefix by prefix, so that the work on each is done once."""
    for place, encoded in sorted(batch, key=lambda each: (each[1].vision.hashes, each[1].tokens)):
        try:
            logits = runner.next_logits(encoded.vision, used)
        except Exception as fault:
            # Such as a damaged image, which need not cost the other cases.
            yield {place: CallFailed(f"reading the image failed: {fault}")}
        else:
            yield _options([(place, encoded)], logits, temperature)


def _options(
    members: Sequence[tuple[int, Encoded]], logits: torch.Tensor, temperature: float | None
) -> dict[int, _Read]:
    logits = logits.float()
    totals = logits.logsumexp(dim=-1).tolist()
    return {
        place: _read(row[list(encoded.option_tokens)].cpu().double(), total, temperature)
        for (place, encoded), row, total in zip(members, logits, totals, strict=True)
    }


def _read(logits: torch.Tensor, log_total: float, temperature: float | None) -> _Read:
    probabilities = (logits / temperature if temperature else logits).softmax(dim=0)
    mass = (logits.logsumexp(dim=0) - log_total).exp()
    if not (probabilities.isfinite().all() and mass.isfinite()):
        return CallFailed(NOT_FINITE)
    return probabilities.tolist(), min(mass.item(), 1.0)
