import math
import platform
import random
from collections import Counter
from types import SimpleNamespace

import pytest
import torch
import transformers
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchproof.backends.hf import generator as generators
from benchproof.backends.hf import padded, routing, sharing
from benchproof.backends.hf.generation import Generation, sampler
from benchproof.backends.hf.generator import Generator
from benchproof.backends.hf.onednn import pack_weights
from benchproof.backends.hf.routing import Router
from benchproof.backends.hf.slots import Slots
from benchproof.core.settings import ModelSettings
from selftest.tiny_models import FAMILIES, tiny_model

CPU = torch.device("cpu")
# So many that some rows end by themselves, at different steps.
ENDS = set(range(2, 18))
UNSHARED = {"bloom", "gpt_neo", "qwen3_5_text", "qwen3_next", "lfm2", "mamba", "rwkv"}
GREEDY = sampler(ModelSettings(), 0, CPU)
LLAMA = tiny_model("llama")


def make_rows(lengths=(1, 3, 9, 9, 14, 24, 33), limit=14, **sampling):
    rng, settings = random.Random(2), ModelSettings(**sampling)
    return [
        Generation(
            tuple(rng.randrange(20, 300) for _ in range(length)),
            limit + seed,
            sampler(settings, seed, CPU),
        )
        for seed, length in enumerate(lengths)
    ]


def generator_for(model, ends=ENDS):
    return Generator(Router(model), ends, getattr(model.config, "max_position_embeddings", None))


def after_its_trial(model):
    generator = generator_for(model, {299})
    assert generator.shares
    return generator


def run(model, rows, ends=ENDS, generator=None, shares=True):
    generator = generator or generator_for(model, ends)
    generator.shares &= shares
    steps = list(generator.run(rows))
    assert Counter(row for step in steps for row in step) == Counter(rows)
    return generator, steps


def plain_replies(model, rows, ends=ENDS):
    def reply(row):
        prompt = torch.tensor([row.prompt])
        options = {
            "max_new_tokens": row.limit,
            "eos_token_id": list(ends) or None,
            "do_sample": False,
        }
        whole = model.generate(prompt, attention_mask=torch.ones_like(prompt), **options)
        return whole[0, len(row.prompt) :].tolist()

    return [reply(row) for row in rows]


def watch_shapes(model):
    shapes = []

    def note(_, __, inputs):
        if (mask := inputs.get("attention_mask")) is not None and mask.dim() == 2:
            shapes.append(tuple(mask.shape))

    model.register_forward_pre_hook(note, with_kwargs=True)
    return shapes


def watch_tokens(model):
    """The shape of each pass's tokens."""
    shapes = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, x: shapes.append(x[0].shape))
    return shapes


def with_shared_openings(rows):
    """Most share an opening, some a second part, and the last two are samples of one prompt."""
    opening, second = tuple(range(30, 42)), tuple(range(50, 57))
    for index, row in enumerate(rows[1:]):
        row.prompt = opening + second * (index % 2) + row.prompt
    rows[-1].prompt = rows[-2].prompt
    return rows


@pytest.fixture
def tight(monkeypatch):
    """Limits that a few short rows reach."""
    monkeypatch.setitem(routing._BUDGET, "cpu", 24)
    monkeypatch.setitem(sharing._MAX_ROWS, "cpu", 4)
    monkeypatch.setattr(sharing, "_LEAST_SAVING", 4)
    monkeypatch.setattr(sharing, "_ROOM", 5)


def limit_cache(monkeypatch, tokens):
    # Two layers of keys and values, in two heads of sixteen numbers.
    monkeypatch.setattr(generators, "cache_bytes", lambda _: tokens * (2 * 2 * 2 * 16 * 4))


@pytest.mark.parametrize("family", FAMILIES)
def test_greedy_replies_in_a_batch_equal_those_of_generate(family, tight):
    model, rows = tiny_model(family), with_shared_openings(make_rows())
    generator, _ = run(model, rows)
    assert [(row.fault, row.reply) for row in rows] == [
        (None, r) for r in plain_replies(model, rows)
    ]
    used = {path for path, count in generator.used.items() if count}
    if family in ("mistral", "phi3"):
        # Their longer rows pass a window that the tree cannot mask, or change their frequencies.
        assert used > {"prefix-tree"}
    elif family in UNSHARED:
        assert "prefix-tree" not in used
        assert ("padded-batch" in used) is (family != "rwkv")
    else:
        assert used == {"prefix-tree"}


@pytest.mark.parametrize("family", FAMILIES)
def test_packed_weights_change_no_reply_and_no_path(family, tight):
    plain, packed = tiny_model(family), tiny_model(family)
    pack_weights(packed)
    assert packed.get_memory_footprint() == plain.get_memory_footprint()
    rows = with_shared_openings(make_rows())
    used = run(packed, rows)[0].used
    assert [row.reply for row in rows] == plain_replies(plain, rows)
    assert used == run(plain, with_shared_openings(make_rows()))[0].used


@pytest.mark.skipif(platform.machine() != "x86_64", reason="oneDNN is used only on x86")
def test_a_weight_that_is_tied_or_read_is_not_kept_packed():
    plain, model = (tiny_model("llama", tie_word_embeddings=True) for _ in range(2))
    pack_weights(model)
    read = model.model.layers[0].mlp.up_proj.weight
    assert torch.equal(read, plain.model.layers[0].mlp.up_proj.weight)
    assert model.lm_head.weight is model.model.embed_tokens.weight
    assert sum(each.is_mkldnn for each in model.parameters()) == 2 * 7 - 1


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    prompts=st.lists(st.lists(st.integers(20, 21), min_size=1, max_size=9), min_size=1, max_size=7),
    cache_tokens=st.integers(60, 120),
)
def test_any_conversations_in_any_memory(tight, monkeypatch, prompts, cache_tokens):
    limit_cache(monkeypatch, cache_tokens)
    generator = generator_for(LLAMA)
    for _ in range(2):
        rows = [
            Generation(tuple(p), 1 + n, GREEDY, goes_on="likely") for n, p in enumerate(prompts)
        ]
        run(LLAMA, rows, generator=generator)
        assert [row.reply for row in rows] == plain_replies(LLAMA, rows)
        prompts = [(*row.prompt, *row.reply[: n % 4], 22) for n, row in enumerate(rows)]
    assert generator.used == {"prefix-tree": 2 * len(rows)}


def test_shots_samples_and_earlier_turns_are_computed_once(tight):
    model, shots = tiny_model("gemma3_text"), tuple(range(20, 120))
    generator, shapes = after_its_trial(model), watch_tokens(model)
    prompts = [(*shots, 150 + n, 7, 8) for n in range(2) for _ in range(2)]
    first = [Generation(prompt, 6, GREEDY, goes_on="maybe") for prompt in prompts]
    run(model, first, generator=generator)
    assert sum(map(math.prod, shapes)) == 100 + 2 * 3 + 4 * 5
    shapes.clear()
    second = [Generation((*row.prompt, *row.reply, 9, 9), 6, GREEDY) for row in first[::2]]
    run(model, second, generator=generator)
    # The three tokens that two samples shared were in the pool, and the tree has one such branch.
    assert sum(map(math.prod, shapes)) <= 2 * 3 + 2 * 3 + 2 * 5
    assert [row.reply for row in second] == plain_replies(model, second, {299})


def test_a_finished_rows_place_goes_to_a_waiting_one(tight):
    model, rows = tiny_model("llama"), make_rows(lengths=[2, 3, 4, 5, 6, 7], limit=4)
    rows[0].limit = 30
    generator, shapes = after_its_trial(model), watch_tokens(model)
    _, steps = run(model, rows, generator=generator)
    assert steps[-1] == rows[:1]
    assert [count for count, width in shapes if width == 1][:7] == [4] * 6 + [3]


def test_shared_replies_that_outgrow_the_memory_wait_their_turn(tight, monkeypatch):
    model, rows = tiny_model("llama"), make_rows(lengths=[3, 4, 5, 6], limit=24)
    limit_cache(monkeypatch, 100)
    generator, sizes, resize = after_its_trial(model), [], Slots.resize
    monkeypatch.setattr(Slots, "resize", lambda s, *size: (sizes.append(size), resize(s, *size)))
    run(model, rows, generator=generator)
    assert generator.used == {"prefix-tree": 4}
    assert [row.reply for row in rows] == plain_replies(model, rows, {299})
    assert sizes[0][0] == 4 > sizes[-1][0]
    assert max(map(math.prod, sizes)) <= 100


def test_attention_that_slots_cannot_give_falls_back_and_the_model_is_left_as_it_was():
    with_sinks = transformers.AutoConfig.for_model(
        "gpt_oss", **FAMILIES["qwen3"], vocab_size=300, num_local_experts=4
    )
    wrongly_scaled = tiny_model("llama")
    wrongly_scaled.model.layers[0].self_attn.register_forward_hook(
        lambda layer, _, out: (out[0] * (1 + (layer.config._attn_implementation != "sdpa")), None)
    )
    for model in (transformers.AutoModelForCausalLM.from_config(with_sinks).eval(), wrongly_scaled):
        usual = model.config._attn_implementation
        assert Router(model).path.name == "prefix-tree"
        assert not generator_for(model).shares
        assert model.config._attn_implementation == usual


def test_a_large_gpu_gets_a_large_cache(monkeypatch):
    model = SimpleNamespace(device=torch.device("cuda"), get_memory_footprint=lambda: 16 << 30)
    card = SimpleNamespace(total_memory=80 << 30)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: card)
    assert generators.cache_bytes(model) == 32 << 30


def test_the_trial_catches_a_model_that_reads_its_padding():
    model, rows = tiny_model("llama"), make_rows()
    model.register_forward_pre_hook(
        lambda _, args, inputs: (args, inputs | {"attention_mask": None}), with_kwargs=True
    )
    generator, _ = run(model, rows)
    assert generator.used == {"one-at-a-time": len(rows)}
    assert [row.reply for row in rows] == plain_replies(model, rows)


@pytest.mark.parametrize(
    ("family", "pads"), [("llama", True), ("qwen3_5_text", True), ("mamba", False)]
)
def test_half_precision(family, pads):
    generator = generator_for(tiny_model(family).to(torch.bfloat16))
    assert generator.padded.pads_exactly is pads
    assert generator.shares is (family == "llama")


def test_a_row_is_delivered_and_dropped_at_the_step_where_it_ends():
    model, rows = tiny_model("llama"), make_rows()
    shapes = watch_shapes(model)
    _, steps = run(model, rows, shares=False)
    assert {row.has_ended for row in rows} == {True, False}
    assert all(len(row.reply) == n for n, step in enumerate(steps, 1) for row in step)
    assert sum(count for count, _ in shapes[-len(steps) :]) == sum(len(row.reply) for row in rows)


def test_replies_that_outgrow_the_memory_go_on_in_smaller_batches(monkeypatch):
    model, rows = tiny_model("llama"), make_rows(lengths=[3, 4, 5, 6, 7, 8], limit=30)
    expected = plain_replies(model, rows, {299})
    limit_cache(monkeypatch, 80)
    monkeypatch.setattr(padded, "_FIRST_ROOM", 2)
    shapes = watch_shapes(model)
    run(model, rows, {299}, shares=False)
    assert [row.reply for row in rows] == expected
    assert max(count for count, _ in shapes) == 6
    assert max(count * width for count, width in shapes) <= 80


def test_padding_never_takes_a_batch_past_the_context():
    model, rows = tiny_model("gpt_neo", max_position_embeddings=48), make_rows()
    for row in rows:
        row.limit = 48 - len(row.prompt)
    run(model, rows, {299})
    assert [row.reply for row in rows] == plain_replies(model, rows, {299})


@pytest.mark.parametrize("family", ["llama", "qwen3_5_text"])
def test_a_sampled_reply_follows_its_seed_and_not_its_batch(family):
    model, sampling = tiny_model(family), {"temperature": 1.0, "top_p": 0.9, "top_k": 50}
    together, alone = make_rows(**sampling), make_rows(**sampling)
    for twins in (together, alone):
        twins[3].prompt = twins[2].prompt
    run(model, together)
    for row in reversed(alone):
        run(model, [row])
    assert [row.reply for row in together] == [row.reply for row in alone]
    assert together[2].reply[:4] != together[3].reply[:4]


@pytest.mark.parametrize(
    ("sampling", "weights"),
    [
        ({"temperature": 0}, [1, 0, 0, 0]),
        ({"temperature": 1}, [50, 30, 15, 5]),
        ({"temperature": 0.5}, [50**2, 30**2, 15**2, 5**2]),
        ({"temperature": 1, "top_k": 2}, [50, 30, 0, 0]),
        ({"temperature": 1, "top_p": 0.85}, [50, 30, 15, 0]),
        ({"temperature": 1, "min_p": 0.5}, [50, 30, 0, 0]),
    ],
)
def test_each_sampling_setting_shapes_the_draws(sampling, weights):
    choose, logits = sampler(ModelSettings(**sampling), 0, CPU), torch.tensor([50, 30, 15, 5]).log()
    drawn = Counter(choose(logits) for _ in range(2000))
    assert set(drawn) == {token for token, weight in enumerate(weights) if weight}
    shares = [weight / sum(weights) for weight in weights]
    assert [drawn[token] / 2000 for token in range(4)] == pytest.approx(shares, abs=0.03)


def test_a_fault_costs_only_the_rows_that_it_touches():
    model, rows = tiny_model("llama"), make_rows(lengths=[4, 5, 1000], limit=3)
    rows[0].prompt = (19, 19, 19, 19)
    model.get_input_embeddings().weight.data[19] = float("nan")
    rows[2].prompt += (300,)
    run(model, rows)
    assert "not finite" in str(rows[0].fault)
    assert (rows[1].fault, [rows[1].reply]) == (None, plain_replies(model, rows[1:2]))
    assert "generation failed" in str(rows[2].fault)
