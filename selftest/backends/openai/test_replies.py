"""The many forms of a streamed reply."""

import json

import pytest

from benchproof import CallFailed, ToolCall
from benchproof.backends.http.keys import Key
from benchproof.backends.openai.stream import CompletionReader
from selftest.backends.openai.chat_server import asked, chat, delta, play, refusal, run, says, usage
from selftest.scripted_server import HANG_UP, Stream


def reply_to(server, step, **settings):
    play(server, step)
    return run(server.url, chat(), **settings)[1]


def read(*timed_events):
    """The completion from (seconds since the request, event) pairs."""
    reader = CompletionReader(Key())
    for seconds, event in timed_events:
        reader.feed(json.dumps(event).encode(), reader._started + seconds)
    return reader.finish()


def call(name=None, arguments=None, **more):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **more}])


def test_sampling_is_explicit_and_recorded_without_the_messages(server):
    play(server, says("4", "2"))
    _, reply = run(server.url, chat(seed=7, max_tokens=9), top_k=20, extra_body={"x": 1})
    [body] = asked(server)
    assert body.pop("messages") == [{"role": "user", "content": "zebra "}]
    sampling = {"temperature": 0, "top_p": 1, "top_k": 20, "min_p": 0, "seed": 7, "max_tokens": 9}
    streaming = {"stream": True, "stream_options": {"include_usage": True}}
    sampling |= {"presence_penalty": 0, "frequency_penalty": 0}
    sampling |= {"repeat_penalty": 1, "repetition_penalty": 1}
    assert reply.trace.sent == body == {"model": "m", "x": 1, **sampling, **streaming}
    assert (reply.text, reply.trace.prompt_tokens, reply.trace.output_tokens) == ("42", 10, 3)


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ([delta(reasoning_content="hm"), "42"], "42"),
        ([delta(reasoning="hm"), "42"], "42"),
        ([delta(reasoning="hm", reasoning_content="hm"), "42"], "42"),
        (["<th", "ink>hm</", "think>\n\n42"], "42"),
        (["hm</think>", "42"], "42"),
        (["<think>hm"], ""),
    ],
)
def test_thinking_is_kept_apart_from_the_answer(server, pieces, text):
    play(server, says(*pieces))
    backend, reply = run(server.url, chat())
    assert (reply.reasoning, reply.text) == ("hm", text)
    assert backend.remarks() == ["thinking on"]


def test_reasoning_tokens_come_from_usage_or_tokenize_or_are_unknown(server):
    thought = [delta(reasoning="one two"), delta("stop", content="x")]
    counted = usage(completion_tokens_details={"reasoning_tokens": 5})
    uncounted = usage(completion_tokens_details={"reasoning_tokens": 0})
    assert reply_to(server, Stream([*thought, uncounted])).trace.reasoning_tokens is None
    assert reply_to(server, says("x")).trace.reasoning_tokens is None
    server.on("POST /tokenize", {"tokens": []})
    assert reply_to(server, Stream(thought)).trace.reasoning_tokens is None
    server.on("POST /tokenize", lambda request: {"tokens": request.body["content"].split()})
    assert reply_to(server, Stream([*thought, uncounted])).trace.reasoning_tokens == 2
    assert reply_to(server, Stream([*thought, counted])).trace.reasoning_tokens == 5
    assert reply_to(server, says("x")).trace.reasoning_tokens == 0


def test_repeated_usage_is_not_added_up_and_hidden_thinking_is_paid_for():
    done = read(
        (1, usage(10, 1) | delta(content="a")),
        (2, usage(10, 3, total_tokens=113) | delta("stop", content="bc")),
    )
    assert (done.prompt_tokens, done.output_tokens, done.reasoning_tokens) == (10, 103, 100)
    assert done.decode_tokens_per_s == 2


def test_first_token_first_answer_and_decode_rate():
    done = read(
        (0.1, delta(role="assistant", content="")),
        (1, delta(content="<think>hm")),
        (2, delta(content="</think>")),
        (3, delta(content="\n\n")),
        (4, delta(content="4")),
        (5, delta(content="2")),
        (9, delta("length")),
        (9, usage(10, 21)),
    )
    assert (done.ttft_ms, done.first_answer_ms, done.decode_tokens_per_s) == (1000, 4000, 5)


def test_tokens_that_arrive_together_give_no_rate():
    together = [(1, delta(content="a")), (1, delta(content="b")), (2, delta("stop")), (2, usage())]
    assert read(*together).decode_tokens_per_s is None


def test_a_reply_that_is_not_streamed_has_no_first_token_time(server):
    whole = {"choices": [{"message": {"content": "42"}, "finish_reason": "stop"}]}
    reply = reply_to(server, whole)
    assert (reply.text, reply.trace.ttft_ms, reply.trace.output_tokens) == ("42", None, None)


def test_a_character_split_over_two_events_is_joined(server):
    assert reply_to(server, says("\ud83d", "\ude00", "\ud83d")).text == "😀\ufffd"


@pytest.mark.parametrize(
    "pieces",
    [
        [
            call("f", "{", index=0),
            call("g", "", index=1),
            call(None, "}", index=0),
            call(None, '{"a": 1}', index=1),
        ],
        [call("f", "{"), call(None, "}"), call("g", '{"a": 1}')],
        [call("f", "{}", index=0, id="x"), call("g", {"a": 1}, index=0, id="y")],
        [call("f", "{", id="x"), call("f", "}", id="x"), call("g", '{"a": 1}', id="y")],
        [call("f", "{}", index=0), call("g", '{"a": 1}', index=0)],
        [call("f", "{}", index=0, id="x"), call("g", '{"a": 1}', index=0, id="x")],
        [call("f", "{}", index=0), call("g", index=0), call(None, '{"a": 1}', index=0)],
        [call("f", "{}", index=0), call("f", "", index=0), call("g", '{"a": 1}', index=1)],
        [*(call("f", each, id="x") for each in ("{", "}", "{}")), call("g", '{"a": 1}', id="y")],
    ],
    ids=[
        *("interleaved", "no index", "one index", "name repeated", "one index and no id"),
        *("one index and one id", "one index in pieces", "closed by name", "closed whole"),
    ],
)
def test_tool_calls_are_joined(server, pieces):
    calls = reply_to(server, says(*pieces)).tool_calls
    assert [(each.name, each.arguments) for each in calls] == [("f", "{}"), ("g", '{"a": 1}')]
    assert len({each.id for each in calls}) == 2


@pytest.mark.parametrize("more", [{}, {"id": "x"}])
@pytest.mark.parametrize("second", ['{"a": 1}', '{"a": 2}'])
def test_two_whole_calls_of_one_tool_at_one_index_stay_two(server, more, second):
    pieces = [call("f", each, index=0, **more) for each in ('{"a": 1}', second)]
    calls = reply_to(server, says(*pieces)).tool_calls
    assert [each.arguments for each in calls] == ['{"a": 1}', second]
    assert calls[0].id != calls[1].id


def test_content_may_be_a_list_of_parts(server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "41?"}]}
    parts = [thought, {"type": "text", "text": "4"}]
    reply = reply_to(server, says(delta(content=parts), delta(content=[]), "2"))
    assert (reply.reasoning, reply.text) == ("41?", "42")
    whole = {"choices": [{"message": {"content": parts}, "finish_reason": "stop"}]}
    assert reply_to(server, whole).text == "4"
    unknown = says("42", delta(content=[{"type": "image_url", "image_url": "x"}]))
    assert isinstance(reply_to(server, unknown), CallFailed)


@pytest.mark.parametrize(
    "event",
    [
        usage(100, prompt_tokens_details={"cached_tokens": 80}),
        usage(100, prompt_cache_hit_tokens=80, prompt_tokens_details={"cached_tokens": 0}),
        usage(100, cached_tokens=80),
        usage(100, num_cached_tokens=80),
        usage(100, cache_read_input_tokens=80, cache_creation_input_tokens=5),
        usage(15, cache_read_input_tokens=80, cache_creation_input_tokens=5, total_tokens=103),
        usage(100) | {"timings": {"cache_n": 80}},
        usage(None, None, input_tokens=20, cache_read_input_tokens=80, output_tokens=3),
        usage(None, input_tokens=100, input_tokens_details={"cached_tokens": 80}),
        {"choices": [{"delta": {}, "usage": usage(100, cached_tokens=80)["usage"]}]},
    ],
)
def test_cached_tokens_are_a_part_of_the_prompt_in_every_shape_of_usage(event):
    done = read((1, delta("stop", content="x")), (1, event))
    assert (done.prompt_tokens, done.cached_tokens, done.output_tokens) == (100, 80, 3)


def test_cached_tokens_that_are_not_told_are_not_zero():
    assert read((1, delta("stop", content="x")), (1, usage())).cached_tokens is None


def test_a_thought_signature_goes_back_with_its_call(server):
    signed = {"extra_content": {"google": {"thought_signature": "s"}}}
    reply = reply_to(server, says(call("f", "{}", id="x", **signed), call("f", "{}")))
    assert reply.tool_calls == (ToolCall("f", "{}", "x", signed), ToolCall("f", "{}", "call_1"))
    assert reply.message().wire()["tool_calls"][0]["extra_content"] == signed["extra_content"]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ([{"error": {"message": "out of memory"}}, "[DONE]"], "out of memory"),
        ([delta("stop"), {"object": "error", "message": "flat"}], "flat"),
        ([[{"error": {"code": 400, "message": "listed"}}]], "listed"),
        ([{"choices": [{"error": {"message": "upstream"}, "finish_reason": "stop"}]}], "upstream"),
        ([{"error": {"code": 500, "message": "Context size has been exceeded."}}], "--concurrency"),
        ([delta("abort"), "[DONE]"], "abort"),
        (["[DONE]"], "without a finish reason"),
        ([HANG_UP], "broke"),
        (["{not json", delta("stop")], "no chat completion"),
    ],
)
def test_a_stream_that_fails_is_never_a_reply(server, ending, cause):
    fault = reply_to(server, Stream([delta(content="42"), *ending]))
    assert isinstance(fault, CallFailed)
    assert cause in str(fault)


def test_an_empty_reply_counts_only_if_the_model_made_it(server):
    assert isinstance(reply_to(server, says(completion=0)), CallFailed)
    assert reply_to(server, says(completion=1)).text == ""


def test_a_retried_call_says_so(server):
    steps = iter([refusal("busy", 503), Stream([delta(content="4")]), says("42")])
    reply = reply_to(server, lambda body: next(steps))
    assert (reply.text, reply.trace.attempts) == ("42", 3)
