import pytest

from benchproof.core.settings import ModelSettings
from benchproof.records import Call
from benchproof.records.pricing import cost_of
from selftest.bundles import command
from selftest.project import ticket

HOURLY = ModelSettings(hourly_price=3.6)


def call(concurrency=1, **figures):
    return Call(verb="decide", request={}, concurrency=concurrency, **figures)


@pytest.mark.parametrize("at_once", [1, 16, 64])
def test_a_second_of_the_machine_costs_the_same_however_many_calls_share_it(at_once):
    calls = [call(latency_ms=1000, concurrency=at_once)] * at_once
    assert cost_of(HOURLY, calls) == pytest.approx(0.001)


def test_a_recorded_share_of_the_machine_outranks_the_estimate():
    assert cost_of(HOURLY, [call(latency_ms=1000, machine_ms=250)]) == pytest.approx(0.00025)


def test_what_is_not_known_is_null_and_what_is_free_is_zero():
    counted = call(prompt_tokens=1000, output_tokens=10, latency_ms=500)
    assert cost_of(HOURLY, [counted, call()]) is None
    assert cost_of(ModelSettings(input_price=1), [counted]) is None
    assert cost_of(ModelSettings(hourly_price=0), [counted]) == 0
    priced = ModelSettings(input_price=1, output_price=100)
    assert cost_of(priced, [counted, call(error="down")]) == pytest.approx(0.002)


def test_calls_that_overlap_are_charged_the_time_that_they_took_together(project, capsys):
    model = """
        import asyncio, time
        async def decide(state, question):
            started = time.perf_counter()
            await asyncio.sleep(0.2)
            with open("spans", "a") as file:
                print(started, time.perf_counter(), file=file)
    """
    project.write("own.py", model)
    project.write_rows("t.jsonl", [ticket(f"t{n}") for n in range(16)])
    # A dollar a second.
    words = ("--cases=t.jsonl", "--backend=own:decide", "--hourly-price=3600", "--concurrency=16")
    result = project.run(*words)
    moments = list(map(float, (project.folder / "spans").read_text().split()))
    assert result.metric("cost") == pytest.approx(max(moments) - min(moments), rel=0.2)
    assert "timed with 16 at once" in result.output
    assert "its cost" not in command(capsys, "verify", result.bundle.manifest_path)[1]


def test_an_hourly_price_keeps_a_budget_and_shows_in_the_plan(project):
    project.write("own.py", "import time\ndef decide(state, question):\n    time.sleep(0.002)")
    project.write_rows("t.jsonl", [ticket(f"t{n}") for n in range(9)])
    # A dollar a millisecond.
    words = ("--cases=t.jsonl", "--backend=own:decide", "--hourly-price=3600000")
    stopped = project.run(*words, "--max-cost=1")
    assert (len(stopped.rows), "--max-cost was reached" in stopped.output) == (1, True)
    assert "an hour" in project.run(*words, "--plan").output


@pytest.mark.parametrize(
    ("cached_price", "cached_tokens", "millionths"),
    [(0.5, 800, 200 * 2 + 800 * 0.5), (0, 1000, 0), (0.5, None, 2000), (None, 800, 2000)],
)
def test_cached_tokens_can_have_their_own_price(cached_price, cached_tokens, millionths):
    model = ModelSettings(input_price=2, cached_input_price=cached_price, output_price=10)
    counted = call(prompt_tokens=1000, output_tokens=10, cached_tokens=cached_tokens)
    assert cost_of(model, [counted]) == pytest.approx((millionths + 100) / 1e6)
