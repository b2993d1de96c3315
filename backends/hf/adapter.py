"""A LoRA adapter's files, and the base model that they name."""

from typing import Any

from benchproof.backends.hf import base_cache
from benchproof.backends.hf.folders import loading, read_object
from benchproof.backends.hf.source import ADAPTER_CONFIG, Source
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject

_MERGE = "merge it into its base with peft, and give the saved model"


class Adapter:
    def __init__(self, source: Source, base_model: str | None = None) -> None:
        self._source = source
        config_file = source.find(ADAPTER_CONFIG)
        assert config_file is not None
        self._config = config = read_object(config_file)
        # Other kinds act in peft's own forward pass, without which the base would answer alone.
        if config.get("peft_type") != "LORA" or config.get("alora_invocation_tokens"):
            raise BadInput(f"{source.name} is not a plain LoRA adapter, the only kind that runs")
        if source.folder and any(source.folder.glob("model*.safetensors")):
            raise BadInput(f"{source.name} holds a model and an adapter: give each its own folder")
        self.base = self._find_base(base_model)
        self._model: Any = None

    def has_tokenizer(self) -> bool:
        return any(map(self._source.find, ("tokenizer_config.json", "tokenizer.json")))

    def has_processor(self) -> bool:
        return any(map(self._source.find, ("preprocessor_config.json", "processor_config.json")))

    def check_task(self, base_is_classifier: bool) -> None:
        task = self._config.get("task_type")
        if task not in (None, "SEQ_CLS" if base_is_classifier else "CAUSAL_LM"):
            raise BadInput(
                f"{self._source.name} is a {task} adapter, and {self.base.name} has no head and "
                f"labels for that: {_MERGE}"
            )

    def identity(self) -> JsonObject:
        return {"base_model": self.base.name, "adapter": self._source.identity()}

    def applied_to(self, base: Any) -> Any:
        """A new model, and `base` stays as it is. A quantised base is changed in place."""
        from benchproof.backends.hf.lora import with_lora

        with loading(f"{self._source.name} onto {self.base.name}"):
            weights = self._source.find("adapter_model.safetensors")
            if not (weights := weights or self._source.find("adapter_model.bin")):
                raise OSError("it has no adapter_model.safetensors")
            self._model = with_lora(base, weights.parent)
        return self._model

    def unload(self, base: Any) -> None:
        model, self._model = self._model, None
        if model is not None and model is not base:
            base_cache.free(model)

    def _find_base(self, given: str | None) -> Source:
        named = self._config.get("base_model_name_or_path")
        where = (
            "`base_model` in manifest.json"
            if given
            else f"`base_model_name_or_path` in {ADAPTER_CONFIG}"
        )
        try:
            if not (name := given or named):
                raise BadInput("it names none")
            base = Source(name, self._config.get("revision") if name == named else None)
            if base.find(ADAPTER_CONFIG):
                raise BadInput(f"{name} is an adapter too")
        except BadInput as fault:
            raise BadInput(f"the base of {self._source.name}: {fault}. Set {where}") from None
        return base
