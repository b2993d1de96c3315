import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchproof.backends.hf import paths, routing
from benchproof.backends.hf.paths import PrefixCache
from benchproof.backends.hf.routing import CACHE_PROVEN, Router
from benchproof.backends.hf.tree import PrefixTree
from selftest.tiny_models import FAMILIES, tiny_model

TREE = {"prefix-tree"}
EXPECTED_PATHS = {
    "mistral": {"prefix-tree", "one-at-a-time"},
    "phi3": {"prefix-tree", "one-at-a-time"},
    "bloom": {"prefix-cache"},
    "gpt_neo": {"prefix-cache"},
    "qwen3_5_text": {"prefix-cache"},
    "qwen3_next": {"prefix-cache"},
    "lfm2": {"prefix-cache"},
    "mamba": {"padded-batch"},
    "rwkv": {"padded-batch"},
}


def branching_prompts():
    rng = random.Random(1)

    def tokens(count):
        return tuple(rng.randrange(3, 300) for _ in range(count))

    opening = tokens(5)
    questions = [opening + tokens(length) for length in (20, 45, 70)]
    prompts = [question + tokens(rng.randint(1, 14)) for question in questions for _ in range(5)]
    prompts += [prompts[0], prompts[6][:-1], tokens(1), tokens(150)]
    rng.shuffle(prompts)
    return prompts


def largest_error(model, prompts, passes, tails=None):
    found = [[] for _ in prompts]
    for indices, rows in passes:
        for index, row in zip(indices, rows, strict=True):
            found[index].append(row)
    assert [len(rows) for rows in found] == (tails or [1] * len(prompts))
    with torch.inference_mode():
        plain = [model(torch.tensor([prompt])).logits[0] for prompt in prompts]
        return max(
            (torch.stack(rows).log_softmax(1) - whole[-len(rows) :].log_softmax(1)).abs().max()
            for rows, whole in zip(found, plain, strict=True)
        )


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_takes_a_path_that_equals_plain_forward_passes(family, monkeypatch):
    monkeypatch.setitem(routing._BUDGET, "cpu", 64)
    model, prompts = tiny_model(family), branching_prompts()
    router = Router(model)
    assert largest_error(model, prompts, router.run(prompts)) < 1e-4
    # The second batch starts from whatever the first left in the cache.
    monkeypatch.setattr(paths, "_MOST_LOGITS", 16)
    prompts = prompts[::-2]
    tails = [min(len(prompt), 1 + 3 * n) for n, prompt in enumerate(prompts)]
    assert largest_error(model, prompts, router.run(prompts, tails), tails) < 1e-4
    assert set(router.used) == EXPECTED_PATHS.get(family, TREE)


def test_every_family_trusted_in_half_precision_is_proven_above():
    assert all(EXPECTED_PATHS[family] == {"prefix-cache"} for family in CACHE_PROVEN)


@pytest.mark.parametrize(
    ("family", "path"),
    [("llama", "prefix-tree"), ("qwen3_5_text", "prefix-cache"), ("bloom", "padded-batch")],
)
def test_half_precision(family, path):
    assert Router(tiny_model(family).to(torch.bfloat16)).path.name == path


def test_the_trial_catches_a_model_that_ignores_the_positions_it_is_given():
    model = tiny_model("llama")
    model.register_forward_pre_hook(
        lambda _, args, inputs: (args, inputs | {"position_ids": None}), with_kwargs=True
    )
    assert Router(model).path.name == "prefix-cache"


LLAMA = tiny_model("llama")


@pytest.mark.parametrize("path", [PrefixTree, lambda model: PrefixCache(model, overhead=0)])
@given(
    prompts=st.lists(
        st.lists(st.integers(3, 4), min_size=1, max_size=8).map(tuple), min_size=1, max_size=6
    ),
    budget=st.integers(1, 20),
    rng=st.randoms(),
)
def test_any_prompts_and_any_budget(path, prompts, budget, rng):
    with torch.inference_mode():
        tails = [rng.randint(1, len(prompt)) for prompt in prompts]
        passes = path(LLAMA).run(prompts, tails, budget)
        assert largest_error(LLAMA, prompts, passes, tails) < 1e-4


def test_a_shared_prefix_is_computed_once_across_passes_and_batches():
    model, computed = tiny_model("llama"), []
    model.get_input_embeddings().register_forward_hook(
        lambda _, x, y: computed.append(x[0].numel())
    )
    tree, prefix = PrefixTree(model), tuple(range(3, 103))
    with torch.inference_mode():
        for first in (110, 120):
            list(tree.run([(*prefix, first + n, 7, 8) for n in range(10)], [1] * 10, budget=16))
    assert sum(computed) == 100 + 20 * 3
