import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selftest.stats.builders import call, guarded, metrics, row, values


@given(st.lists(st.floats(0, 1e5), min_size=10, max_size=60))
def test_percentiles_against_numpy(latencies):
    got = values(row(i, calls=[call(latency_ms=ms)]) for i, ms in enumerate(latencies))
    want = np.percentile(latencies, [50, 95])
    assert [got["latency_p50_ms"], got["latency_p95_ms"]] == pytest.approx(want)


def test_p95_of_nine_calls_is_withheld():
    got = metrics(row(i, calls=[call(latency_ms=i, concurrency=i + 1)]) for i in range(9))
    assert got["latency_p50_ms"] == {"value": 4, "n": 9, "concurrency": 9}
    assert got["latency_p95_ms"] == {"value": None, "n": 9, "concurrency": 9}


@pytest.mark.parametrize(
    "fault", [{"batched": True}, {"attempts": 2}, {"error": ""}, {"rotation": 1}], ids=str
)
def test_calls_that_stay_out_of_timings(fault):
    fields = {
        "latency_p50_ms": "latency_ms",
        "ttft_p50_ms": "ttft_ms",
        "first_answer_p50_ms": "first_answer_ms",
        "decode_tokens_per_s": "decode_tokens_per_s",
    }
    kept = call(attempts=1, **{field: n for n, field in enumerate(fields.values())})
    left_out = call(concurrency=8, **dict.fromkeys(fields.values(), 99), **fault)
    got = metrics([row(0, "measured", calls=[kept, left_out])])
    for n, name in enumerate(fields):
        assert got[name] == {"value": n, "n": 1, "concurrency": 1}


def test_tokens_are_summed_over_a_case_and_null_if_any_count_is_unknown():
    turns = [call(prompt_tokens=10, output_tokens=1), call(prompt_tokens=20, batched=True)]
    single = [call(prompt_tokens=6, output_tokens=2), call(prompt_tokens=6, rotation=1)]
    got = values([row(0, calls=turns, wall_ms=5), row(1, calls=single, wall_ms=7)])
    assert (got["mean_prompt_tokens"], got["mean_output_tokens"]) == (18, None)
    assert got["mean_wall_ms"] == 6
    assert "mean_reasoning_tokens" not in got


def test_cost_is_null_if_any_case_that_paid_has_none():
    rows = [row(0, cost=0.5), row(1, "error", cost=0.25), row(2, "unsupported"), row(3, "error")]
    assert values(rows)["cost"] == 0.75
    assert values([*rows, row(4)])["cost"] is None
    assert values([*rows, row(4, "error", calls=[call()])])["cost"] is None


def test_option_mass():
    got = metrics(row(i, calls=[call(option_mass=m)]) for i, m in enumerate([0, 0.5, 1, None]))
    assert got["option_mass"] == {"value": 0.5, "n": 3, "below_half": 1}


def test_time_to_the_first_answer_ignores_cached_later_turns():
    turns = [call(first_answer_ms=9000), call(first_answer_ms=20)]
    assert values([row(0, calls=turns)])["first_answer_p50_ms"] == 9000


def test_cost_per_item_is_null_where_a_price_was_set_and_not_enough():
    assert values([row(0, cost=0.5), row(1, cost=0.25)])["cost_per_item"] == 0.375
    assert values([row(0, cost=0)])["cost_per_item"] == 0
    assert values([row(0, cost=0.5), row(1, cost=None)])["cost_per_item"] is None
    assert values([row(0, cost=None)])["cost_per_item"] is None


def test_wall_time_under_concurrency_says_so():
    alone, shared = (row(n, wall_ms=4, calls=[call(concurrency=n)]) for n in (1, 8))
    assert metrics([alone])["mean_wall_ms"] == {"value": 4, "n": 1}
    assert metrics([alone, shared])["mean_wall_ms"] == {"value": 4, "n": 2, "concurrency": 8}


def test_noisy_samples_are_timed_apart_and_unknown_readings_are_counted():
    def sample(ms, **states):
        made = call(latency_ms=ms, ttft_ms=ms, decode_tokens_per_s=ms, output_tokens=ms)
        rest = {"wall_ms": ms, "score": ms, "timed": True, "contention": guarded(**states)}
        return row(ms, "measured", calls=[made], **rest)

    got = metrics([sample(1, cpu="quiet"), sample(3, gpu="unknown"), sample(50, cpu="busy")])
    for name in ("latency_p50_ms", "ttft_p50_ms", "decode_tokens_per_s", "mean_wall_ms"):
        assert (got[name]["value"], got[f"noisy_{name}"]["value"]) == (2, 50)
    assert (got["measured_score"]["value"], got["mean_output_tokens"]["value"]) == (2, 18)
    assert got["noisy_samples"] == {"value": 1, "n": 3, "sources": {"cpu": 1}}
    assert got["unknown_contention"] == {"value": 1, "n": 3, "sources": {"gpu": 1}}
    assert values([sample(50, cpu="busy")])["latency_p50_ms"] is None
    assert "noisy_samples" not in values([row(0)])


def test_a_layers_calls_and_steps_are_counted():
    plain = row(0, calls=[call()])
    got = metrics([plain, row(1, calls=[call()] * 4, steps={"retry": 3})])
    assert got["mean_calls"] == {"value": 2.5, "n": 2}
    assert got["steps_retry"] == {"value": 3, "cases": 1, "n": 2}
    assert "mean_calls" not in values([plain])
