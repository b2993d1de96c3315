"""Completions and likelihoods on simulated servers."""

import pytest

from benchproof import CallFailed, Message, Unsupported
from benchproof.core.completions import CompletionRequest, Likelihood, LikelihoodRequest
from selftest.backends.openai.chat_server import MARK, asked, play, refusal, run, says, usage, usual

BOS = 1
COMPLETIONS = "/v1/completions"


def written(text, prompt=1, finish="stop", **more):
    return usage(prompt, 1) | {"choices": [{"text": text, "finish_reason": finish, **more}]}


def echo(body):
    """A token costs a hundredth of its code, and "b" is always the likeliest."""
    prompt = body["prompt"]
    if not body.get("echo"):
        return written("Hi", len(prompt))
    own = [None, *(-code / 100 if code != ord("b") else -0.1 for code in prompt[1:]), -0.1]
    tops = [None, *({"own": each, "b": -0.1} for each in own[1:])]
    logprobs = {"token_logprobs": own, "top_logprobs": tops}
    return written("", len(prompt), "length", logprobs=logprobs)


def vllm(server, reply=echo, start=(BOS,), check=usual, context=64):
    """Its tokens are characters."""

    def tokenize(request):
        body = request.body
        if "messages" in body:
            text = "".join(f"[{turn['content']}]" for turn in body["messages"])
            return {"tokens": [BOS, *map(ord, text + "[")]}
        added = start if body["add_special_tokens"] else ()
        return {"tokens": [*added, *map(ord, body["prompt"])]}

    play(server, check=check, owned_by="vllm", max_model_len=context)
    server.on("POST /tokenize", tokenize)
    server.on("POST /detokenize", lambda r: {"prompt": "".join(map(chr, r.body["tokens"]))})
    server.on(f"POST {COMPLETIONS}", lambda request: reply(request.body))


def prompts(server):
    return [each.body["prompt"] for each in server.requests if each.path == COMPLETIONS]


def test_only_the_continuation_is_rated_with_the_space_before_it(server):
    vllm(server)
    _, spaced, greedy = run(
        server.url, LikelihoodRequest("a ", ("d",)), LikelihoodRequest("a", ("bb", "bd"))
    )
    assert spaced.each == (Likelihood(pytest.approx(-1.32), False, 2),)
    assert [(one.logprob, one.is_greedy) for one in greedy.each] == [(-0.2, True), (-1.1, False)]
    assert prompts(server)[0] == [BOS, *b"a d"]


def test_a_template_that_writes_bos_gets_no_second_one(server):
    vllm(server)
    messages = (Message("user", "a"),)
    _, rated, _ = run(server.url, LikelihoodRequest(messages, ("b",)), CompletionRequest(messages))
    assert prompts(server) == [[BOS, *b"[a][b"], [BOS, *b"[a]["]]
    assert rated.trace.prompt == "\x01[a]["


def test_a_long_text_is_rated_in_windows_and_a_long_context_is_refused(server):
    vllm(server, context=12)
    text = "d" * 25
    backend, whole, refused = run(
        server.url, LikelihoodRequest(None, (text,)), LikelihoodRequest(text, ("b",))
    )
    assert whole.each == (Likelihood(-25.01, False, 26),)
    assert max(map(len, prompts(server))) == 11
    assert "1 rated in windows of 10 tokens" in map(str, backend.remarks())
    assert refused.reason == "context"


def altered(change):
    def reply(body):
        answer = echo(body)
        change(answer, answer["choices"][0]["logprobs"])
        return answer

    return reply


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda _, odds: odds.update(token_logprobs=[-0.1], top_logprobs=[{"b": -0.1}]), "type"),
        (lambda _, odds: odds.update(token_logprobs=[-0.1] * 4), "type"),
        (lambda _, odds: odds.update(token_logprobs=[None, -1, -9999.0, -1]), "type"),
        (lambda _, odds: odds.update(top_logprobs=[None] * 4), "type"),
        (lambda answer, _: answer["usage"].update(prompt_tokens=2), "context"),
    ],
    ids=["no echo", "shifted", "floor", "no top list", "cut"],
)
def test_what_is_not_exact_is_unsupported(server, change, reason):
    vllm(server, altered(change))
    _, fault = run(server.url, LikelihoodRequest("a", ("b",)))
    assert isinstance(fault, Unsupported)
    assert fault.reason == reason


def test_an_unknown_start_token_is_not_guessed(server):
    vllm(server, start=())
    requests = [LikelihoodRequest(context, ("b",)) for context in (None, "", "a")]
    _, whole, bare, placed = run(server.url, *requests)
    assert (whole.reason, bare.reason, placed.each[0].logprob) == ("type", "type", -0.1)


def test_a_base_model_needs_no_chat_template(server):
    vllm(server, check=refusal("default chat template is no longer allowed"))
    backend, reply = run(server.url, CompletionRequest("a"))
    assert (reply.text, backend.capabilities.chat) == ("Hi", False)


def test_a_completion_has_its_own_settings_and_is_kept_whole(server):
    play(server)
    server.on(f"POST {COMPLETIONS}", written(" <think>a</think> b! c", finish="length"))
    request = CompletionRequest("Go", ("1", "2", "3", "4", "!"), 5000, temperature=0.7)
    _, reply = run(server.url, request, top_p=0.5)
    assert (reply.text, reply.finish_reason) == (" <think>a</think> b", "stop")
    sent = server.requests[-1].body
    assert sent["stop"] == ["1", "2", "3", "4"]
    assert (sent["max_tokens"], sent["temperature"], sent["top_p"]) == (5000, 0.7, 0.5)


@pytest.mark.parametrize("answer", [written("Hi", prompt=30), refusal("no such route", 404)])
def test_a_server_without_raw_text_is_asked_only_in_messages(server, answer):
    play(server, says("Yes. No."))
    server.on(f"POST {COMPLETIONS}", answer)
    asking = Message("user", MARK)
    _, raw, rated, begun, chatted = run(
        server.url,
        CompletionRequest("Go"),
        LikelihoodRequest("a", ("b",)),
        CompletionRequest((asking, Message("assistant", "The"))),
        CompletionRequest((asking,), (".",)),
    )
    assert [each.reason for each in (raw, rated, begun)] == ["type"] * 3
    assert (chatted.text, asked(server)[0]["stop"]) == ("Yes", ["."])


def test_a_broken_tokenizer_is_an_error(server):
    vllm(server)
    server.on("POST /tokenize", lambda r: {"tokens": "none" if MARK in r.body["prompt"] else [5]})
    _, fault = run(server.url, LikelihoodRequest(MARK, ("b",)))
    assert isinstance(fault, CallFailed)
