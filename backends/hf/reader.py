"""What a classifier and an embedding model share when torch runs them."""

from typing import Any

import torch

from benchproof.backends.hf.checkpoint import Checkpoint
from benchproof.backends.hf.routing import tolerance_of
from benchproof.backends.reading import Arrays, Inputs, Reader
from benchproof.core.json_types import JsonObject


class TorchReader(Reader):
    name = "hf"
    checkpoint: Checkpoint
    auto_class: Any
    weights: Any = None

    def load(self) -> None:
        self.weights = self.checkpoint.load(self.auto_class)
        self.tolerance = tolerance_of(self.weights)

    async def close(self) -> None:
        await super().close()
        self.weights = None
        self.checkpoint.unload()

    def identity(self) -> JsonObject:
        return self.checkpoint.identity | super().identity()

    def remarks(self) -> list[str]:
        return [*self.checkpoint.remarks(), *super().remarks()]

    def tokenize(self, *texts: str) -> Inputs:
        # As lists, because the tokenizer takes an empty second text for none.
        encoded = self.checkpoint.tokenizer(
            *([text] for text in texts), truncation=False, split_special_tokens=True, verbose=False
        )
        return {name: rows[0] for name, rows in encoded.items()}

    def tensors(self, arrays: Arrays) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(a).to(self.weights.device) for name, a in arrays.items()}
