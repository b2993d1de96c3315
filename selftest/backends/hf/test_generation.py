import random
from collections import Counter

import pytest
import torch

from benchproof.backends.hf import generation
from benchproof.backends.hf.generation import Generation, Generator, sampler
from benchproof.core.settings import ModelSettings
from selftest.tiny_models import FAMILIES, tiny_model

CPU = torch.device("cpu")
# So many that some rows end by themselves, at different steps.
ENDS = set(range(2, 18))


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


def run(model, rows, ends=ENDS):
    generator = Generator(model, ends, getattr(model.config, "max_position_embeddings", None))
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
    model.register_forward_pre_hook(
        lambda _, __, inputs: shapes.append(tuple(inputs["attention_mask"].shape)), with_kwargs=True
    )
    return shapes


@pytest.mark.parametrize("family", FAMILIES)
def test_greedy_replies_in_a_batch_equal_those_of_generate(family):
    model, rows = tiny_model(family), make_rows()
    generator, _ = run(model, rows)
    assert [(row.fault, row.reply) for row in rows] == [
        (None, r) for r in plain_replies(model, rows)
    ]
    assert bool(generator.used["padded-batch"]) is (family != "rwkv")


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
    assert Generator(tiny_model(family).to(torch.bfloat16), ENDS, None).pads_exactly is pads


def test_a_row_is_delivered_and_dropped_at_the_step_where_it_ends():
    model, rows = tiny_model("llama"), make_rows()
    shapes = watch_shapes(model)
    _, steps = run(model, rows)
    assert {row.has_ended for row in rows} == {True, False}
    assert all(len(row.reply) == n for n, step in enumerate(steps, 1) for row in step)
    assert sum(count for count, _ in shapes[-len(steps) :]) == sum(len(row.reply) for row in rows)


def test_replies_that_outgrow_the_memory_go_on_in_smaller_batches(monkeypatch):
    model, rows = tiny_model("llama"), make_rows(lengths=[3, 4, 5, 6, 7, 8], limit=30)
    expected = plain_replies(model, rows, {299})
    # Two layers of keys and values, in two heads of sixteen numbers.
    monkeypatch.setitem(generation._CACHE_BYTES, "cpu", 80 * (2 * 2 * 2 * 16 * 4))
    monkeypatch.setattr(generation, "_FIRST_ROOM", 2)
    shapes = watch_shapes(model)
    run(model, rows, {299})
    assert [row.reply for row in rows] == expected
    assert max(count for count, _ in shapes) == 6
    assert max(count * width for count, width in shapes) <= 80


def test_padding_never_takes_a_batch_past_the_context():
    model, rows = tiny_model("gpt_neo", max_position_embeddings=48), make_rows()
    for row in rows:
        row.limit = 48 - len(row.prompt)
    run(model, rows, {299})
    assert [row.reply for row in rows] == plain_replies(model, rows, {299})


def test_a_sampled_reply_follows_its_seed_and_not_its_batch():
    model, sampling = tiny_model("qwen3_5_text"), {"temperature": 1.0, "top_p": 0.9, "top_k": 50}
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
