import random

import pytest

from benchproof.records import Metric
from benchproof.stats.quantiles import quantile
from benchproof.suites.speed.suite import ENGINE, LATENCY, THROUGHPUT
from selftest.suites.reports import row_with, texts

WARM_UP = {"verb": "chat", "extra": {"warm_up": True}, "latency_ms": 9e6, "ttft_ms": 9e6}
NOISY = {"contention": {"noisy": True}}


def call(**changes):
    timings = {"latency_ms": 10.0, "ttft_ms": 500.0, "decode_tokens_per_s": 40.0}
    tokens = {"prompt_tokens": 1000, "output_tokens": 200, "cached_tokens": 0}
    return {
        k: v for k, v in ({"verb": "chat"} | timings | tokens | changes).items() if v is not None
    }


def row(calls, facts=(), **more):
    usual = {"in_process": False, "same_prompt": True, "reply_tokens": 200, "length": 1000}
    facts = usual | dict(facts)
    return row_with(
        **{"outcome": "measured"} | more, timed=True, calls=[WARM_UP, *calls], facts=facts
    )


def burst(calls, seconds=1.0, prices=(), **more):
    prices = dict.fromkeys(("hourly_price", "input_price", "output_price")) | dict(prices)
    return row(calls, {"clients": 16, "slots": 4, "seconds": seconds, "prices": prices}, **more)


def values(suite, *rows):
    return {name: metric["value"] for name, metric in suite.report(rows).metrics.items()}


def test_first_calls_of_different_starts_are_not_averaged():
    first = row([call(verb="decide")], {"open_ms": 800.0, "first_call_ms": 50.0})
    resumed = row([call()], {"open_ms": 900.0, "first_call_ms": 220.0})
    assert values(LATENCY, first, first)["first_call_ms"] == 50
    both = values(LATENCY, first, resumed)
    assert (both["open_ms"], both["first_call_ms"]) == (850, None)


def test_intervals_are_the_textbook_order_statistics():
    assert quantile(range(1, 101), 0.5, "ms") == Metric(
        value=50.5, unit="ms", low=40, high=61, n=100
    )
    assert quantile(range(71), 0.95, "ms").high is None
    assert quantile(range(72), 0.95, "ms").high == 71
    assert quantile(range(5), 0.5, "ms").low is None


@pytest.mark.parametrize("share", [0.5, 0.95])
def test_intervals_cover_the_true_quantile(share):
    rng = random.Random(1)
    found = [quantile([rng.random() for _ in range(80)], share, "ms") for _ in range(500)]
    assert 0.94 <= sum(each["low"] <= share <= each["high"] for each in found) / 500 < 0.995


def test_latency_leaves_out_what_would_mislead_and_counts_it():
    spoilt = [call(latency_ms=1.0, cached_tokens=999), call(latency_ms=2.0, attempts=2)]
    # The second has only a chat template's opening from the cache.
    sound = [call(), call(cached_tokens=24), call(latency_ms=40.0, cached_tokens=None)]
    rows = row(sound + spoilt), row([call(latency_ms=900.0)] * 7, **NOISY)
    report = LATENCY.report(rows)
    assert report.metrics["latency_p50_ms"].items() >= {"value": 10, "n": 3, "of": "chat"}.items()
    assert report.metrics["latency_p95_ms"]["value"] is None
    counts = {"noisy_calls": 7, "cached_calls": 1, "retried_calls": 1, "cache_unknown_calls": 1}
    assert values(LATENCY, *rows).items() >= (counts | {"cached_latency_p50_ms": 1}).items()
    assert "7 of 12 timed calls left out: a busy machine" in texts(report.findings)
    assert "MAY have been timed" in texts(report.findings)[-1]


def test_decisions_and_replies_share_no_percentile():
    found = values(LATENCY, row([call(verb="decide", latency_ms=3.0)]), row([call()] * 5))
    assert (found["latency_p50_ms"], found["chat_latency_p50_ms"]) == (3, 10)


def test_a_case_file_may_be_named_like_a_suite():
    assert ENGINE.report([row_with(outcome="correct", calls=[call()])]).metrics == {}


def test_prefill_and_decode():
    timings = {"prompt_n": 1000, "prompt_ms": 400.0, "predicted_n": 2, "predicted_ms": 25.0}
    longer = row([call(prompt_tokens=4000, ttft_ms=4000.0)], {"length": 4000})
    found = values(ENGINE, row([call(extra={"server_timings": timings})]), longer)
    assert found["prefill_tokens_per_s"] == found["prefill_tokens_per_s_at_1000"] == 2000
    assert found["prefill_tokens_per_s_at_4000"] == 1000
    assert found["server_prefill_tokens_per_s_at_1000"] == 2500
    assert found["server_decode_tokens_per_s_at_1000"] == 40
    assert found["server_decode_tokens_per_s_at_4000"] is None


@pytest.mark.parametrize(
    "fault",
    [
        {"cached_tokens": 49},
        {"attempts": 2},
        {"prompt_tokens": None},
        {"decode_tokens_per_s": None},
        {"reasoning_tokens": 150},
    ],
    ids=["cached", "retried", "uncounted", "buffered", "hidden thinking"],
)
def test_no_prefill_rate_where_it_would_be_wrong(fault):
    assert values(ENGINE, row([call(**fault)]))["prefill_tokens_per_s_at_1000"] is None


def test_dollars_a_million_tokens():
    def dollars(**prices):
        rows = burst([call(prompt_tokens=3345)] * 2, seconds=2.0, prices=prices)
        found = values(THROUGHPUT, rows)
        assert (found["total_tokens_per_s_at_16"], found["output_tokens_per_s_at_16"]) == (
            3545,
            200,
        )
        return found["dollars_per_million_tokens_at_16"]

    assert round(dollars(hourly_price=1.79), 4) == 0.1403
    assert dollars(input_price=1, output_price=10) == pytest.approx((3345 + 2000) / 3545)
    assert dollars(hourly_price=0, input_price=1, output_price=10) == 0
    assert dollars() is dollars(input_price=1) is None


@pytest.mark.parametrize(
    ("calls", "more", "why"),
    [
        ([{"verb": "chat", "error": "429"}], {"outcome": "error"}, "requests failed"),
        ([call(cached_tokens=900)], {}, "cache"),
        ([call(output_tokens=None)], {}, "does not count"),
        ([], NOISY, "busy"),
    ],
)
def test_a_spoilt_burst_has_no_rate(calls, more, why):
    report = THROUGHPUT.report([burst([call(), *calls], prices={"hourly_price": 1}, **more)])
    for name in ("output_tokens_per_s", "total_tokens_per_s", "dollars_per_million_tokens"):
        assert report.metrics[f"{name}_at_16"]["value"] is None
        assert why in report.metrics[f"{name}_at_16"]["why"]
    assert why in texts(report.findings)[1]
    assert "queued, as the server has 4 slots" in texts(report.findings)[1]


def test_a_retried_request_is_an_error_and_among_the_slowest():
    calls = [call(ttft_ms=float(n)) for n in range(1, 10)] + [call(ttft_ms=0.1, attempts=3)] * 2
    found = values(THROUGHPUT, burst(calls), burst([call()] * 50, **NOISY))
    assert (found["errors_at_16"], found["output_tokens_per_s_at_16"]) == (4, 2200)
    assert (found["ttft_p50_ms_at_16"], found["ttft_p95_ms_at_16"]) == (6, None)
