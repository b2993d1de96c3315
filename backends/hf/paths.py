"""Ways to get logits for many prompts that do not rely on an attention mask."""

import copy
import inspect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch

from benchproof.backends.batching import like_lengths
from benchproof.backends.spans import Tokens as Tokens

# Rows of logits, and the index of the prompt that each is for. A prompt's rows come in order.
Scored = tuple[list[int], torch.Tensor]

NOT_FINITE = "the logits are not finite; if the dtype is float16, try bfloat16"

# What an extra forward pass costs, in tokens.
_PASS_OVERHEAD = 32
# Rows of logits at a time. Those of a whole long text would take gigabytes.
_MOST_LOGITS = 512


@dataclass(eq=False)
class ForwardPath:
    name: ClassVar[str]
    model: Any

    def run(self, prompts: Sequence[Tokens], tails: Sequence[int], budget: int) -> Iterator[Scored]:
        """The logits after each of a prompt's last `tails` tokens, in passes of about `budget`."""
        raise NotImplementedError


def accepted(model: Any, **optional: Any) -> dict[str, Any]:
    """Those of these inputs that the model's forward pass takes."""
    known = inspect.signature(model.forward).parameters
    return {name: value for name, value in optional.items() if name in known}


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def forward(model: Any, rows: Sequence[int], columns: Sequence[int], **inputs: Any) -> Any:
    """A forward pass whose output layer sees only the given positions.

    It is the model's own `forward`, so whatever scales or caps the logits still applies.
    """
    return _through_head(model, lambda states: states[list(rows), list(columns)], inputs)


def _through_head(model: Any, choose: Any, inputs: dict[str, Any]) -> Any:
    def swap(_: object, arguments: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
        return (choose(arguments[0]).unsqueeze(0), *arguments[1:])

    with model.get_output_embeddings().register_forward_pre_hook(swap):
        return model(**inputs)


class OneAtATime(ForwardPath):
    """The definition of the right answer, against which the other paths are checked."""

    name = "one-at-a-time"

    def run(self, prompts: Sequence[Tokens], tails: Sequence[int], budget: int) -> Iterator[Scored]:
        for index, (prompt, tail) in enumerate(zip(prompts, tails, strict=True)):
            if tail > _MOST_LOGITS:
                yield from _padded_pass(self.model, {index: prompt}, tails, use_cache=False)
                continue
            tokens = torch.tensor([prompt], device=self.model.device)
            trim = accepted(self.model, logits_to_keep=tail)
            logits = self.model(input_ids=tokens, use_cache=False, **trim).logits
            yield [index] * tail, logits[0, -tail:]


class PaddedBatch(ForwardPath):
    """Padding goes on the right, where it cannot reach a causal model's earlier positions."""

    name = "padded-batch"

    def run(self, prompts: Sequence[Tokens], tails: Sequence[int], budget: int) -> Iterator[Scored]:
        return _from_start(self.model, prompts, tails, range(len(prompts)), budget)


class PrefixCache(ForwardPath):
    """Runs a shared prefix once, then continues from copies of the state that it left."""

    name = "prefix-cache"

    def __init__(self, model: Any, overhead: int = _PASS_OVERHEAD) -> None:
        self.model = model
        self._overhead = overhead
        self._kept: tuple[Tokens, Any] = ((), None)

    def run(self, prompts: Sequence[Tokens], tails: Sequence[int], budget: int) -> Iterator[Scored]:
        unshared = []
        # The tokens whose logits are wanted stay each prompt's own.
        heads = [prompt[:-tail] for prompt, tail in zip(prompts, tails, strict=True)]
        for length, members in self._groups(heads):
            if not length:
                unshared += members
                continue
            state = self._state_after(prompts[members[0]][:length])
            # Copies of the state count for memory.
            widths = {index: len(prompts[index]) - length + length // 16 for index in members}
            for batch in like_lengths(widths, budget):
                copies = copy.deepcopy(state)
                copies.reorder_cache(
                    torch.zeros(len(batch), dtype=torch.long, device=self.model.device)
                )
                endings = {index: prompts[index][length:] for index in batch}
                yield from _padded_pass(self.model, endings, tails, cache=copies, use_cache=True)
        yield from _from_start(self.model, prompts, tails, unshared, budget)

    def _state_after(self, prefix: Tokens) -> Any:
        if self._kept[0] != prefix:
            tokens = torch.tensor([prefix], device=self.model.device)
            output = forward(self.model, [0], [-1], input_ids=tokens, use_cache=True)
            self._kept = (prefix, output.cache)
        return self._kept[1]

    def _groups(self, prompts: Sequence[Tokens]) -> list[tuple[int, list[int]]]:
        """Split the sorted prompts into the runs whose shared prefixes save the most tokens."""
        order = sorted(range(len(prompts)), key=prompts.__getitem__)
        # For the first n prompts: tokens saved, where their last run starts, and its prefix.
        best = [(0, 0, 0)]
        shared_with_previous = [0]
        for end, index in enumerate(order):
            if end:
                shared_with_previous.append(shared_length(prompts[order[end - 1]], prompts[index]))
            choice, length = (best[end][0], end, 0), len(prompts[index])
            for start in range(end - 1, -1, -1):
                length = min(length, shared_with_previous[start + 1])
                saved = best[start][0] + length * (end - start) - self._overhead
                if saved > choice[0]:
                    choice = (saved, start, length)
            best.append(choice)
        groups, end = [], len(order)
        while end:
            _, start, length = best[end]
            groups.append((length, order[start:end]))
            end = start
        return groups[::-1]


def _from_start(
    model: Any, prompts: Sequence[Tokens], tails: Sequence[int], members: Iterable[int], budget: int
) -> Iterator[Scored]:
    for batch in like_lengths({index: len(prompts[index]) for index in members}, budget):
        rows = {index: prompts[index] for index in batch}
        yield from _padded_pass(model, rows, tails, use_cache=False)


def _padded_pass(
    model: Any, rows: dict[int, Tokens], tails: Sequence[int], **inputs: Any
) -> Iterator[Scored]:
    width = max(map(len, rows.values()))
    padded = [[*row, *[row[-1]] * (width - len(row))] for row in rows.values()]
    tokens = torch.tensor(padded, device=model.device)
    indices = [index for index in rows for _ in range(tails[index])]
    chunks: list[torch.Tensor] = []

    def first_chunk(states: torch.Tensor) -> torch.Tensor:
        ends = zip(states, rows.items(), strict=True)
        wanted = [each[len(row) - tails[index] : len(row)] for each, (index, row) in ends]
        chunks.extend(torch.split(torch.cat(wanted), _MOST_LOGITS))
        return chunks.pop(0)

    inputs["input_ids"] = tokens
    for start in range(0, len(indices), _MOST_LOGITS):
        output = _through_head(model, (lambda _: chunks.pop(0)) if start else first_chunk, inputs)
        yield indices[start : start + _MOST_LOGITS], output.logits[0]
        # A pass over one token takes each later chunk to the output layer.
        inputs = {"input_ids": tokens[:1, :1], "use_cache": False}
