"""Sends each reply down the fastest way of generating that is exact for it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch

from benchproof.backends.hf.generation import Generation
from benchproof.backends.hf.padded import PaddedDecoder
from benchproof.backends.hf.routing import Router
from benchproof.backends.hf.sharing import SharingDecoder

_LEAST_CACHE_BYTES = 2 << 30


class Generator:
    """The loops are not `generate`'s, so nothing in the checkpoint's generation config applies."""

    def __init__(self, router: Router, end_tokens: set[int], context_tokens: int | None) -> None:
        self._router = router
        self.used: Counter[str] = Counter()
        tokens = cache_bytes(router.model) // _bytes_per_token(router.model)
        self.padded = PaddedDecoder(router.model, end_tokens, context_tokens, tokens, self.used)
        self._sharing = SharingDecoder(router, end_tokens, tokens)

    @cached_property
    def shares(self) -> bool:
        return self._sharing.is_exact()

    def run(self, rows: Sequence[Generation]) -> Iterator[list[Generation]]:
        """After each step, the rows that it finished."""
        given: set[Generation] = set()
        texts = [row for row in rows if not (row.read or row.is_timed)]
        if texts and self.shares:
            try:
                for finished in self._sharing.run(texts):
                    self.used += Counter({self._router.path.name: len(finished)})
                    given.update(finished)
                    yield finished
            except Exception:
                # Such as running out of memory. Padded batches find the rows that it concerns.
                self._router.forget()
                yield [row for row in rows if row.is_done and row not in given]
        yield from self.padded.run([row for row in rows if not row.is_done])


def cache_bytes(model: Any) -> int:
    """Not taken from the memory that is free, so that the same command forms the same batches."""
    weights: int = model.get_memory_footprint()
    if model.device.type == "cuda":
        room = (torch.cuda.get_device_properties(model.device).total_memory - weights) // 2
    elif model.device.type == "mps":
        # It is the whole machine's memory.
        room = (torch.mps.recommended_max_memory() - weights) // 4
    else:
        room = weights // 4
    return int(max(room, _LEAST_CACHE_BYTES))


def _bytes_per_token(model: Any) -> int:
    """As if every layer kept its keys and values."""
    config = model.config.get_text_config()
    heads = getattr(config, "num_attention_heads", None) or 1
    shared_heads = getattr(config, "num_key_value_heads", None) or heads
    head_size = getattr(config, "head_dim", None) or config.hidden_size // heads
    return int(2 * config.num_hidden_layers * shared_heads * head_size * model.dtype.itemsize)
