"""Prompts and replies that meet the end of the context."""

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


def test_an_ordinary_long_prompt_costs_one_call(server):
    play(server, lambda body: says("42", prompt=tokens(body["messages"])))
    assert run(server.url, chat("word " * 3000))[1].text == "42"
    assert len(asked(server)) == 1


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


@pytest.mark.parametrize(("generated", "is_context"), [(412, True), (1000, False)])
def test_a_reply_cut_by_the_context_is_cut_off_and_told_apart(server, generated, is_context):
    play(server, says("4", finish="length", prompt=100, completion=generated))
    backend, reply = run(server.url, chat(), max_tokens=1000)
    assert reply.cut_off
    assert (reply.trace.extra == {"context_full": True}) == is_context
    assert ("context ran out in 1 reply" in backend.remarks()) == is_context
