"""Token counts, out of the shapes that servers give their usage."""

from typing import NamedTuple

from benchproof.backends.openai.wire import Details, Usage
from benchproof.core.json_types import Json, JsonObject


class Tokens(NamedTuple):
    # The cached ones are among these.
    prompt: int | None
    cached: int | None
    # All that were generated, and those of them that were reasoning.
    output: int | None
    reasoning: int | None


def count_tokens(usage: Usage, timings: JsonObject | None) -> Tokens:
    read = usage.prompt_tokens_details or usage.input_tokens_details or Details()
    written = usage.completion_tokens_details or usage.output_tokens_details or Details()
    cached = _first(
        read.cached_tokens,
        usage.prompt_cache_hit_tokens,
        usage.cache_read_input_tokens,
        usage.cached_tokens,
        usage.num_cached_tokens,
        (timings or {}).get("cache_n"),
    )
    prompt = _first(usage.prompt_tokens, usage.input_tokens)
    output = _first(usage.completion_tokens, usage.output_tokens)
    reasoning = _first(written.reasoning_tokens, usage.reasoning_tokens)
    # Anthropic's own count is of the uncached tokens alone, and some gateways pass it on so.
    apart = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    if prompt is not None and (usage.prompt_tokens is None or prompt < apart):
        prompt += apart
    elif prompt and cached and prompt < cached:
        prompt += cached
    # Hidden thinking may be paid for in the total and left out of the completion.
    paid = (usage.total_tokens or 0) - prompt if prompt else 0
    if output is not None and paid > output:
        output, reasoning = paid, reasoning or paid - output
    return Tokens(prompt or None, cached, output, reasoning)


def _first(*counts: Json) -> int | None:
    """A server that has several fields for a count may leave the unused ones at 0."""
    given = [count for count in counts if isinstance(count, int) and count >= 0]
    return next(filter(None, given), 0) if given else None
