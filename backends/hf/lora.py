"""Puts a LoRA adapter on a copy of a model that shares its weights.

Taking an adapter off again cannot be trusted: trained biases, embeddings and heads would stay.
"""

import copy
import re
import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import peft
import torch
from peft.tuners.tuners_utils import check_target_module_exists
from peft.utils.other import get_pattern_key

from benchproof.backends.hf.quantised import is_quantised

_PREFIX = "base_model.model."
# A vision class holds the text model under this name, and the causal class holds it directly.
_NESTED = "language_model."
_VISION = re.compile(r"(^|\.)(visual|vision_\w+|multi_modal_projector|connector|embed_vision)\.")
# The other ways to start an adapter, such as PiSSA and OLoRA, also change the base's weights.
_HARMLESS_STARTS = (True, False, "gaussian", "eva", "orthogonal")

Weights = dict[str, torch.Tensor]


def with_lora(base: Any, folder: Path) -> Any:
    # peft warns of what is checked here, and of what matters only in training.
    with warnings.catch_warnings(action="ignore"):
        config = peft.LoraConfig.from_pretrained(str(folder))
        config.inference_mode = True
        weights = peft.load_peft_weights(str(folder), device="cpu")
        weights = _renamed_to_fit(base, config, weights)
        replaced = {
            key.removeprefix(_PREFIX).replace(".base_layer", ""): weights[key] for key in weights
        }
        is_harmless = config.init_lora_weights in _HARMLESS_STARTS
        # Quantised layers rearrange their weights as they run, so two models cannot share them.
        own = replaced if is_harmless else base.state_dict()
        model = base if is_quantised(base) else _copy(base, own)
        _fit_vocabulary(model, replaced)
        adapted = peft.get_peft_model(model, config)
        report = peft.set_peft_model_state_dict(adapted, weights)
    if unused := report.unexpected_keys:
        raise ValueError(f"{len(unused)} of its weights do not fit the base, such as {unused[0]}")
    # These would start at zero or at random, and the model would still get a score.
    if missing := [key for key in report.missing_keys if ".lora_" in key]:
        raise ValueError(f"it lacks {len(missing)} of its weights, such as {missing[0]}")
    return model.eval()


def _copy(base: Any, own: Collection[str]) -> Any:
    """Only the tensors named in `own`, which will be written to, take memory of their own."""
    tensors = base.state_dict(keep_vars=True)
    written = {id(tensor) for name, tensor in tensors.items() if name in own}
    shared = {
        id(weight): torch.nn.Parameter(weight.detach(), requires_grad=False)
        for weight in base.parameters()
        if id(weight) not in written
    }
    return copy.deepcopy(base, shared)


def _fit_vocabulary(model: Any, replaced: Weights) -> None:
    """An adapter that was trained with added tokens brings larger embeddings."""
    layers = (model.get_input_embeddings(), model.get_output_embeddings())
    tables = {id(layer.weight) for layer in layers if layer is not None}
    saved = {
        id(tensor): len(replaced[name])
        for name, tensor in model.state_dict(keep_vars=True).items()
        if id(tensor) in tables and name in replaced
    }
    if saved.keys() == tables:
        model.resize_token_embeddings(max(saved.values()), mean_resizing=False)


def _renamed_to_fit(base: Any, config: Any, weights: Weights) -> Weights:
    """For an adapter trained on the vision class that runs on the causal, or the reverse."""
    modules = [name for name, _ in base.named_modules()]
    is_nested = any(_NESTED in name for name in modules)
    has_vision = any(map(_VISION.search, modules))
    if not has_vision:
        # It is given no image, so what the adapter does to the vision tower changes nothing.
        weights = {key: tensor for key, tensor in weights.items() if not _VISION.search(key)}
    has_text = any(not _VISION.search(key) for key in weights)
    if is_nested == any(_NESTED in key for key in weights) or not has_text:
        return weights
    ours, theirs = (_nested, _flat) if is_nested else (_flat, _nested)
    # Any vision weights that are left then fit nothing, and are refused rather than dropped.
    _retarget(config, [name for name in modules if not _VISION.search(name)], theirs)
    return {_PREFIX + ours(key.removeprefix(_PREFIX)): tensor for key, tensor in weights.items()}


def _retarget(config: Any, modules: list[str], theirs: Callable[[str], str]) -> None:
    """Patterns cannot be renamed, so each becomes the list of the modules that it meant."""
    targets = [name for name in modules if check_target_module_exists(config, theirs(name))]
    for setting in ("rank_pattern", "alpha_pattern"):
        values = getattr(config, setting)
        keys = {name: get_pattern_key(values, theirs(name)) for name in targets}
        setattr(config, setting, {name: values[key] for name, key in keys.items() if key in values})
    config.target_modules = set(targets)
    config.exclude_modules = config.layers_to_transform = config.layers_pattern = None


def _nested(name: str) -> str:
    return re.sub(r"^model\.", f"model.{_NESTED}", name)


def _flat(name: str) -> str:
    return name.replace(_NESTED, "", 1)
