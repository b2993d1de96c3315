"""From `evaluate`'s model to the options that name it, and to its backend if it is in memory."""

import inspect
import re
import secrets
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

from benchproof import registry
from benchproof.backends import Backend, with_layers
from benchproof.backends.custom.backend import CustomBackend
from benchproof.backends.custom.estimator import is_estimator
from benchproof.backends.custom.signatures import SIGNATURES, find_verbs
from benchproof.backends.profiles import read_profiles
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.options import flag_of
from benchproof.core.settings import ModelSettings

Builder = Callable[[ModelSettings], Backend]

_FOR_LOADING = ("backend", "base_url", "device", "dtype", "calibrated", "image_option")


def model_options(
    model: Any, tokenizer: Any, checkpoint: object, options: JsonObject
) -> tuple[JsonObject, Builder | None]:
    if model is None or isinstance(model, str | PurePath):
        if tokenizer is not None or checkpoint is not None:
            raise BadInput("`tokenizer` and `checkpoint` are for a model that is in memory")
        is_backend = model in registry.backends() and "backend" not in options
        key = "backend" if is_backend and model not in read_profiles(Path.cwd()) else "model"
        return {} if model is None else {key: model}, None
    if given := [name for name in _FOR_LOADING if name in options]:
        raise BadInput(f"a model in memory runs as it is: leave out {flag_of(given[0])}")
    if checkpoint is None and (options.get("resume") or "shard" in options):
        raise BadInput(
            "a model in memory may change between calls: to resume or shard its run, give every "
            "call the same name for its state, such as checkpoint='step-500'"
        )
    # Nothing shows all that an object's answers depend on, so an unnamed state is like no other.
    identity = {"in_memory": secrets.token_hex(8) if checkpoint is None else str(checkpoint)}
    answers = isinstance(model, Backend) or (find_verbs(model) and not inspect.isclass(model))
    answers = answers or (tokenizer is None and is_estimator(model))
    if tokenizer is None and not answers and type(model).__name__.endswith("Pipeline"):
        model, tokenizer = getattr(model, "model", model), getattr(model, "tokenizer", None)
    if not answers and hasattr(model, "encode") and hasattr(model, "similarity"):
        raise BadInput("an embedding model runs from its files: give its folder or hub id")
    if tokenizer is not None or (not answers and hasattr(model, "save_pretrained")):
        name = PurePath(getattr(model, "name_or_path", "")).name or type(model).__name__
        named = {"backend": "hf", "model": f"{name} (in memory)"}
    elif answers:
        owner = model if inspect.isroutine(model) else type(model)
        named = {"backend": re.sub(r"[^\w.:]", "", f"{owner.__module__}:{owner.__name__}")}
    else:
        raise BadInput(
            f"a {type(model).__name__} is not a model that can be asked: give a function of "
            f"{SIGNATURES}, by these names, an object with such a method or with `predict_proba`, "
            "or a transformers model and its `tokenizer`"
        )

    def build(settings: Any) -> Backend:
        if settings.backend != "hf":
            return with_layers(CustomBackend(model, settings, identity, is_borrowed=True), settings)
        from benchproof.backends.hf import backend_for
        from benchproof.backends.hf.in_memory import LoadedCheckpoint

        loaded = LoadedCheckpoint(model, tokenizer, identity, hashed=checkpoint is not None)
        return with_layers(backend_for(loaded, settings), settings)

    return named, build
