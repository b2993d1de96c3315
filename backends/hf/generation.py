"""Generates many replies at once. A row leaves its batch as soon as it ends."""

import inspect
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import torch
import transformers

from benchproof.backends.hf.paths import NOT_FINITE, Tokens
from benchproof.backends.hf.routing import is_cache_trusted, is_close, steady_length, trial_prompts
from benchproof.core.errors import CallFailed
from benchproof.core.settings import ModelSettings

# Fixed, not taken from the memory that is free, so that the same command forms the same batches.
_MAX_ROWS = {"cpu": 32, "cuda": 64, "mps": 32}
_PROMPT_TOKENS = {"cpu": 4096, "cuda": 16384, "mps": 4096}
_CACHE_BYTES = {"cpu": 2 << 30, "cuda": 4 << 30, "mps": 2 << 30}
# The reply that a batch has room for when it starts. Most end long before their limit.
_FIRST_ROOM = 256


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


class Generator:
    """The loop is not `generate`'s, so nothing in the checkpoint's generation config applies."""

    def __init__(self, model: Any, end_tokens: set[int], context_tokens: int | None) -> None:
        self._model = model
        self._end_tokens = end_tokens
        self.used: Counter[str] = Counter()
        config, device = model.config.get_text_config(), model.device.type
        # Padding counts towards the lengths at which a model changes its ways.
        self._widest = min(steady_length(config), context_tokens or math.inf)
        self._max_rows, self._prompt_tokens = _MAX_ROWS[device], _PROMPT_TOKENS[device]
        self._cache_tokens = _CACHE_BYTES[device] // (
            _cached_numbers(config) * model.dtype.itemsize
        )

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
            logits = batch.logits()
            for row, own, is_sound in zip(
                rows, logits, logits.amax(-1).isfinite().tolist(), strict=True
            ):
                if is_sound:
                    self._append(row, row.choose(own))
                else:
                    row.fault = CallFailed(NOT_FINITE)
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

    def _append(self, row: Generation, token: int) -> None:
        row.reply.append(token)
        row.has_ended = token in self._end_tokens and not row.runs_on
        row.has_ended |= bool(row.has_stop and row.has_stop(row.reply))
        row.times.append(time.perf_counter())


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


def _cached_numbers(config: Any) -> int:
    """For each token, as if every layer kept its keys and values."""
    heads = getattr(config, "num_attention_heads", None) or 1
    shared_heads = getattr(config, "num_key_value_heads", None) or heads
    head_size = getattr(config, "head_dim", None) or config.hidden_size // heads
    return int(2 * config.num_hidden_layers * shared_heads * head_size)
