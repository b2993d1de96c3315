"""The parts of a completion, or of one event of its stream, that are read. All may be absent."""

from typing import Any

from msgspec import Struct


class Function(Struct, gc=False):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class CallDelta(Struct, gc=False):
    index: int | None = None
    id: str | None = None
    function: Function | None = None
    extra_content: Any = None
    provider_specific_fields: Any = None
    thought_signature: Any = None


class Delta(Struct, gc=False):
    content: str | list[str | dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[dict[str, Any]] | None = None
    thinking_blocks: list[dict[str, Any]] | None = None
    extra_content: Any = None
    tool_calls: list[CallDelta] | None = None


class Candidate(Struct, gc=False):
    id: int | None = None
    token: str = ""
    # Null stands for minus infinity, which JSON lacks.
    logprob: float | None = None


class Position(Candidate, gc=False):
    top_logprobs: list[Candidate] | None = None


class Logprobs(Struct, gc=False):
    content: list[Position] | None = None
    # The form of /completions.
    tokens: list[str] | None = None
    token_logprobs: list[float | None] | None = None
    top_logprobs: list[dict[str, float | None] | None] | None = None


class Details(Struct, gc=False):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class Usage(Struct, gc=False):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    reasoning_tokens: int | None = None
    prompt_tokens_details: Details | None = None
    completion_tokens_details: Details | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: Details | None = None
    output_tokens_details: Details | None = None
    # DeepSeek; Moonshot and Together; Mistral; Anthropic, through a gateway.
    prompt_cache_hit_tokens: int | None = None
    cached_tokens: int | None = None
    num_cached_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class Choice(Struct, gc=False):
    delta: Delta | None = None
    message: Delta | None = None
    text: str | None = None
    logprobs: Logprobs | None = None
    finish_reason: str | None = None
    # What the provider said, before a gateway put it into its own words.
    native_finish_reason: Any = None
    usage: Usage | None = None
    error: Any = None


class Chunk(Struct, gc=False):
    choices: list[Choice] | None = None
    usage: Usage | None = None
    timings: dict[str, Any] | None = None
    model: str | None = None
    provider: Any = None
    system_fingerprint: Any = None
    object: str | None = None
    error: Any = None
