"""A checkpoint, with any adapter on it: its files, its identity and its place on a device."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import torch
import transformers

from benchproof.backends.hf import spare
from benchproof.backends.hf.adapter import Adapter
from benchproof.backends.hf.folders import loading
from benchproof.backends.hf.onednn import use_onednn
from benchproof.backends.hf.quantised import keep_stated_precision, quantisation
from benchproof.backends.hf.source import ADAPTER_CONFIG, Source
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, digest
from benchproof.core.settings import ModelSettings

if TYPE_CHECKING:
    from benchproof.backends.hf.processor import Processor


class Checkpoint:
    """Reads the configuration and the tokenizer at once, and the weights only in `load`."""

    def __init__(self, name: str, settings: ModelSettings, base_model: str | None = None) -> None:
        """`base_model` outranks the one that an adapter names."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        own = Source(name)
        with loading(own.name):
            self.adapter = Adapter(own, base_model) if own.find(ADAPTER_CONFIG) else None
        self._base = base = self.adapter.base if self.adapter else own
        with loading(base.name):
            if not base.find("config.json"):
                raise OSError("it has no config.json")
            self.config = transformers.AutoConfig.from_pretrained(base.name, **base.where)
        with loading(own.name):
            words = own if self.adapter and self.adapter.has_tokenizer() else base
            self.tokenizer = words.tokenizer(self.config)
        self.architectures = " ".join(self.config.architectures or ())
        self.is_classifier = "SequenceClassification" in self.architectures
        if self.adapter:
            self.adapter.check_task(self.is_classifier)
        self.has_vision = (
            hasattr(self.config, "vision_config")
            and type(self.config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        )
        self._own = own
        self.text_config = self.config.get_text_config()
        self.device = _device(settings.device)
        stored = self.config.dtype if self.device.type != "cpu" else None
        self.dtype = getattr(torch, settings.dtype) if settings.dtype else stored or torch.float32
        self._quantisation = quantisation(self.config)
        self._loaded: Any = None
        self._is_shared = False
        self._spare_key = ""

    @property
    def context_tokens(self) -> int | None:
        names = ("max_position_embeddings", "max_seq_len")
        limits = [getattr(self.text_config, name, None) for name in names]
        return next((limit for limit in limits if limit and limit > 0), None)

    def processor(
        self, options: Sequence[str], max_pixels: int | None
    ) -> tuple["Processor | None", str]:
        """The processor, or else the end of a sentence that says why a vision model has none."""
        if not self.has_vision:
            return None, ""
        from benchproof.backends.hf.processor import NoProcessor, Processor, parse_options

        with loading(self._own.name):
            source = self._own if self.adapter and self.adapter.has_processor() else self._base
        trained = {"max_pixels": max_pixels} if max_pixels else {}
        try:
            return Processor(source, self.tokenizer, parse_options(options), trained), ""
        except NoProcessor as reason:
            return None, f" here, as {reason}"

    def language_class(self, *, sees: bool) -> Any:
        """The causal class leaves a vision tower out, but not every vision model has one."""
        if sees or (
            self.has_vision and type(self.config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        ):
            return transformers.AutoModelForImageTextToText
        return transformers.AutoModelForCausalLM

    def load(self, auto_class: Any) -> Any:
        self._spare_key = digest([self._base_identity, str(self.device), auto_class.__name__])
        self._loaded = spare.take(self._spare_key)
        self._is_shared = not self._quantisation and (
            self._loaded is not None or self.adapter is not None
        )
        if self._loaded is None:
            self._loaded = self._read_weights(auto_class)
        return self.adapter.applied_to(self._loaded) if self.adapter else self._loaded

    def unload(self) -> None:
        """A base that has carried an adapter is kept, as the next model is likely to be another."""
        model, self._loaded = self._loaded, None
        if self.adapter:
            self.adapter.unload(base=model)
        if model is not None and self._is_shared:
            spare.keep(self._spare_key, model)
        elif model is not None:
            spare.free(model)

    def remarks(self) -> list[str]:
        return [f"{self._quantisation['weights']} weights"] if self._quantisation else []

    def _precision(self) -> JsonObject:
        dtype = str(self.dtype).removeprefix("torch.")
        if not (quantised := self._quantisation):
            return {"dtype": dtype}
        return {"dtype": quantised["weights"], "quantisation": quantised | {"other_layers": dtype}}

    @cached_property
    def identity(self) -> JsonObject:
        return self._base_identity | (self.adapter.identity() if self.adapter else {})

    @cached_property
    def _base_identity(self) -> JsonObject:
        return {
            "architecture": self.config.model_type,
            **self._base.identity(),
            **self._precision(),
            "device": self.device.type,
            **(
                {"gpu": torch.cuda.get_device_name(self.device)}
                if self.device.type == "cuda"
                else {}
            ),
        }

    def _read_weights(self, auto_class: Any) -> Any:
        with loading(self._base.name):
            model, report = auto_class.from_pretrained(
                self._base.name,
                dtype=self.dtype,
                # Left to itself, transformers puts quantised weights on the first GPU.
                device_map=self.device if self._quantisation else None,
                output_loading_info=True,
                # It is known to be no adapter, so the hub need not be asked again.
                adapter_kwargs={"local_files_only": True},
                **self._base.where,
            )
            # transformers fills these with random numbers, and the model would still get a score.
            if missing := sorted(report["missing_keys"]):
                raise OSError(f"it lacks {len(missing)} of its weights, such as {missing[0]}")
            (model if self._quantisation else model.to(self.device)).eval()
        keep_stated_precision(model)
        use_onednn(model)
        return model


def _device(name: str | None) -> torch.device:
    available = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    present = [kind for kind, count in available.items() if count]
    kind, _, index = (name or present[0]).lower().partition(":")
    if not (index or "0").isdecimal() or int(index or 0) >= available.get(kind, 0):
        raise BadInput(f"there is no device {name!r}; torch sees {', '.join(present)}")
    return torch.device(f"{kind}:{index}" if index else kind)
