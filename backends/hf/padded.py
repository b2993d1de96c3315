"""Generates in padded batches with the model's own cache, which suits any architecture."""

import inspect
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch

from benchproof.backends.hf.generation import Generation, advance
from benchproof.backends.hf.paths import Tokens
from benchproof.backends.hf.routing import is_cache_trusted, is_close, steady_length, trial_prompts
from benchproof.core.errors import CallFailed

_MAX_ROWS = {"cpu": 32, "cuda": 64, "mps": 32}
_PROMPT_TOKENS = {"cpu": 4096, "cuda": 16384, "mps": 4096}
# The reply that a batch has room for when it starts. Most end long before their limit.
_FIRST_ROOM = 256


class PaddedDecoder:
    def __init__(
        self,
        model: Any,
        end_tokens: set[int],
        context_tokens: int | None,
        cache_tokens: int,
        used: Counter[str],
    ) -> None:
        self._model = model
        self._end_tokens = end_tokens
        self.used = used
        config, device = model.config.get_text_config(), model.device.type
        # Padding counts towards the lengths at which a model changes its ways.
        self._widest = min(steady_length(config), context_tokens or math.inf)
        self._max_rows, self._prompt_tokens = _MAX_ROWS[device], _PROMPT_TOKENS[device]
        self._cache_tokens = cache_tokens

    def run(self, rows: Sequence[Generation]) -> Iterator[list[Generation]]:
        """After each step, the rows that it finished."""
        waiting = list(rows)
        while waiting:
            batch = self._next_batch(waiting)
            try:
                yield from self._decode(batch)
            except Exception as fault:
                # Such as running out of memory, which need not cost the other batches.
                failed = [row for row in batch if not row.is_done]
                for row in failed:
                    row.fault = CallFailed(f"generation failed: {fault}")
                yield failed
            waiting = [row for row in waiting if not row.is_done]

    @cached_property
    def pads_exactly(self) -> bool:
        """Whether a padded batch that loses a row goes on as each row alone would."""
        model = self._model
        if not is_cache_trusted(model):
            return False
        short, long, _ = trial_prompts(model)
        prompts = [long, short[:2], short]
        try:
            together = _Batch(model, prompts)
            together.logits()
            together.extend([1, 2], [long[-1]] * 2)
            alone = [_Batch(model, [(*prompt, long[-1])]).logits() for prompt in prompts[1:]]
            return is_close(together.logits(), torch.cat(alone), model)
        except Exception:
            # An architecture refuses a mask or a cache that it has no use for in many ways.
            return False

    def _next_batch(self, waiting: list[Generation]) -> list[Generation]:
        """Rows of like length, so that little is padding."""
        if not (texts := [row for row in waiting if row.read is None]):
            return waiting[:1]
        first, *others = sorted(texts, key=lambda row: row.length)
        batch, room = [first], 0
        for row in others:
            # Room doubles with each fresh start, so that there are few of them.
            room = max(room, min(row.limit - len(row.reply), max(_FIRST_ROOM, len(row.reply))))
            count = len(batch) + 1
            if not (
                count <= self._max_rows
                and count * row.length <= self._prompt_tokens
                and count * (row.length + room) <= self._cache_tokens
                and row.length <= self._widest * 15 / 16
                and self.pads_exactly
            ):
                break
            batch.append(row)
        return batch

    def _decode(self, rows: list[Generation]) -> Iterator[list[Generation]]:
        """Rows that outgrow the batch are left unfinished, and go on in another."""
        is_alone = len(rows) == 1
        sequences, read = [(*row.prompt, *row.reply) for row in rows], rows[0].read
        batch = read(self.used) if read else _Batch(self._model, sequences)
        while True:
            advance(rows, batch.logits(), self._end_tokens)
            finished = [row for row in rows if row.is_done]
            if not read:
                self.used["one-at-a-time" if is_alone else "padded-batch"] += len(finished)
            yield finished
            kept = [index for index, row in enumerate(rows) if not row.is_done]
            rows, width = [rows[index] for index in kept], batch.width + 1
            fits = width <= self._widest and width * len(rows) <= self._cache_tokens
            if not rows or not (fits or is_alone):
                return
            batch.extend(kept, [row.reply[-1] for row in rows])


class _Batch:
    """Sequences padded on the left, and what the model has cached about them."""

    def __init__(self, model: Any, sequences: Sequence[Tokens]) -> None:
        self._model = model
        self._accepted = inspect.signature(model.forward).parameters
        self.width = max(map(len, sequences))
        gaps = [(self.width - len(each), each) for each in sequences]
        self._tokens = self._tensor([[*[each[0]] * gap, *each] for gap, each in gaps])
        self._mask = self._tensor([[0] * gap + [1] * len(each) for gap, each in gaps])
        self._cache: Any = None

    @torch.inference_mode()
    def logits(self) -> torch.Tensor:
        positions = (self._mask.cumsum(-1) - 1).clamp(min=0)
        optional = {"position_ids": positions, "logits_to_keep": 1}
        inputs = self._model.prepare_inputs_for_generation(
            self._tokens,
            next_sequence_length=None if self._cache is None else 1,
            is_first_iteration=self._cache is None,
            attention_mask=self._mask,
            cache=self._cache,
            use_cache=True,
            **{name: value for name, value in optional.items() if name in self._accepted},
        )
        output = self._model(**inputs)
        self._cache = output.get("cache")
        logits: torch.Tensor = output.logits[:, -1].float()
        return logits

    @torch.inference_mode()
    def extend(self, kept: list[int], tokens: list[int]) -> None:
        """Go on with only the `kept` sequences, each longer by a token."""
        if len(kept) < len(self._tokens):
            self._tokens, self._mask = self._tokens[kept], self._mask[kept]
            if self._cache is not None:
                self._cache.reorder_cache(self._tensor(kept))
        column = self._tensor(tokens)[:, None]
        self._tokens = torch.cat([self._tokens, column], dim=1)
        self._mask = torch.cat([self._mask, torch.ones_like(column)], dim=1)
        self.width += 1

    def _tensor(self, values: list[Any]) -> torch.Tensor:
        return torch.tensor(values, device=self._model.device)
