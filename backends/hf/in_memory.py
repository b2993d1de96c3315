"""A model that the caller has loaded, and gets back as it was."""

import copy
import hashlib
from contextlib import ExitStack
from typing import Any

import torch
import transformers

from benchproof.backends.hf.checkpoint import Checkpoint
from benchproof.backends.hf.onednn import use_onednn
from benchproof.backends.hf.processor import NoProcessor
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, digest

# On some CPUs this lets 4-bit layers repack their weights, after which they cannot be trained.
_REPACKS = "support_avx512bf16_for_cpu"
# What a run sets on a layer.
_BORROWED = ("training", "forward", "rope_deltas", _REPACKS)


class LoadedCheckpoint(Checkpoint):
    def __init__(self, model: Any, tokenizer: Any, name: JsonObject, *, hashed: bool) -> None:
        """`tokenizer` may be a vision model's processor."""
        self._model = model = _unwrapped(model)
        self._processor = tokenizer if hasattr(tokenizer, "image_processor") else None
        tokenizer = copy.deepcopy(tokenizer.tokenizer) if self._processor else tokenizer
        if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
            raise BadInput("give the model's tokenizer too: evaluate(model, cases, tokenizer=...)")
        # Its configuration names the class that it was saved from, which may have had another head.
        kind = next(c for c in type(model).__mro__ if issubclass(c, transformers.PreTrainedModel))
        super().__init__(model.config, tokenizer, kind.__name__)
        if not (self.is_classifier or model.can_generate()):
            raise BadInput(
                f"a {kind.__name__} has no head that can answer: load it with "
                "AutoModelForCausalLM or AutoModelForSequenceClassification, or give an embedding "
                "model by its folder or hub id"
            )
        if model.device.type not in ("cpu", "cuda", "mps"):
            raise BadInput(f"the model is on {model.device}: move it to a cpu, cuda or mps device")
        self.has_vision = self.has_vision and hasattr(model, "get_image_features")
        weights = {"weights_sha256": _weights_sha256(model)} if hashed else {}
        self.identity = self._described(name | weights, model.dtype, model.device)
        self._undo = ExitStack()

    def load_processor(self) -> tuple[Any, None]:
        if self._processor is None:
            raise NoProcessor("it came with no processor: give that as `tokenizer`")
        return copy.deepcopy(self._processor), None

    def load(self, auto_class: Any) -> Any:
        model = self._model
        for layer in model.modules():
            before = {name: vars(layer)[name] for name in _BORROWED if name in vars(layer)}
            self._undo.callback(vars(layer).update, before)
            self._undo.callback(vars(layer).pop, "forward", None)
            if _REPACKS in before:
                setattr(layer, _REPACKS, False)
        # Mixed precision, the caller's or accelerate's, is not the dtype that is recorded.
        self._undo.enter_context(torch.autocast(model.device.type, enabled=False))
        if "_original_forward" in vars(model):
            model.forward = model._original_forward
        use_onednn(model.eval())
        return model

    def unload(self) -> None:
        self._undo.close()


def _unwrapped(model: Any) -> Any:
    """Out of torch.compile's, DistributedDataParallel's and peft's wrappers."""
    model = transformers.modeling_utils.unwrap_model(getattr(model, "_orig_mod", model))
    if hasattr(model, "get_base_model"):
        # Other kinds act in peft's own forward pass, without which the base would answer alone.
        config = model.active_peft_config
        if config.peft_type != "LORA" or config.alora_invocation_tokens:
            raise BadInput("its adapter is not a plain LoRA adapter, the only kind that runs")
        model = model.get_base_model()
    if not isinstance(model, transformers.PreTrainedModel):
        raise BadInput(f"a {type(model).__name__} is no transformers model: leave out `tokenizer`")
    return model


def _weights_sha256(model: Any) -> str:
    def sha256(tensor: torch.Tensor) -> str:
        data = tensor.cpu().contiguous().view(-1).view(torch.uint8).numpy()
        return hashlib.sha256(data.data).hexdigest()

    return digest({name: sha256(tensor) for name, tensor in model.state_dict().items()})
