"""A model that gives a row of numbers for each text, whichever runtime computes it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchproof.backends.base import Backend
from benchproof.backends.batching import Batcher, like_lengths
from benchproof.core.errors import BadInput, CallFailed
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Workload

# `input_ids` and whatever else the model reads, with a value for each token.
Inputs = Mapping[str, Sequence[int]]
Arrays = dict[str, NDArray[np.int64]]
Rows = NDArray[np.float64]

_TOKENS_A_PASS = 2048
# Sorted by length together. No more, so that cases with many texts each are saved as they go.
_TEXTS_A_ROUND = 512
_NOT_FINITE = "the outputs are not finite; if the model is in float16, try float32"
_TRIAL = ("No.", "The lift in the north wing has been stuck since Monday, and nobody has come.")


class Reader(Backend):
    concurrency = 256
    batches = True
    # The largest error that padding may cause in the trial, as a share of the largest output.
    tolerance = 5e-5
    # The length of a row, once the model is open.
    width = 0

    def __init__(self, settings: ModelSettings, padding: int | None) -> None:
        """`padding` is None where the model has no such token, and takes one text at a time."""
        if settings.prompt_template:
            raise BadInput(f"{settings.model} reads no prompt, so it takes no --prompt-template")
        self.model = settings.model
        self._padding = padding
        self._is_asked_to_think = settings.thinking == "on"
        self._batcher = Batcher(self._compute)
        self._pads = False
        self._paths: Counter[str] = Counter()

    def load(self) -> None:
        raise NotImplementedError

    def tokenize(self, *texts: str) -> Inputs:
        """One text or a pair, neither cut nor padded. A control token's spelling stays text."""
        raise NotImplementedError

    def outputs(self, arrays: Arrays) -> NDArray[Any]:
        raise NotImplementedError

    async def open(self, workload: Workload) -> None:
        self.load()
        trial = [self.tokenize(text) for text in _TRIAL]
        try:
            alone = np.concatenate([self._run([inputs]) for inputs in trial])
        except Exception as fault:
            raise BadInput(f"{self.model} fails on a short text: {fault}") from None
        self.width = alone.shape[1] if alone.ndim == 2 else 0
        self._pads = self._padding is not None and self._agrees_when_padded(trial, alone)

    async def close(self) -> None:
        await self._batcher.close()

    async def read(self, texts: Sequence[Inputs]) -> Rows:
        rows: Rows = await self._batcher.submit(texts)
        if not np.isfinite(rows).all():
            raise CallFailed(_NOT_FINITE)
        return rows

    def observed(self) -> JsonObject:
        return {"paths": dict(self._paths)}

    def remarks(self) -> list[str]:
        return ["cannot think"] * self._is_asked_to_think

    def _agrees_when_padded(self, trial: list[Inputs], alone: Rows) -> bool:
        """Some architectures read padding, and quantising on the fly mixes a batch's rows."""
        try:
            error = np.abs(self._run(trial) - alone).max()
        except Exception:
            # As an export does whose batch size is fixed.
            return False
        return bool(error <= self.tolerance * np.abs(alone).max())

    def _compute(self, calls: Sequence[Sequence[Inputs]]) -> Iterator[dict[int, Rows | Exception]]:
        """A text that several calls bring is read once."""
        places: dict[tuple[tuple[int, ...], ...], int] = {}
        texts: dict[int, Inputs] = {}
        wanted: dict[int, list[int]] = {}
        for index, call in enumerate(calls):
            keys = [tuple(map(tuple, inputs.values())) for inputs in call]
            wanted[index] = [places.setdefault(key, len(places)) for key in keys]
            texts.update(zip(wanted[index], call, strict=True))
            if len(texts) >= _TEXTS_A_ROUND or index == len(calls) - 1:
                yield from self._round(texts, wanted)
                places, texts, wanted = {}, {}, {}

    def _round(
        self, texts: dict[int, Inputs], wanted: dict[int, list[int]]
    ) -> Iterator[dict[int, Rows | Exception]]:
        lengths = {place: len(inputs["input_ids"]) for place, inputs in texts.items()}
        rows: dict[int, Rows] = {}
        for members in like_lengths(lengths, _TOKENS_A_PASS if self._pads else 0):
            rows.update(zip(members, self._run([texts[each] for each in members]), strict=True))
            self._paths["padded-batch" if self._pads else "one-at-a-time"] += len(members)
            done = [index for index, own in wanted.items() if all(each in rows for each in own)]
            yield {index: np.stack([rows[each] for each in wanted.pop(index)]) for index in done}

    def _run(self, batch: Sequence[Inputs]) -> Rows:
        shape = len(batch), max(len(inputs["input_ids"]) for inputs in batch)
        fill = {"input_ids": self._padding or 0}
        arrays = {name: np.full(shape, fill.get(name, 0), np.int64) for name in batch[0]}
        for row, inputs in enumerate(batch):
            for name, values in inputs.items():
                arrays[name][row, : len(values)] = values
        return np.asarray(self.outputs(arrays), np.float64)


def softmax(logits: NDArray[Any]) -> list[float]:
    weights = np.exp(logits - logits.max())
    return list((weights / weights.sum()).tolist())
