"""Which errors are a fact about the model."""

import json

import pytest

from benchproof.backends.http import Refused
from benchproof.backends.http.faults import explain
from benchproof.backends.http.keys import Key
from benchproof.core.errors import BackendDown, Unsupported

TOO_LONG = [
    "Requested input length 400010 exceeds maximum input length 163839",
    "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.",
    "Input validation error: `inputs` must have less than 1024 tokens. Given: 2000",
    "Please reduce the length of the messages or completion.",
    "Range of input length should be [1, 30720]",
    "input length and `max_tokens` exceed context limit: 199000 + 4096 > 200000",
    "the prompt has 9000 tokens, more than max_model_len=8192",
    "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
    "The prompt is 9000 tokens, over the 8192 token limit",
    "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
    "Input is too long for requested model.",
    "Your input exceeds the context window of this model.",
    "prompt token count of 140000 exceeds the limit of 128000",
    "invalid params, context window exceeds limit",
    "Your request exceeded model token limit: 262144",
    "Requested tokens (900) exceed context window of 512",
    "Input tokens exceed the configured limit of 272000 tokens.",
    "too many tokens: total number of tokens in the prompt cannot exceed 4081",
    "prompt too long; exceeded max context length by 12 tokens",
    "Input length 131393 exceeds the maximum allowed input length of 131040 tokens.",
]


def explained(status, text, sent="", **error):
    return explain(status, {}, {"error": {"message": text, **error}}, Key(), sent)


@pytest.mark.parametrize("text", TOO_LONG)
def test_too_long_is_unsupported_unless_the_server_is_failing_or_busy(text):
    assert {explained(status, text).reason for status in (200, 400, 413, 422)} == {"context"}
    failing = [explained(status, text) for status in (408, 429, 500, 501, 502, 503)]
    assert {type(each) for each in [*failing, explained(200, text, code=502)]} == {Refused}


def test_a_failing_server_is_no_sign_of_a_model_without_vision():
    text = "image input is not supported"
    assert (explained(400, text).reason, type(explained(500, text))) == ("image", Refused)


@pytest.mark.parametrize(
    "text",
    [
        "Request too large on tokens per minute (TPM): Limit 6000, please reduce the length",
        "Too many tokens, please wait before trying again.",
        "CUDA out of memory: the sequence is too long",
        "max_tokens=4096 cannot be greater than max_model_len=1024",
        "context deadline exceeded",
        "the request took too long",
        "temperature must not exceed 2",
    ],
)
def test_other_limits_stay_errors(text):
    assert type(explained(400, text)) is Refused


@pytest.mark.parametrize("code", [503, "503"])
def test_a_5xx_inside_a_stream_is_never_unsupported(code):
    assert explained(200, "prompt is too long", code=code).status == 503


def test_a_gateway_passes_on_its_providers_words():
    raw = json.dumps({"error": {"message": "prompt is too long"}})
    assert type(explained(400, "Provider returned error", metadata={"raw": raw})) is Unsupported


@pytest.mark.parametrize(
    ("phrase", "kind"), [("prompt is too long", Unsupported), ("invalid_api_key", BackendDown)]
)
def test_a_case_that_the_error_quotes_is_not_the_servers_word(phrase, kind):
    prompt = f'My app says "{phrase}" since Monday.'
    sent = json.dumps({"messages": [{"content": prompt}]})
    assert type(explained(400, f"cannot handle: {prompt}", sent)) is Refused
    assert type(explained(400, f"we regret: {phrase}, by far", sent)) is kind
