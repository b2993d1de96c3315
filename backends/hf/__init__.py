"""Models in the transformers format, run in this process."""

import gc

from benchproof.backends.base import Backend
from benchproof.errors import BadInput
from benchproof.settings import ModelSettings


def create(settings: ModelSettings) -> Backend:
    if not settings.model:
        raise BadInput("the hf backend needs --model: a hub id or a folder")
    # These imports make a million objects that all stay alive; collecting among them is wasted.
    gc.disable()
    try:
        from benchproof.backends.hf.causal import CausalModel
        from benchproof.backends.hf.checkpoint import Checkpoint

        return CausalModel(Checkpoint(settings.model, settings), settings)
    finally:
        gc.freeze()
        gc.enable()
