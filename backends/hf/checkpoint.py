"""A checkpoint, with any adapter on it: its files, its identity and its place on a device."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
import transformers
from transformers.models.auto import modeling_auto

from benchproof.backends.hf import base_cache
from benchproof.backends.hf.adapter import Adapter
from benchproof.backends.hf.folders import loading
from benchproof.backends.hf.onednn import pack_weights, use_onednn
from benchproof.backends.hf.quantised import keep_stated_precision, quantisation
from benchproof.backends.hf.source import ADAPTER_CONFIG, Source
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, digest
from benchproof.core.settings import ModelSettings

if TYPE_CHECKING:
    from benchproof.backends.hf.processor import Processor


class Checkpoint:
    """What a backend knows of its model, whether that is on disk or already in memory."""

    identity: JsonObject

    def __init__(self, config: Any, tokenizer: Any, architectures: str) -> None:
        self.config, self.tokenizer, self.architectures = config, tokenizer, architectures
        self.text_config = config.get_text_config()
        self.is_classifier = "SequenceClassification" in architectures
        self.has_vision = (
            hasattr(config, "vision_config")
            and type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        )
        self._quantisation = quantisation(config)

    @property
    def is_seq2seq(self) -> bool:
        name = self.config.model_type
        is_for_text = name in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
        return bool(self.config.is_encoder_decoder and is_for_text)

    @property
    def is_bare_encoder(self) -> bool:
        name = self.config.model_type
        is_bare = self.architectures == modeling_auto.MODEL_MAPPING_NAMES.get(name)
        return is_bare and name in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES

    def find(self, file: str) -> Path | None:
        """One of the model's files. A model in memory has none."""
        return None

    def load(self, auto_class: Any) -> Any:
        raise NotImplementedError

    def unload(self) -> None:
        raise NotImplementedError

    def load_processor(self) -> tuple[Any, Source | None]:
        """One that may be changed, and where its files are. Raises `NoProcessor`."""
        raise NotImplementedError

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

        given, trained = parse_options(options), {"max_pixels": max_pixels} if max_pixels else {}
        try:
            return Processor(*self.load_processor(), given, trained), ""
        except NoProcessor as reason:
            return None, f" here, as {reason}"

    def language_class(self, *, with_images: bool) -> Any:
        """The causal class leaves a vision tower out, but not every vision model has one."""
        if with_images or (
            self.has_vision and type(self.config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        ):
            return transformers.AutoModelForImageTextToText
        return transformers.AutoModelForCausalLM

    def remarks(self) -> list[str]:
        return [f"{self._quantisation['weights']} weights"] if self._quantisation else []

    def _described(self, weights: JsonObject, dtype: Any, device: torch.device) -> JsonObject:
        precision: JsonObject = {"dtype": str(dtype).removeprefix("torch.")}
        if quantised := self._quantisation:
            layers = quantised | {"other_layers": precision["dtype"]}
            precision = {"dtype": quantised["weights"], "quantisation": layers}
        gpu = {"gpu": torch.cuda.get_device_name(device)} if device.type == "cuda" else {}
        architecture = {"architecture": self.config.model_type}
        return architecture | weights | precision | {"device": device.type} | gpu


class StoredCheckpoint(Checkpoint):
    """Reads the configuration and the tokenizer at once, and the weights only in `load`."""

    def __init__(self, name: str, settings: ModelSettings, base_model: str | None = None) -> None:
        """`base_model` outranks the one that an adapter names."""
        self._own = own = Source(name)
        with loading(own.name):
            self.adapter = Adapter(own, base_model) if own.find(ADAPTER_CONFIG) else None
        self._base = base = self.adapter.base if self.adapter else own
        with loading(base.name):
            if not base.find("config.json"):
                raise OSError("it has no config.json")
            config = transformers.AutoConfig.from_pretrained(base.name, **base.where)
        with loading(own.name):
            source = own if self.adapter and self.adapter.has_tokenizer() else base
            tokenizer = source.tokenizer(config)
        super().__init__(config, tokenizer, " ".join(config.architectures or ()))
        if self.adapter:
            self.adapter.check_task(self.is_classifier)
        self.device = _device(settings.device)
        stored = config.dtype if self.device.type != "cpu" else None
        self.dtype = getattr(torch, settings.dtype) if settings.dtype else stored or torch.float32
        self._loaded: Any = None
        self._is_shared = False
        self._cache_key = ""

    def find(self, file: str) -> Path | None:
        return self._own.find(file) or (self._base.find(file) if self.adapter else None)

    def load_processor(self) -> tuple[Any, Source | None]:
        from benchproof.backends.hf.processor import read_processor

        with loading(self._own.name):
            source = self._own if self.adapter and self.adapter.has_processor() else self._base
        return read_processor(source, self.tokenizer), source

    def load(self, auto_class: Any) -> Any:
        self._cache_key = digest([self._base_identity, str(self.device), auto_class.__name__])
        self._loaded = base_cache.take(self._cache_key)
        self._is_shared = not self._quantisation and (
            self._loaded is not None or self.adapter is not None
        )
        with quietly():
            if self._loaded is None:
                self._loaded = self._read_weights(auto_class)
                # It pays in passes of few tokens, as when replies are written.
                if self._loaded.can_generate() and not (self.adapter or self._quantisation):
                    pack_weights(self._loaded)
            return self.adapter.applied_to(self._loaded) if self.adapter else self._loaded

    def unload(self) -> None:
        """A base that has carried an adapter is kept, as the next model is likely to be another."""
        model, self._loaded = self._loaded, None
        if self.adapter:
            self.adapter.unload(base=model)
        if model is not None and self._is_shared:
            base_cache.keep(self._cache_key, model)
        elif model is not None:
            base_cache.free(model)

    @cached_property
    def identity(self) -> JsonObject:  # type: ignore[override]
        return self._base_identity | (self.adapter.identity() if self.adapter else {})

    @cached_property
    def _base_identity(self) -> JsonObject:
        return self._described(self._base.identity(), self.dtype, self.device)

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
            # An embedding model pools for itself, and never reads BERT's own pooler.
            unread = ("pooler.",) if auto_class is transformers.AutoModel else ()
            if missing := sorted(k for k in report["missing_keys"] if not k.startswith(unread)):
                raise OSError(f"it lacks {len(missing)} of its weights, such as {missing[0]}")
            (model if self._quantisation else model.to(self.device)).eval()
        keep_stated_precision(model)
        use_onednn(model)
        return model


@contextmanager
def quietly() -> Iterator[None]:
    """transformers warns of what is checked here. Its settings are the whole process's."""
    log = transformers.logging
    verbosity, has_bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        if has_bars:
            log.enable_progress_bar()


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
