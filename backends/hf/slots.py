"""The keys and values of replies in progress, and the attention that reads them where they lie.

Prefixes that several rows share lie once in a pool, which all queries meet in one product. The
rest of each row lies in a slot with room to grow. One softmax covers both.
"""

import math
import mmap
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch.nn.functional import embedding_bag
from transformers import AttentionInterface

from benchproof.backends.hf.tree import States, sliding_window

_ATTENTION = "benchproof_slots"


@dataclass(frozen=True, eq=False)
class Piece:
    """A stretch of positions in which some rows have the same tokens, as they do before it."""

    start: int
    stop: int


@dataclass
class _Slot:
    pieces: Sequence[Piece]
    # The positions from `start` up to `stop` are the slot's own.
    start: int
    stop: int


class Slots:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._config = model.config.get_text_config()
        self._slots: list[_Slot] = []
        self._pieces: list[Piece] = []
        # Each layer's keys, then its values: [head, token, :] here, and [slot, head, token, :].
        self._pool: States = []
        self._own: States = []
        self.shape = (0, 0)

    def resize(self, count: int, width: int) -> None:
        """Makes room for `count` rows of `width` tokens, which is the only time that all move."""
        self.shape, rows, used = (count, width), len(self._slots), self._used
        if not rows:
            self._own = []
        for index, old in enumerate(self._own):
            self._own[index] = self._blank(old[0])
            self._own[index][:rows, :, :used] = old[:rows, :, :used]

    def add(self, pieces: Sequence[Piece], length: int, read: Callable[[slice], States]) -> None:
        """Gives the next slot to a row. `read` gives the states of some of its positions."""
        for piece in pieces:
            if piece not in self._pieces:
                states = read(slice(piece.start, piece.stop))
                pool = self._pool or [each[:, :0] for each in states]
                self._pool = [torch.cat(both, dim=1) for both in zip(pool, states, strict=True)]
                self._pieces.append(piece)
        slot = _Slot(pieces, pieces[-1].stop if pieces else 0, length)
        states = read(slice(slot.start, length))
        self._own = self._own or [self._blank(each) for each in states]
        for own, new in zip(self._own, states, strict=True):
            own[len(self._slots), :, : length - slot.start] = new
        self._slots.append(slot)

    def own_states(self, index: int) -> States:
        slot = self._slots[index]
        return [own[index, :, : slot.stop - slot.start].clone() for own in self._own]

    def remove(self, index: int) -> None:
        """The last row moves to this slot, so that those in use stay side by side."""
        last = self._slots.pop()
        if index < len(self._slots):
            self._slots[index], length = last, last.stop - last.start
            for own in self._own:
                own[index, :, :length] = own[len(self._slots), :, :length]

    def step(self, tokens: Sequence[int]) -> torch.Tensor:
        """Each row's logits after one more token."""
        self._drop_unused_pieces()
        starts = self._tensor([slot.start for slot in self._slots])
        positions = self._tensor([slot.stop for slot in self._slots])
        for slot in self._slots:
            slot.stop += 1
        self._places = (self._tensor(range(len(tokens))), slice(None), positions - starts)
        self._masks = self._make_masks(starts[:, None], positions[:, None])
        # Only for this pass: the model may be the caller's, and other paths need its own.
        decoder, usual = self._model.get_decoder(), self._config._attn_implementation
        decoder.set_attn_implementation(_ATTENTION)
        try:
            logits: torch.Tensor = self._model(
                input_ids=self._tensor(tokens)[:, None],
                position_ids=positions[:, None],
                use_cache=False,
                benchproof_slots=self,
            ).logits
        finally:
            decoder.set_attn_implementation(usual)
        return logits[:, -1]

    def attend(
        self, layer: int, query: torch.Tensor, new: States, softcap: float | None
    ) -> torch.Tensor:
        layer_types = getattr(self._config, "layer_types", None)
        mask = self._masks[layer_types[layer] if layer_types else "full_attention"]
        rows, both = len(query), slice(2 * layer, 2 * layer + 2)
        for own, each in zip(self._own[both], new, strict=True):
            own[self._places] = each[:, :, 0]
        pooled = self._pool[0].shape[1] if self._pool else 0
        keys, values = self._own[both]
        # The heads that share keys become the rows of one product.
        query = query.reshape(rows, keys.shape[1], -1, query.shape[-1])
        scores = (keys[:rows, :, : mask.shape[-1] - pooled] @ query.mT).mT
        if pooled:
            scores = torch.cat([_for_all_rows(query, self._pool[both][0].mT), scores], dim=-1)
        if softcap:
            scores = (scores / softcap).tanh() * softcap
        weights = (scores + mask).softmax(dim=-1).to(values.dtype)
        output = _weighted_sums(weights[..., pooled:], values)
        if pooled:
            output += _for_all_rows(weights[..., :pooled], self._pool[both][1])
        return output.reshape(rows, 1, -1, output.shape[-1])

    def _make_masks(self, starts: torch.Tensor, positions: torch.Tensor) -> dict[str, torch.Tensor]:
        depths = starts + torch.arange(self._used, device=starts.device)
        visible = depths <= positions
        if self._pieces:
            sees = [[piece in slot.pieces for piece in self._pieces] for slot in self._slots]
            sizes = self._tensor([piece.stop - piece.start for piece in self._pieces])
            pooled = torch.cat([torch.arange(p.start, p.stop) for p in self._pieces]).to(depths)
            visible = torch.cat([self._tensor(sees).repeat_interleave(sizes, 1), visible], dim=1)
            depths = torch.cat([pooled.expand(len(depths), -1), depths], dim=1)
        masks = {"full_attention": visible}
        if window := sliding_window(self._config):
            masks["sliding_attention"] = visible & (positions - depths < window)
        # In float32, which the softmax then is too.
        return {kind: each.float().log()[:, None, None] for kind, each in masks.items()}

    def _drop_unused_pieces(self) -> None:
        used = {piece for slot in self._slots for piece in slot.pieces}
        if len(used) < len(self._pieces):
            stays = self._tensor([p in used for p in self._pieces for _ in range(p.start, p.stop)])
            self._pool = [each[:, stays] for each in self._pool]
            self._pieces = [piece for piece in self._pieces if piece in used]

    @property
    def _used(self) -> int:
        return max((slot.stop - slot.start for slot in self._slots), default=0)

    def _blank(self, like: torch.Tensor) -> torch.Tensor:
        """Zeros, as a weight of 0 would not hide whatever else lay there."""
        shape = (self.shape[0], like.shape[0], self.shape[1], like.shape[-1])
        if not like.is_cpu or sys.platform != "linux":
            return like.new_zeros(shape)
        # Asked for all at once, pages come several times as fast as one by one.
        size = math.prod(shape) * like.dtype.itemsize
        pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_POPULATE)
        return torch.frombuffer(pages, dtype=like.dtype).view(shape)

    def _tensor(self, values: Sequence[Any]) -> torch.Tensor:
        return torch.tensor(values, device=self._model.device)


def _weighted_sums(weights: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """[row, head, :, token] times the first rows and tokens of [slot, head, token, :]."""
    if not (values.is_cpu and values.dtype == torch.float32):
        return weights @ values[: len(weights), :, : weights.shape[-1]]
    # Twice as fast as that many thin products.
    table, places = values.flatten(0, 2), _places_of(weights.shape, values.shape[2])
    each = weights.reshape(places.shape)
    return embedding_bag(places, table, mode="sum", per_sample_weights=each).view(
        *weights.shape[:-1], -1
    )


@lru_cache(maxsize=1)
def _places_of(shape: torch.Size, width: int) -> torch.Tensor:
    """For each weight, the place of its value. They are the same in every layer of a step."""
    rows, heads, sharers, tokens = shape
    starts = (torch.arange(rows * heads) * width).repeat_interleave(sharers)
    return starts[:, None] + torch.arange(tokens)


def _for_all_rows(each: torch.Tensor, shared: torch.Tensor) -> torch.Tensor:
    """[row, head, :, :] times [head, :, :], without a copy of the second for each row."""
    product = each.transpose(0, 1).flatten(1, 2) @ shared
    return product.view(len(shared), len(each), -1, shared.shape[-1]).transpose(0, 1)


def _attention(
    layer: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    benchproof_slots: Slots,
    scaling: float | None = None,
    softcap: float | None = None,
    position_ids: torch.Tensor | None = None,
    **others: Any,
) -> tuple[torch.Tensor, None]:
    # Such as sinks or a bias, whose absence half precision could hide from the trial.
    if attention_mask is not None or any(map(torch.is_tensor, others.values())):
        raise NotImplementedError("this attention has terms that slots do not know")
    query = query * (query.shape[-1] ** -0.5 if scaling is None else scaling)
    return benchproof_slots.attend(layer.layer_idx, query, [key, value], softcap), None


AttentionInterface.register(_ATTENTION, _attention)
