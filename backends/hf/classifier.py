"""A transformers sequence classifier."""

from dataclasses import replace
from typing import Any

import torch
import transformers
from numpy.typing import NDArray

from benchproof.backends.classifying import Classifier, Head, read_head
from benchproof.backends.hf.better_jev import ENCODER_LABELS, ENCODER_TOKENS, JevManifest
from benchproof.backends.hf.checkpoint import Checkpoint
from benchproof.backends.hf.reader import TorchReader
from benchproof.backends.reading import Arrays
from benchproof.core.errors import BadInput
from benchproof.core.settings import ModelSettings


class TorchClassifier(TorchReader, Classifier):
    def __init__(
        self, checkpoint: Checkpoint, settings: ModelSettings, manifest: JevManifest | None
    ) -> None:
        config = checkpoint.text_config.to_dict() | checkpoint.config.to_dict()
        config["id2label"] = checkpoint.config.id2label
        head = read_head(settings.name, config, checkpoint.tokenizer.model_max_length)
        Classifier.__init__(self, _as_trained(head, manifest) if manifest else head, settings)
        self.checkpoint = checkpoint
        self.auto_class = transformers.AutoModelForSequenceClassification

    @torch.inference_mode()
    def outputs(self, arrays: Arrays) -> NDArray[Any]:
        logits: torch.Tensor = self.weights(**self.tensors(arrays)).logits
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
