"""Chooses the fastest path that is exact for a model, and sends each prompt down one that fits."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from benchproof.backends.hf.paths import (
    ForwardPath,
    OneAtATime,
    PaddedBatch,
    PrefixCache,
    Scored,
    Tokens,
)
from benchproof.backends.hf.quantised import mixes_rows
from benchproof.backends.hf.tree import PrefixTree

# Tokens a pass. Attention over a tree grows with the square of this, which a CPU feels first.
_BUDGET = {"cpu": 256, "cuda": 4096, "mps": 1024}
_MASKED_LAYERS = {"full_attention", "sliding_attention"}
# Rounding in half precision could hide a recurrent state that is carried over wrongly, so there
# the trial is not proof enough. The tests prove these families in float32.
CACHE_PROVEN = {"qwen3_5_text", "qwen3_next", "lfm2"}
# The largest error in a trial, as a share of the largest logit.
_TOLERANCE = {torch.float32: 5e-5, torch.float16: 2e-2, torch.bfloat16: 6e-2}


class Router:
    def __init__(self, model: Any) -> None:
        self.model = model
        self._config = model.config.get_text_config()
        self.budget = _BUDGET[model.device.type]
        self._plain = OneAtATime(model)
        self.used: Counter[str] = Counter()
        with torch.inference_mode():
            self.path = self._first_exact_path()

    def run(self, prompts: Sequence[Tokens], tails: Sequence[int] = ()) -> Iterator[Scored]:
        """The logits after each prompt, or after each of its last `tails` tokens."""
        longest, tails = self.longest_prompt(), tails or [1] * len(prompts)
        for path, fits in ((self.path, True), (self._plain, False)):
            members = [i for i, prompt in enumerate(prompts) if (len(prompt) <= longest) is fits]
            passes = path.run(
                [prompts[i] for i in members], [tails[i] for i in members], self.budget
            )
            self.used += Counter({path.name: len(members)})
            # Entered for each pass, as the caller's code runs between them.
            while (scored := torch.inference_mode()(next)(passes, None)) is not None:
                yield [members[index] for index in scored[0]], scored[1]

    def forget(self) -> None:
        """Drops whatever the path keeps of earlier prompts."""
        self.path = type(self.path)(self.model)

    def _first_exact_path(self) -> ForwardPath:
        """The configuration says which paths could be exact, and a trial shows whether they are."""
        model, prompts = self.model, trial_prompts(self.model)
        expected = _logits(self._plain, prompts)
        if obeys_a_mask(model) and self._agrees(PrefixTree(model), prompts, expected):
            return PrefixTree(model)
        may_cache = model.dtype == torch.float32 or self._config.model_type in CACHE_PROVEN
        if may_cache and self._agrees(PrefixCache(model, overhead=0), prompts, expected):
            return PrefixCache(model)
        if self._agrees(PaddedBatch(model), prompts, expected):
            return PaddedBatch(model)
        return self._plain

    def longest_prompt(self) -> float:
        """Past this length a model behaves in a way that the short trial has not seen."""
        config, limits = self._config, [steady_length(self._config)]
        has_layer_types = bool(getattr(config, "layer_types", None))
        if isinstance(self.path, PrefixTree) and not has_layer_types:
            limits.append(getattr(config, "sliding_window", None) or math.inf)
        return min(limits)

    def _agrees(self, path: ForwardPath, prompts: list[Tokens], expected: torch.Tensor) -> bool:
        try:
            return is_close(_logits(path, prompts), expected, self.model)
        except Exception:
            # An architecture refuses a mask or a cache that it has no use for in many ways.
            return False


def obeys_a_mask(model: Any) -> bool:
    cache_layers = {type(layer) for layer in DynamicCache(config=model.config).layers}
    return (
        model._supports_attention_backend
        and cache_layers <= {DynamicLayer, DynamicSlidingWindowLayer}
        and set(getattr(model.config.get_text_config(), "layer_types", None) or ())
        <= _MASKED_LAYERS
    )


def is_cache_trusted(model: Any) -> bool:
    """Rounding in half precision could hide a fault in a recurrent state from a trial."""
    is_proven = model.config.get_text_config().model_type in CACHE_PROVEN
    return bool(model.dtype == torch.float32 or is_proven or obeys_a_mask(model))


def steady_length(config: Any) -> float:
    """Past this length, a model's frequencies change with the longest position in a pass."""
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") not in ("longrope", "dynamic"):
        return math.inf
    return int(rope.get("original_max_position_embeddings") or config.max_position_embeddings)


def trial_prompts(model: Any) -> list[Tokens]:
    vocabulary = model.get_input_embeddings().weight.shape[0]
    tokens = [(31 * step + 7) % min(vocabulary, 2000) for step in range(10, 23)]
    trunk = tokens[:4]
    return [(*trunk, *tokens[4:6]), (*trunk, *tokens[6:10]), (*trunk, *tokens[10:])]


def tolerance_of(model: Any) -> float:
    """Negative where no trial can prove a path."""
    return -1 if mixes_rows(model) else _TOLERANCE.get(model.dtype, 0)


def is_close(found: torch.Tensor, expected: torch.Tensor, model: Any) -> bool:
    return bool((found - expected).abs().max() <= tolerance_of(model) * expected.abs().max())


def _logits(path: ForwardPath, prompts: list[Tokens]) -> torch.Tensor:
    # Two prompts fit a pass, so the trial has both neighbours and a pass that follows another.
    budget = 16 if isinstance(path, PaddedBatch) else 11
    rows = {
        index: row
        for indices, logits in path.run(prompts, [1] * len(prompts), budget)
        for index, row in zip(indices, logits, strict=True)
    }
    return torch.stack([rows[index] for index in range(len(prompts))]).float()
