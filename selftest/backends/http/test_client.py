import asyncio
import itertools
import json
import time
import traceback
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.backends.http import Broken, Client, Refused, client
from benchproof.backends.http.events import Events
from benchproof.backends.http.faults import explain
from benchproof.backends.http.keys import Key
from benchproof.core.errors import BackendDown, BadInput, CallFailed, Unsupported
from benchproof.core.settings import ModelSettings
from selftest.scripted_server import HANG_UP, Response, ScriptedServer, Stream

CANARY = "sk-canary/7f3a9c1e5b2d"
OK = {"ok": True}
BUSY = Response({"error": "busy"}, 503)


class Collector:
    def __init__(self):
        self.events = []

    def feed(self, event, now):
        self.events.append(event)

    def ended_by(self, error):
        return False

    def finish(self):
        return self.events


def post(client):
    return client.post("x", {"a": 1})


def stream(client):
    return client.stream("x", {}, Collector)


def outcomes(server, count, call=post, is_managed=False, **settings):
    """What each of several calls on one client gives or raises."""

    async def run():
        made = Client(ModelSettings(base_url=f"{server.url}/v1", **settings), is_managed=is_managed)
        results = []
        for _ in range(count):
            results += await asyncio.gather(call(made), return_exceptions=True)
        await made.close()
        return results

    return asyncio.run(run())


def outcome(server, *steps, **options):
    server.on("POST /v1/x", *steps)
    return outcomes(server, 1, **options)[0]


@pytest.mark.parametrize(
    "failure", [BUSY, Response("", 408), Response("", 429), Response("", 529), {"error": "oops"}]
)
def test_a_passing_fault_is_retried_and_counted(server, failure):
    answer = outcome(server, failure, HANG_UP, OK)
    assert (answer.body, answer.attempts) == (OK, 3)


@pytest.mark.parametrize(("status", "tries"), [(400, 1), (403, 1), (404, 1), (501, 1), (503, 3)])
def test_retries_are_bounded_and_only_where_they_can_help(server, status, tries):
    fault = outcome(server, Response({"error": "no"}, status), retries=2)
    assert (type(fault), fault.status, len(server.requests)) == (Refused, status, tries)


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "250", "Retry-After": "9"}, {}, 0.25),
        ({"Retry-After": "9"}, {}, 9),
        ({"Retry-After": formatdate(0, usegmt=True)}, {}, 0),
        ({}, [{"error": {"message": "slow", "details": [{}, {"retryDelay": "12.5s"}]}}], 12.5),
        ({"Retry-After": "soon"}, {}, None),
        ({"Retry-After": "nan"}, {}, None),
    ],
)
def test_every_way_to_ask_for_a_wait(headers, body, seconds):
    assert explain(429, headers, body, Key()).wait == seconds


def test_an_asked_wait_is_kept(server):
    arrivals = []

    def limited(request):
        arrivals.append(time.monotonic())
        return Response("", 429, {"retry-after-ms": 300}) if len(arrivals) == 1 else OK

    assert outcome(server, limited).attempts == 2
    assert arrivals[1] - arrivals[0] >= 0.29


def test_a_wait_past_the_deadline_is_not_begun(server):
    fault = outcome(server, Response("", 429, {"Retry-After": 9000}), OK)
    assert (fault.status, len(server.requests)) == (429, 1)


def test_keep_alive_bytes_do_not_defeat_the_deadline(server):
    pings = Stream(itertools.cycle([b": ping\n\n", 0.01]))
    assert "within 0.2 s" in str(outcome(server, pings, call=stream, timeout=0.2))


@pytest.mark.parametrize(
    "body",
    [
        {"error": "it broke"},
        {"error": {"message": "it broke", "type": "x"}},
        {"error": True, "message": "it broke"},
        {"object": "error", "message": "it broke"},
        {"detail": "it broke"},
        {"detail": {"message": "it broke"}},
        {"detail": {"error_type": "it broke"}},
        {"detail": [{"loc": ["body", 0], "msg": "it broke", "input": "the context length"}]},
        [{"error": {"code": 400, "message": "it broke"}}],
        "it\n broke",
    ],
)
def test_error_text_is_found_in_any_shape(server, body):
    assert outcome(server, Response(body, 400)).text in ("it broke", "body.0: it broke")


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (400, {"error": {"type": "exceed_context_size_error", "message": "no"}}, "context"),
        (400, {"object": "error", "message": "the maximum context length is 8"}, "context"),
        (200, {"error": "greater than the context length"}, "context"),
        (400, [{"error": {"message": "The input token count (9) exceeds"}}], "context"),
        (400, {"detail": {"error_type": "max_tokens_exceeded"}}, "context"),
        (400, {"error": {"message": "image input is not supported - hint"}}, "image"),
    ],
)
def test_what_the_model_cannot_take_is_unsupported_and_not_retried(server, status, body, reason):
    fault = outcome(server, Response(body, status))
    assert (type(fault), fault.reason, len(server.requests)) == (Unsupported, reason, 1)


@pytest.mark.parametrize(
    ("status", "text"),
    [(429, "input token count per minute exceeded"), (500, "Context size has been exceeded.")],
)
def test_a_busy_server_is_not_a_long_prompt(server, status, text):
    assert outcome(server, Response({"error": text}, status), OK).body == OK


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        (Response("", 401), "put its key in BENCH_KEY"),
        (Response([{"error": {"message": "API key not valid."}}], 400), "refused access"),
        (Response("", 402), "no credit"),
        (Response({"error": {"code": "insufficient_quota", "message": "x"}}, 429), "no credit"),
    ],
)
def test_a_bad_key_or_no_credit_ends_all_calls(server, step, advice):
    server.on("POST /v1/x", step)
    for fault in outcomes(server, 2):
        assert isinstance(fault, BackendDown)
        assert advice in str(fault)
    assert len(server.requests) == 1


def test_a_server_that_dies_is_down_after_one_call(server):
    server.on("POST /v1/x", OK, lambda request: server.stop() or HANG_UP)
    first, second = outcomes(server, 2)
    assert first.body == OK
    assert isinstance(second, BackendDown)
    assert f"cannot reach {server.url}" in str(second)


def test_only_an_unbroken_row_of_failures_ends_the_run(server):
    almost = [BUSY] * (client.FAILURES_IN_A_ROW - 1)
    steps = [*almost, OK, *[Response("", 400)] * 30, *almost, BUSY]
    server.on("POST /v1/x", *steps)
    down = [isinstance(each, BackendDown) for each in outcomes(server, len(steps), retries=0)]
    assert down.index(True) == len(steps) - 1


def test_a_hung_server_is_down_after_a_few_timeouts(server):
    server.on("POST /v1/x", lambda request: time.sleep(5))
    kinds = [type(each) for each in outcomes(server, 3, timeout=0.05)]
    assert kinds == [CallFailed, CallFailed, BackendDown]


def test_an_endless_reply_is_dropped(server, monkeypatch):
    monkeypatch.setattr(client, "LARGEST_REPLY", 2**20)
    endless = Stream(itertools.repeat(b"x" * 2**16))
    assert "over 1 MiB" in str(outcome(server, endless, call=stream))
    assert "over 1 MiB" in str(outcome(server, endless))


@pytest.mark.filterwarnings("error")
def test_a_large_request_goes_whole(server):
    body = {"image": "x" * 2**21}
    assert outcome(server, OK, call=lambda c: c.post("x", body)).body == OK
    assert server.bodies("/v1/x") == [body]


def test_a_broken_stream_is_read_again_from_its_start(server):
    answer = outcome(server, Stream(["1", HANG_UP]), Stream(["2", "3"]), call=stream)
    assert (answer.body, answer.attempts) == ([b"2", b"3"], 2)
    assert isinstance(outcome(server, Stream(["1", HANG_UP]), call=stream), Broken)


def test_a_web_page_is_no_answer(server):
    assert "not JSON data: '<html>" in str(outcome(server, Response("<html>Sign in</html>")))


def test_a_look_believes_the_body_and_not_the_status(server):
    server.otherwise = {"error": "Unexpected endpoint or method."}
    assert outcomes(server, 1, call=lambda c: c.look("/props")) == [None]


@given(st.lists(st.integers(0, 90), max_size=12), st.sampled_from([b"\n", b"\r\n"]))
def test_events_do_not_depend_on_how_the_bytes_arrive(cuts, newline):
    text = ': ping\n\nevent: x\ndata: "é"\n\ndata:[1,\ndata: 2]\n\ndata:\n\nerror: "no"\n\ndata: 3'
    raw, events = text.encode().replace(b"\n", newline), Events()
    edges = [0, *sorted(cuts), None]
    found = [e for a, b in itertools.pairwise(edges) for e in events.feed(raw[a:b])]
    assert list(map(json.loads, found + events.end())) == ["é", [1, 2], {"error": "no"}, 3]


def test_the_key_goes_to_the_server_but_not_to_a_managed_one(server, monkeypatch):
    monkeypatch.setenv("BENCH_KEY", f"{CANARY}\n")
    monkeypatch.setenv("OTHER", "other")
    outcome(server, OK)
    outcome(server, OK, key_env="OTHER")
    outcome(server, OK, is_managed=True)
    sent = [request.headers["Authorization"] for request in server.requests]
    assert sent == [f"Bearer {CANARY}", "Bearer other", None]


def test_a_redirect_is_not_followed(server):
    with ScriptedServer() as elsewhere:
        fault = outcome(server, Response("", 307, {"Location": f"{elsewhere.url}/v1/x"}))
        assert f"redirects to {elsewhere.url}" in str(fault)
        assert not elsewhere.requests


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://maker.invalid/v1", "MAKER_KEY"),
        ("http://maker.invalid/v1", None),
        ("https://maker.invalid.other.invalid", None),
    ],
)
def test_a_makers_variable_is_for_its_host_alone(monkeypatch, url, variable):
    monkeypatch.delenv("BENCH_KEY", raising=False)
    monkeypatch.setenv("MAKER_KEY", CANARY)
    key = Key.find(ModelSettings(base_url=url), {"maker.invalid": "MAKER_KEY"})
    assert key.variable == variable


def test_an_unusable_key_variable_is_an_error_that_shows_no_key(monkeypatch):
    monkeypatch.setenv("TWO_LINES", f"{CANARY}\nmore")
    for name, said in [("UNSET_KEY", "UNSET_KEY"), (CANARY, "not set"), ("TWO_LINES", "break")]:
        with pytest.raises(BadInput, match=said) as raised:
            Key.find(ModelSettings(key_env=name), {})
        assert CANARY not in str(raised.value)


@pytest.mark.parametrize(
    "echo",
    [
        Response({"error": "x" * 590 + CANARY}, 400, {"X-Echo": CANARY}),
        Response(json.dumps({"error": CANARY}).replace("/", r"\/"), 401),
        Response(f"<p>{CANARY}</p>"),
        Response("", 302, {"Location": f"/login?key={CANARY}"}),
    ],
)
def test_an_echoed_key_is_in_no_message_or_frame(server, monkeypatch, echo):
    monkeypatch.setenv("BENCH_KEY", CANARY)
    fault = outcome(server, echo)
    shown = traceback.TracebackException.from_exception(fault, capture_locals=True).format()
    assert "sk-canary" not in "".join(shown) + repr(vars(fault))


def test_a_placeholder_key_is_left_in_answers(server, monkeypatch):
    monkeypatch.setenv("BENCH_KEY", "1234")
    assert outcome(server, {"answer": "1234"}).body == {"answer": "1234"}
    assert outcome(server, Response("bad key 1234", 400)).text == "bad key ***"
