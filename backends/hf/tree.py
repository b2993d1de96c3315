"""Runs many prompts as one sequence in which every shared prefix appears once.

The prompts' tokens form a tree. A node's position is its depth, and the attention mask lets it
see only its ancestors, so each prompt's last node computes what that prompt alone would.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import DynamicCache

from benchproof.backends.hf.paths import ForwardPath, Scored, Tokens, forward, shared_length

# The keys and then the values of each layer, as [head, token, :].
States = list[torch.Tensor]


def sliding_window(config: Any) -> int | None:
    """That of the layers which take a mask of their own."""
    layer_types = getattr(config, "layer_types", None) or ()
    return config.sliding_window if "sliding_attention" in layer_types else None


@dataclass
class _Pass:
    """Nodes are numbered from the first cached one; `branch` is the path to the newest."""

    cached: int
    branch: list[int]
    branch_tokens: Tokens
    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    # For each run of new nodes: where it starts and ends, and the nodes above it.
    segments: list[tuple[int, int, list[int]]] = field(default_factory=list)
    # For each row of logits that is wanted: its prompt, and its node among the new ones.
    indices: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)

    def grow(self, prompt: Tokens, shared: int) -> None:
        start = self.cached + len(self.tokens)
        end = start + len(prompt) - shared
        ancestors = self.branch[:shared]
        self.segments.append((start, end, ancestors))
        self.tokens += prompt[shared:]
        self.depths += range(shared, len(prompt))
        self.branch, self.branch_tokens = [*ancestors, *range(start, end)], prompt


class PrefixTree(ForwardPath):
    """The last branch stays cached between passes and batches, so no prefix is computed twice."""

    name = "prefix-tree"

    def __init__(self, model: Any) -> None:
        self.model = model
        self._window = sliding_window(model.config.get_text_config())
        self._cache: Any = None
        self._cached_tokens: Tokens = ()
        self._cached_nodes: list[int] = []
        # The nodes of each prompt that the last pass finished.
        self._finished: dict[int, list[int]] = {}

    def run(self, prompts: Sequence[Tokens], tails: Sequence[int], budget: int) -> Iterator[Scored]:
        # Sorted, each prompt shares the most with the one before it.
        waiting = deque(sorted(range(len(prompts)), key=prompts.__getitem__))
        # The first position of each prompt whose logits are still wanted.
        wanted = [len(prompt) - tail for prompt, tail in zip(prompts, tails, strict=True)]
        while waiting:
            tree = self._start_pass(prompts[waiting[0]][: wanted[waiting[0]]])
            while waiting and (room := budget - len(tree.tokens)):
                index = waiting[0]
                prompt, first = prompts[index], wanted[index]
                shared = shared_length(tree.branch_tokens, prompt)
                if first < shared and tree.branch[first] < tree.cached:
                    # The cache has keys and values, but no logits.
                    shared = first
                # Any rest follows from the cache, which bounds the mask for any prompt.
                tree.grow(prompt[: shared + room], shared)
                tree.indices += [index] * len(tree.branch[first:])
                tree.columns += [node - tree.cached for node in tree.branch[first:]]
                wanted[index] = max(first, len(tree.branch))
                if len(tree.branch) == len(prompt):
                    self._finished[waiting.popleft()] = tree.branch
            logits = self._compute(tree)
            if tree.indices:
                yield tree.indices, logits

    def states(self, index: int, positions: slice) -> States:
        """Those of a prompt whose last logits `run` has just given."""
        return [each[0] for each in self._select(self._finished[index][positions])]

    def graft(self, tokens: Tokens, start: int, states: States, budget: int) -> None:
        """Makes `tokens` the cached branch, given their `states` from `start` on."""
        if shared_length(self._cached_tokens, tokens) < start:
            list(self.run([tokens[:start]], [1], budget))
        self._start_pass(tokens[:start])
        for layer, (keys, values) in enumerate(zip(states[::2], states[1::2], strict=True)):
            self._cache.update(keys[None], values[None], layer)
        self._cached_tokens, self._cached_nodes = tokens, list(range(len(tokens)))

    def _select(self, nodes: list[int]) -> States:
        cached = [each for layer in self._cache.layers for each in (layer.keys, layer.values)]
        first = nodes[0] if nodes else 0
        if nodes == list(range(first, first + len(nodes))):
            return [each.narrow(-2, first, len(nodes)) for each in cached]
        places = torch.tensor(nodes, device=self.model.device)
        return [each.index_select(-2, places) for each in cached]

    def _start_pass(self, first: Tokens) -> _Pass:
        kept = shared_length(self._cached_tokens, first)
        # Until this pass has succeeded, the cache is not to be trusted.
        self._cached_tokens, self._finished = (), {}
        if kept:
            states = iter(self._select(self._cached_nodes[:kept]))
            for layer in self._cache.layers:
                layer.keys, layer.values = next(states), next(states)
        else:
            # Made without the configuration, it keeps every position in sliding layers too.
            self._cache = DynamicCache()
        return _Pass(kept, list(range(kept)), first[:kept])

    def _compute(self, tree: _Pass) -> torch.Tensor:
        device = self.model.device
        # A node that several prompts want passes the output layer once.
        columns = {column: row for row, column in enumerate(dict.fromkeys(tree.columns or [-1]))}
        output = forward(
            self.model,
            [0] * len(columns),
            list(columns),
            input_ids=torch.tensor([tree.tokens], device=device),
            position_ids=torch.tensor([tree.depths], device=device),
            attention_mask=self._masks(tree),
            cache=self._cache,
            use_cache=True,
        )
        self._cached_tokens, self._cached_nodes = tree.branch_tokens, tree.branch
        logits: torch.Tensor = output.logits[0]
        is_repeated = len(columns) < len(tree.columns)
        return logits[[columns[column] for column in tree.columns]] if is_repeated else logits

    def _masks(self, tree: _Pass) -> Any:
        depths = torch.tensor([*range(tree.cached), *tree.depths])
        visible = torch.zeros(len(tree.tokens), len(depths), dtype=torch.bool)
        for start, end, ancestors in tree.segments:
            rows = slice(start - tree.cached, end - tree.cached)
            visible[rows, ancestors] = True
            visible[rows, start:end] = torch.ones(end - start, end - start, dtype=torch.bool).tril()
        if self._window is None:
            return self._additive(visible)
        near = depths[tree.cached :, None] - depths[None, :] < self._window
        return {
            "full_attention": self._additive(visible),
            "sliding_attention": self._additive(visible & near),
        }

    def _additive(self, visible: torch.Tensor) -> torch.Tensor:
        dtype, hidden = self.model.dtype, ~visible.to(self.model.device)
        mask = torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, torch.finfo(dtype).min)
        return mask[None, None]
