"""Runs prompts that hold images, and does the work on an image once for all its questions."""

import copy
from collections import Counter, OrderedDict
from contextlib import suppress
from typing import Any

import torch

from benchproof.backends.hf.paths import accepted
from benchproof.backends.hf.processor import ImagePrompt, Inputs, Processor, only_tokens
from benchproof.backends.hf.routing import is_cache_trusted, is_close, steady_length

# What an image's questions share: the prompt up to its end, the vision tower's output, or nothing.
# The second is for models in which an image attends to the text after it.
PREFIX, FEATURES, PLAIN = "image-prefix", "image-features", "image-plain"
# A batch takes its prompts image by image, so this need only bridge one batch and the next.
KEPT_IMAGES = 8


class ImageSequence:
    """One sequence. Its steps are `generate`'s, in which each family sets its own positions."""

    def __init__(self, model: Any, inputs: Inputs, cache: Any = None, cached: int = 0) -> None:
        self._model = model
        self._inputs: Inputs = _on_device(model, inputs) | accepted(model, logits_to_keep=1)
        self._tokens = self._inputs.pop("input_ids")
        self.width: int = self._tokens.shape[1]
        if accepted(model, position_ids=None):
            self._inputs["position_ids"] = model._prepare_position_ids_for_generation(
                self._tokens, self._inputs
            )
            _forget_positions(model)
        self._inputs |= {"cache": cache, "use_cache": True}
        self._cached = cached
        self.output: Any = None

    @torch.inference_mode()
    def logits(self) -> torch.Tensor:
        if self._cached < self.width:
            inputs = self._model.prepare_inputs_for_generation(
                self._tokens,
                next_sequence_length=self.width - self._cached if self._cached else None,
                is_first_iteration=not self._cached,
                **self._inputs,
            )
            self.output, self._cached = self._model(**inputs), self.width
        logits: torch.Tensor = self.output.logits[:, -1].float()
        return logits

    @torch.inference_mode()
    def extend(self, kept: list[int], tokens: list[int]) -> None:
        self._inputs = self._model._update_model_kwargs_for_generation(self.output, self._inputs)
        self._tokens = torch.cat([self._tokens, self._tokens.new_tensor([tokens])], dim=1)
        self.width += 1


class ImageRunner:
    def __init__(self, model: Any, processor: Processor) -> None:
        self._model = model
        self._processor = processor
        # By the number of images in a prompt.
        self._paths: dict[int, str] = {}
        self._features: OrderedDict[tuple[str, ...], Any] = OrderedDict()
        self._prefix: tuple[object, Any] = (None, None)
        self.images_encoded = 0

    def forget(self) -> None:
        self._features.clear()
        self._prefix = (None, None)

    @torch.inference_mode()
    def next_logits(self, prompt: ImagePrompt, used: Counter[str]) -> torch.Tensor:
        if self._path(prompt) != PLAIN:
            return self.read(prompt, used).logits()
        used[PLAIN] += 1
        logits: torch.Tensor = self._plain_pass(prompt).logits[:, -1]
        return logits

    @torch.inference_mode()
    def read(self, prompt: ImagePrompt, used: Counter[str]) -> ImageSequence:
        """The model having read the prompt. `used` counts the path that it took."""
        path = self._path(prompt)
        if path == PREFIX and not self._can_share(prompt):
            path = FEATURES
        sequence = self._read(path, prompt)
        used[path] += 1
        return sequence

    def _path(self, prompt: ImagePrompt) -> str:
        if len(prompt.images) not in self._paths:
            self._paths[len(prompt.images)] = self._first_exact_path(prompt)
        return self._paths[len(prompt.images)]

    def _first_exact_path(self, prompt: ImagePrompt) -> str:
        """The trial is on a real prompt, whose image had to be encoded anyway."""
        if not accepted(self._model, mm_encoder_outputs=None):
            return PLAIN
        output = self._plain_pass(prompt)
        if not self._keep_features(prompt, output):
            return PLAIN
        expected = output.logits[:, -1].float()
        for path in (PREFIX, FEATURES) if self._can_share(prompt) else (FEATURES,):
            # An architecture refuses a cache or features that it has no use for in many ways.
            with suppress(Exception):
                if is_close(self._read(path, prompt).logits(), expected, self._model):
                    return path
        return PLAIN

    def _plain_pass(self, prompt: ImagePrompt) -> Any:
        """The definition of the right answer."""
        model = self._model
        try:
            inputs = _on_device(model, self._with_pixels(prompt))
            return model(**inputs, **accepted(model, logits_to_keep=1), use_cache=False)
        finally:
            _forget_positions(model)

    def _read(self, path: str, prompt: ImagePrompt) -> ImageSequence:
        if path != PREFIX:
            return self._from_start(prompt, len(prompt.tokens), reuses=path != PLAIN)
        length = self._image_end(prompt)
        key = (prompt.hashes, prompt.tokens[:length])
        if self._prefix[0] != key:
            # Let go first, so that two are never in memory.
            self._prefix = (None, None)
            self._prefix = (key, self._from_start(prompt, length, reuses=True).output.cache)
        return ImageSequence(self._model, prompt.inputs, copy.deepcopy(self._prefix[1]), length)

    def _from_start(self, prompt: ImagePrompt, length: int, *, reuses: bool) -> ImageSequence:
        features = self._features.get(prompt.hashes) if reuses else None
        if features is None:
            inputs = self._with_pixels(prompt)
        else:
            self._features.move_to_end(prompt.hashes)
            inputs = prompt.inputs | {"mm_encoder_outputs": {"image": features}}
        sequence = ImageSequence(self._model, only_tokens(inputs, slice(length)))
        sequence.logits()
        if reuses and features is None:
            self._keep_features(prompt, sequence.output)
        return sequence

    def _with_pixels(self, prompt: ImagePrompt) -> Inputs:
        self.images_encoded += len(prompt.images)
        return self._processor.with_pixels(prompt)

    def _keep_features(self, prompt: ImagePrompt, output: Any) -> bool:
        if (features := output.get("image_outputs")) is not None:
            self._features[prompt.hashes] = features
            if len(self._features) > KEPT_IMAGES:
                self._features.popitem(last=False)
        return features is not None

    def _can_share(self, prompt: ImagePrompt) -> bool:
        longest = steady_length(self._model.config.get_text_config())
        is_divisible = 0 < self._image_end(prompt) < len(prompt.tokens) <= longest
        return is_divisible and is_cache_trusted(self._model)

    def _image_end(self, prompt: ImagePrompt) -> int:
        """An image's tokens may all see one another, so a prefix holds the whole of it."""
        token = getattr(self._model.config, "image_token_id", None)
        return max((i + 1 for i, each in enumerate(prompt.tokens) if each == token), default=0)


def _on_device(model: Any, inputs: Inputs) -> Inputs:
    return {
        name: value.to(model.device, model.dtype if value.is_floating_point() else None)
        if torch.is_tensor(value)
        else value
        for name, value in inputs.items()
    }


def _forget_positions(model: Any) -> None:
    """Qwen's models keep an image's shift of positions, and would apply it to the next text."""
    for holder in (model, model.base_model):
        if hasattr(holder, "rope_deltas"):
            holder.rope_deltas = None
