"""A transformers sequence classifier as a fixed-label model."""

from dataclasses import replace
from typing import Any

import torch
import transformers
from numpy.typing import NDArray

from benchproof.backends.classifying import Arrays, Classifier, Head, Inputs, read_head
from benchproof.backends.hf.better_jev import ENCODER_LABELS, ENCODER_TOKENS, JevManifest
from benchproof.backends.hf.checkpoint import Checkpoint
from benchproof.backends.hf.routing import tolerance_of
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings


class TorchClassifier(Classifier):
    name = "hf"

    def __init__(
        self, checkpoint: Checkpoint, settings: ModelSettings, manifest: JevManifest | None
    ) -> None:
        config = checkpoint.text_config.to_dict() | checkpoint.config.to_dict()
        config["id2label"] = checkpoint.config.id2label
        head = read_head(settings.name, config, checkpoint.tokenizer.model_max_length)
        super().__init__(_as_trained(head, manifest) if manifest else head, settings)
        self._checkpoint = checkpoint
        self._model: Any = None

    def load(self) -> None:
        self._model = self._checkpoint.load(transformers.AutoModelForSequenceClassification)
        self.tolerance = tolerance_of(self._model)

    async def close(self) -> None:
        await super().close()
        self._model = None
        self._checkpoint.unload()

    def identity(self) -> JsonObject:
        return self._checkpoint.identity | super().identity()

    def remarks(self) -> list[str]:
        return [*self._checkpoint.remarks(), *super().remarks()]

    def tokenize(self, *texts: str) -> Inputs:
        # As lists, because the tokenizer takes an empty second text for none.
        encoded = self._checkpoint.tokenizer(
            *([text] for text in texts), truncation=False, split_special_tokens=True
        )
        return {name: rows[0] for name, rows in encoded.items()}

    def logits(self, arrays: Arrays) -> NDArray[Any]:
        inputs = {name: torch.from_numpy(a).to(self._model.device) for name, a in arrays.items()}
        with torch.inference_mode():
            logits: torch.Tensor = self._model(**inputs).logits
        return logits.float().cpu().numpy()


def _as_trained(head: Head, manifest: JevManifest) -> Head:
    """A better-jev-for-all encoder: its labels go by position, and its input is one text."""
    unnamed = tuple(f"label_{index}" for index in range(len(ENCODER_LABELS)))
    if tuple(map(str.casefold, head.labels)) not in (ENCODER_LABELS, unnamed):
        raise BadInput(
            f"{manifest.weights} has the labels {', '.join(head.labels)}, not an encoder "
            f"checkpoint's {', '.join(ENCODER_LABELS)}: to use its own, give that folder as --model"
        )
    return replace(
        head,
        labels=ENCODER_LABELS,
        max_tokens=min(head.max_tokens or ENCODER_TOKENS, ENCODER_TOKENS),
        reads_pairs=False,
        temperature=manifest.temperature or 1.0,
    )
