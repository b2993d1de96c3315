"""Models in the transformers format, run in this process."""

import gc

from benchproof.backends.base import Backend
from benchproof.backends.hf.manifest import find_manifest
from benchproof.core.errors import BadInput
from benchproof.core.settings import ModelSettings


def create(settings: ModelSettings) -> Backend:
    if not settings.model:
        raise BadInput("the hf backend needs --model: a hub id or a folder")
    manifest = find_manifest(settings.model)
    if settings.calibrated and not (manifest and manifest.temperature):
        raise BadInput(
            f"{settings.model} has no manifest.json with a temperature: leave out --calibrated"
        )
    # These imports make a million objects that all stay alive; collecting among them is wasted.
    gc.disable()
    try:
        from benchproof.backends.hf.causal import CausalModel
        from benchproof.backends.hf.checkpoint import Checkpoint

        if manifest:
            checkpoint = Checkpoint(str(manifest.weights), settings, manifest.base_model)
            if manifest.is_encoder != checkpoint.is_classifier:
                kind = "sequence classifier" if manifest.is_encoder else "language model's adapter"
                raise BadInput(f"{manifest.weights} is not a {kind}: give that folder as --model")
        else:
            checkpoint = Checkpoint(settings.model, settings)
        if checkpoint.is_classifier:
            from benchproof.backends.hf.classifier import TorchClassifier

            return TorchClassifier(checkpoint, settings, manifest)
        return CausalModel(checkpoint, settings, manifest)
    finally:
        gc.freeze()
        gc.enable()
