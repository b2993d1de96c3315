"""A vision model's processor: from a prompt's text and images to the model's inputs."""

import copy
import json
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import PIL.Image
import torch
import transformers
from transformers.image_utils import make_flat_list_of_images

from benchproof.backends.hf.folders import loading
from benchproof.backends.hf.paths import Tokens
from benchproof.backends.hf.source import Source
from benchproof.backends.hf.tokens import CUT
from benchproof.core.errors import BadInput, CallFailed, Unsupported, suggestion
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject

Inputs = dict[str, Any]


@dataclass(frozen=True, eq=False)
class ImagePrompt:
    """It holds no pixels, as hundreds of prompts wait at once and one's can take 100 MB."""

    text: str
    images: tuple[Image, ...]
    # How many tokens at the end of the text are left out.
    dropped: int
    inputs: Inputs
    tokens: Tokens
    # Each image's width and height as the model sees it, where that is known.
    sizes: list[list[int]] | None

    @property
    def hashes(self) -> tuple[str, ...]:
        return tuple(image.sha256 for image in self.images)


class NoProcessor(Exception):
    """Why a vision model can be given only text."""


class Processor:
    def __init__(
        self, processor: Any, source: Source | None, options: JsonObject, trained: JsonObject
    ) -> None:
        """`trained` are the checkpoint's own options, which apply if the processor has them."""
        self._processor = processor
        known = set(processor.image_processor.valid_kwargs.__annotations__)
        if unknown := sorted(set(options) - known):
            raise BadInput(
                f"--image-option: {source and source.name} has no {unknown[0]}. "
                f"{suggestion(unknown[0], known)}It has {', '.join(sorted(known))}"
            )
        options = {key: value for key, value in trained.items() if key in known} | options
        # Given with each call too: there their types are checked, and they outrank the class's.
        self._overrides = getattr(processor, "images_kwargs", {}) | options
        # As a token of its own, the cut parts the text around it and can then be taken out.
        processor.tokenizer.add_tokens([transformers.AddedToken(CUT, normalized=False)])
        self._cut = processor.tokenizer.convert_tokens_to_ids(CUT)
        if options and source:
            with loading(f"{source.name} with the image options {json.dumps(options)}"):
                processor.image_processor = type(processor.image_processor).from_pretrained(
                    source.name, **source.where, **copy.deepcopy(options)
                )
                blank = PIL.Image.new("RGB", (64, 64))
                self._inputs(getattr(processor, "image_token", ""), [blank], 0)
        self.chat_template = processor.chat_template or processor.tokenizer.chat_template
        if isinstance(self.chat_template, dict):
            self.chat_template = self.chat_template.get("default")
        if not self.chat_template:
            raise NoProcessor("it has no chat template, which would say where an image goes")
        special = processor.tokenizer.all_special_tokens
        self.placeholders: list[str] = processor.all_special_multimodal_tokens + special
        self._by_sizes: Any = lru_cache(maxsize=256)(lambda sizes: {})

    def identity(self) -> JsonObject:
        """The class is named, as Pillow and torchvision resize differently."""
        own = self._processor.image_processor
        settings: JsonObject = json.loads(own.to_json_string())
        return settings | self._overrides | {"image_processor_type": type(own).__name__}

    def prompt(self, text: str, images: tuple[Image, ...], dropped: int = 0) -> ImagePrompt:
        """The tokens follow from the images' sizes, so pixels are worked on once for each size."""
        sizes = tuple(image.size for image in images)
        processed, own = self._by_sizes(sizes), self._processor.image_processor
        blanks = [PIL.Image.new("1", size) for size in sizes]

        def remembered(given: Any, *arguments: Any, **settings: Any) -> Any:
            key = tuple(each.size for each in make_flat_list_of_images(given))
            if key not in processed:
                coloured = _in_colour(given)
                processed[key] = _without_pixels(
                    type(own).preprocess(own, coloured, *arguments, **settings)
                )
            return transformers.BatchFeature(dict(processed[key]))

        own.preprocess = remembered
        try:
            inputs = self._inputs(text, blanks, dropped)
        except ValueError as fault:
            raise Unsupported("image", f"the model's processor refuses it: {fault}") from None
        finally:
            del own.preprocess
        inputs = {name: value for name, value in inputs.items() if not _is_pixels(name, value)}
        seen = _sizes_seen(own, processed[sizes], len(sizes)) if sizes in processed else None
        return ImagePrompt(
            text, images, dropped, inputs, tuple(inputs["input_ids"][0].tolist()), seen
        )

    def with_pixels(self, prompt: ImagePrompt) -> Inputs:
        pictures = [image.picture() for image in prompt.images]
        inputs = self._inputs(prompt.text, pictures, prompt.dropped)
        if tuple(inputs["input_ids"][0].tolist()) != prompt.tokens:
            raise CallFailed("this processor's tokens depend on more than an image's size")
        return inputs

    def _inputs(self, text: str, pictures: Sequence[Any], dropped: int) -> Inputs:
        start = self._processor.tokenizer.bos_token
        with warnings.catch_warnings(action="ignore"):
            inputs = self._processor(
                text=[text],
                images=[list(pictures)],
                return_tensors="pt",
                add_special_tokens=not (start and text.startswith(start)),
                truncation=False,
                images_kwargs=self._overrides,
            )
        kept = inputs["input_ids"][0] != self._cut
        kept[len(kept) - dropped :] = False
        return only_tokens(dict(inputs), kept)


def parse_options(given: Sequence[str]) -> JsonObject:
    options: JsonObject = {}
    for option in given:
        key, sign, value = option.partition("=")
        if key in options:
            raise BadInput(f"--image-option gives {key} twice: keep one")
        try:
            options[key] = json.loads(value)
        except ValueError:
            fault = f"{value!r} is not JSON" if sign else "it has no value"
            raise BadInput(
                f"--image-option={option}: {fault}. Write it like do_image_splitting=false"
            ) from None
    return options


def only_tokens(inputs: Inputs, kept: torch.Tensor | slice) -> Inputs:
    """Takes the same positions from every input that has a value for each token."""
    shape = inputs["input_ids"].shape
    return {
        name: value[:, kept]
        if torch.is_tensor(value) and value.shape[:2] == shape and not _is_pixels(name, value)
        else value
        for name, value in inputs.items()
    }


def read_processor(source: Source, tokenizer: Any) -> Any:
    try:
        processor = transformers.AutoProcessor.from_pretrained(
            source.name, tokenizer=copy.deepcopy(tokenizer), **source.where
        )
    except Exception as fault:
        # Libraries refuse a model's files with every kind of exception.
        cause = " ".join(str(fault).split()).partition(". ")[0]
        advice = ": pip install torchvision" if "torchvision" in str(fault).lower() else ""
        raise NoProcessor(f"its processor cannot be loaded ({cause}){advice}") from None
    if not hasattr(processor, "image_processor"):
        raise NoProcessor("it has no processor; save one beside the weights")
    return processor


def _is_pixels(name: str, value: object) -> bool:
    return name.startswith("pixel_") or (torch.is_tensor(value) and value.is_floating_point())


def _in_colour(given: Any) -> Any:
    return [*map(_in_colour, given)] if isinstance(given, list | tuple) else given.convert("RGB")


def _without_pixels(processed: Any) -> Inputs:
    """Pixels keep their shape and take no memory."""
    return {
        name: value.new_zeros(()).expand(value.shape)
        if torch.is_tensor(value) and _is_pixels(name, value)
        else value
        for name, value in processed.items()
    }


def _sizes_seen(own: Any, processed: Inputs, count: int) -> list[list[int]] | None:
    """None where an image is also cropped or padded, which a size alone could not undo."""
    with suppress(KeyError, AttributeError, TypeError):
        if "image_grid_thw" in processed:
            return [
                [w * own.patch_size, h * own.patch_size]
                for _, h, w in processed["image_grid_thw"].tolist()
            ]
        *stacked, _, height, width = processed["pixel_values"].shape
        if "rows" in processed:
            tiles = zip(processed["cols"][0], processed["rows"][0], strict=True)
            return [[(int(cols) or 1) * width, (int(rows) or 1) * height] for cols, rows in tiles]
        is_whole = not (own.do_center_crop or own.do_pad or "image_sizes" in processed)
        if stacked == [count] and is_whole:
            return [[width, height] for _ in range(count)]
    return None
