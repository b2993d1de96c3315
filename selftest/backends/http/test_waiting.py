"""Rate limits, stalled streams, and what the user is told of them."""

import itertools
import time

import pytest

from benchproof.backends.http import Refused, client, watch
from benchproof.backends.http.faults import Stalled
from benchproof.core import notices
from benchproof.core.errors import BackendDown
from selftest.backends.http.test_client import OK, Collector, outcome, outcomes, stream
from selftest.backends.openai.chat_server import MARK, play, says
from selftest.scripted_server import Response, Stream

LIMITED = Response({"error": "slow down"}, 429)


@pytest.fixture
def told(monkeypatch):
    """The notices given, where a second of waiting takes a millisecond or more."""
    monkeypatch.setattr(watch, "TICK_S", 0.001)
    monkeypatch.setattr(notices, "listeners", [(said := []).append])
    return said


def stalling(*events):
    return lambda request: Stream(itertools.chain(events, itertools.cycle([b": ping\n\n", 0.01])))


def test_a_rate_limit_uses_up_no_retries_and_is_told_once(server, told):
    assert outcome(server, *[LIMITED] * 7, Response("", 503), OK, retries=1).attempts == 9
    assert sum("limits the rate" in each for each in told) == 1


def test_with_no_retries_a_rate_limit_is_an_error(server):
    assert type(outcome(server, LIMITED, OK, retries=0)) is Refused


def test_a_rate_limit_does_not_hide_a_route(server):
    server.on("GET /v1/models", LIMITED, OK)
    assert outcomes(server, 1, call=lambda made: made.look("models")) == [OK]


def test_a_limit_that_lets_nothing_through_stops_the_run(server, monkeypatch):
    monkeypatch.setattr(client, "RATE_LIMIT_S", 0.02)
    fault = outcome(server, LIMITED)
    assert isinstance(fault, BackendDown)
    assert ("slow down" in str(fault), "slow down" in fault.summary) == (True, False)


@pytest.mark.parametrize("events", [(), ("1",)])
def test_a_stalled_stream_is_announced_and_tried_again(server, told, events):
    answer = outcome(server, stalling(*events), Stream(["2"]), call=stream, timeout=600)
    assert (answer.body, answer.attempts) == ([b"2"], 2)
    assert f"waiting for {server.url}, which has sent nothing for 20 s" in told[0]


def test_a_server_that_always_stalls_is_down_after_a_few_calls(server, told):
    server.on("POST /v1/x", stalling("1"))
    faults = outcomes(server, 3, call=stream, retries=0, timeout=600)
    assert [type(each) for each in faults] == [Stalled, Stalled, BackendDown]


def test_a_slow_stream_and_the_reading_of_a_long_prompt_are_no_stall(server, told):
    def long_call(made):
        return made.stream("x", {"prompt": "x" * 10**6}, Collector)

    slow = Stream([0.5, *["1", 0.002] * 200])
    assert outcome(server, slow, call=long_call, timeout=600).attempts == 1
    assert any("is still writing" in each for each in told)


def test_a_server_that_sends_no_headers_is_announced(server, told):
    def late(request):
        while not told:
            time.sleep(0.005)
        return OK

    assert outcome(server, late).body == OK
    assert "has sent nothing" in told[0]


@pytest.mark.parametrize("workers", [(), ("-n", "1")])
def test_a_run_tells_of_a_rate_limit_and_finishes(server, project, workers):
    steps = iter([Response({"error": "slow down"}, 429, {"retry-after-ms": 1})] * 4)
    play(server, lambda body: next(steps, says("42")))
    project.write_rows("cases.jsonl", [{"id": "a", "prompt": MARK, "answer": 42}])
    done = project.run("--cases=cases.jsonl", f"--base-url={server.url}", *workers)
    assert (done.code, done.outcomes) == (0, {"a": "correct"}), done.output
    assert f"benchproof: {server.url} limits the rate" in done.output


@pytest.mark.parametrize("status", [307, 401, 402, 403])
def test_what_stops_a_run_has_a_summary_without_the_servers_words(server, status):
    server.on("POST /v1/x", Response({"error": "Jane Doe"}, status, {"Location": "/Jane Doe"}))
    fault = outcomes(server, client.FAILURES_IN_A_ROW + 1)[-1]
    assert isinstance(fault, BackendDown)
    assert ("Jane Doe" in str(fault), "Jane" in fault.summary) == (True, False)
