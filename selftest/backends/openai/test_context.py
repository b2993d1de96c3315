"""Prompts and replies that meet the end of the context."""

from functools import partial

import pytest

from benchproof import ChatRequest, Message, Unsupported
from selftest.backends.openai.chat_server import MARK, asked, chat, play, refusal, run, says


def tokens(messages):
    return sum(2 * len(message["content"].split()) for message in messages)


@pytest.mark.parametrize(
    ("listed", "kept", "words"),
    [
        ({"context_length": 512}, 512, 300),
        ({"context_length": 512}, 258, 257),
        ({}, 512, 300),
        ({}, 300, 900),
    ],
)
def test_a_prompt_cut_in_silence_is_unsupported(server, listed, kept, words):
    def cutting(body):
        whole = tokens(body["messages"])
        return says("42", prompt=whole if whole < 512 else kept)

    play(server, cutting, **listed)
    _, cut, whole = run(server.url, chat("word " * words), chat("word " * 240))
    assert (type(cut), cut.reason, whole.text) == (Unsupported, "context", "42")


def test_old_turns_dropped_in_silence_are_noticed(server):
    play(server, lambda body: says("42", prompt=tokens(body["messages"][-1:])), context_length=512)
    turns = [("user", "word " * 300), ("assistant", "ok"), ("user", MARK)]
    _, fault = run(server.url, ChatRequest(tuple(Message(*turn) for turn in turns)))
    assert fault.reason == "context"


@pytest.mark.parametrize("owner", ["someone", "sglang"])
@pytest.mark.parametrize("by", ["tokens", "characters", "halving"])
def test_a_cut_at_any_length_is_found_from_the_first_prompt_on(server, by, owner):
    def cutting(body):
        text = body["messages"][-1]["content"]
        counts = {
            "tokens": min(len(text) // 3, 1011),
            "characters": len(text[-3033:]) // 3,
            "halving": len(text) // 3 if len(text) < 3033 else 707,
        }
        return says("42", prompt=counts[by])

    play(server, cutting, owned_by=owner)
    _, *replies = run(server.url, *(chat("sentences " * n) for n in (310, 290, 400, 100, 305, 295)))
    assert [type(each) is Unsupported for each in replies] == [True, False] * 3


def test_ever_longer_prompts_cost_few_further_calls(server):
    play(server, lambda body: says("42", prompt=len(body["messages"][-1]["content"]) // 5))
    _, *replies = run(server.url, *(chat("word " * n) for n in range(1000, 2000, 20)))
    assert {reply.text for reply in replies} == {"42"}
    assert len(asked(server)) == len(replies) + 4


def test_a_server_that_refuses_the_longer_prompt_is_not_tried_again(server):
    def strict(body):
        count = tokens(body["messages"])
        return refusal("prompt is too long") if count > 1000 else says("42", prompt=count)

    play(server, strict)
    _, *replies = run(server.url, chat("word " * 450), chat("word " * 480))
    assert ([reply.text for reply in replies], len(asked(server))) == (["42", "42"], 3)


def test_a_count_that_leaves_out_cached_tokens_is_no_sign_of_cutting(server):
    play(server, lambda body: says("42", prompt=900 if body["max_tokens"] > 1 else 9))
    assert run(server.url, chat("word " * 800))[1].text == "42"


def test_a_count_that_never_moves_is_no_sign_of_cutting(server):
    play(server, says("42"), says("Hello"))
    assert run(server.url, chat("word " * 3000))[1].text == "42"


def test_a_prompt_that_fits_is_not_lost_to_a_high_token_limit(server):
    def strict(body):
        prompt = tokens(body["messages"])
        if prompt + body["max_tokens"] >= 512:
            return refusal("exceeds the model's maximum context length of 512 tokens")
        return says("42", prompt=prompt)

    play(server, strict, owned_by="sglang")
    _, fits, too_long = run(server.url, chat("word " * 49), chat("word " * 300))
    assert (fits.text, fits.trace.sent["max_tokens"], too_long.reason) == ("42", 411, "context")


def like_vllm(body, clamps):
    prompt, limit = tokens(body["messages"]), body["max_tokens"]
    if limit > 1024:
        return refusal(
            f"max_tokens={limit} cannot be greater than max_model_len=max_total_tokens=1024. "
            "Please request fewer output tokens."
        )
    if prompt + (1 if clamps else limit) > 1024:
        return refusal("This model's maximum context length is 1024 tokens. However, you asked")
    if "ramble" in str(body):
        return says("4", finish="length", prompt=prompt, completion=min(limit, 1024 - prompt))
    return says("42", prompt=prompt)


@pytest.mark.parametrize("clamps", [True, False])
@pytest.mark.parametrize("listed", [{"owned_by": "vllm", "max_model_len": 1024}, {}])
def test_a_context_under_max_tokens_leaves_the_reply_what_room_there_is(server, listed, clamps):
    play(server, partial(like_vllm, clamps=clamps), **listed)
    requests = chat(), chat("ramble"), chat("word " * 600)
    backend, short, long, too_long = run(server.url, *requests, max_tokens=32768)
    assert (short.text, short.trace.extra, short.trace.attempts) == ("42", None, 1)
    assert (long.trace.output_tokens >= 1019, long.trace.extra) == (True, {"context_full": True})
    assert too_long.reason == "context"
    assert "context ran out in 1 reply" in backend.describe().get("remarks", [])
    assert sum(body["max_tokens"] > 1024 for body in asked(server)) == (not listed)


def test_the_bakeoff_preset_finishes_on_a_small_context(server, project):
    play(server, partial(like_vllm, clamps=True), owned_by="vllm", max_model_len=1024)
    rows = [{"id": word, "prompt": f"{MARK} {word}", "answer": 42} for word in ("sum", "ramble")]
    project.write_rows("cases.jsonl", rows)
    options = "--cases=cases.jsonl", "--preset=bakeoff", "--guard=off", f"--base-url={server.url}"
    done = project.run(*options)
    assert (done.code, done.outcomes) == (0, {"sum": "correct", "ramble": "wrong"}), done.output
    assert "context ran out in 3 replies" in done.output


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens is too large: 9000. This model supports at most 8192 completion tokens",
        "max_tokens: 9000 > 8192, which is the maximum allowed number of output tokens",
        "`max_completion_tokens` must be less than or equal to `8192`",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
    ],
)
def test_a_ceiling_on_replies_is_learnt_once(server, text):
    play(server, lambda body: refusal(text) if body["max_tokens"] > 8192 else says("42"))
    run(server.url, chat(), chat(), max_tokens=9000)
    assert [body["max_tokens"] for body in asked(server)] == [9000, 8192, 8192]


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("`inputs` tokens + `max_new_tokens` must be <= 512. Given: 100 `inputs` tokens", 411),
        ("input length and `max_tokens` exceed context limit: 100 + 4096 > 512", 411),
        ("Please reduce the length of the messages or completion.", 409),
    ],
)
def test_room_is_found_whatever_the_refusal_states(server, text, limit):
    play(server, lambda body: refusal(text) if body["max_tokens"] > 412 else says("42", prompt=100))
    assert run(server.url, chat())[1].trace.sent["max_tokens"] == limit


@pytest.mark.parametrize(("generated", "is_context"), [(412, True), (1000, False)])
def test_a_reply_cut_by_the_context_is_cut_off_and_told_apart(server, generated, is_context):
    play(server, says("4", finish="length", prompt=100, completion=generated))
    backend, reply = run(server.url, chat(), max_tokens=1000)
    assert reply.cut_off
    assert (reply.trace.extra == {"context_full": True}) == is_context
    assert ("context ran out in 1 reply" in backend.describe().get("remarks", [])) == is_context
