"""Models in the transformers format, run in this process."""

from typing import TYPE_CHECKING

from benchproof.backends.base import Backend
from benchproof.backends.hf.better_jev import JevManifest, find_manifest
from benchproof.backends.hf.embedding_files import listed_modules
from benchproof.backends.hf.spec import HfSettings
from benchproof.backends.label_texts import refuse_template
from benchproof.core.errors import BadInput

if TYPE_CHECKING:
    from benchproof.backends.hf.checkpoint import Checkpoint


def create(settings: HfSettings) -> Backend:
    if not settings.model:
        raise BadInput("the hf backend needs --model: a hub id or a folder")
    manifest = find_manifest(settings.model)
    if settings.calibrated and not (manifest and manifest.temperature):
        raise BadInput(
            f"{settings.model} has no manifest.json with a temperature: leave out --calibrated"
        )
    from benchproof.backends.hf.checkpoint import StoredCheckpoint, quietly

    with quietly():
        if not manifest:
            return backend_for(StoredCheckpoint(settings.model, settings), settings)
        checkpoint = StoredCheckpoint(str(manifest.weights), settings, manifest.base_model)
        if manifest.is_encoder != checkpoint.is_classifier:
            kind = "sequence classifier" if manifest.is_encoder else "language model's adapter"
            raise BadInput(f"{manifest.weights} is not a {kind}: give that folder as --model")
        return backend_for(checkpoint, settings, manifest)


def backend_for(
    checkpoint: "Checkpoint", settings: HfSettings, manifest: JevManifest | None = None
) -> Backend:
    if checkpoint.is_classifier:
        from benchproof.backends.hf.classifier import TorchClassifier

        return TorchClassifier(checkpoint, settings, manifest)
    if not manifest and listed_modules(checkpoint):
        from benchproof.backends.hf.embedding import Embedder

        return Embedder(checkpoint, settings)
    refuse_template(settings)
    if checkpoint.is_seq2seq:
        from benchproof.backends.hf.seq2seq import Seq2SeqModel

        return Seq2SeqModel(checkpoint, settings)
    if checkpoint.is_bare_encoder:
        raise BadInput(
            f"{settings.model} is an encoder with no head, and no modules.json to say how it "
            "pools: save it with sentence-transformers, or fine-tune it as a classifier"
        )
    from benchproof.backends.hf.causal import CausalModel

    return CausalModel(checkpoint, settings, manifest)
