"""What a backend knows about a call, apart from its answer."""

from dataclasses import dataclass

from benchproof.core.json_types import JsonObject


@dataclass(frozen=True, kw_only=True)
class Trace:
    """A figure that could not be had is None, never 0. Every field is stored with the call."""

    # The rendered text that an in-process model read, or the body that a server was sent.
    prompt: str | None = None
    sent: JsonObject | None = None
    prompt_tokens: int | None = None
    # All generated tokens, reasoning included.
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    # Left None, it is timed around the call.
    latency_ms: float | None = None
    ttft_ms: float | None = None
    first_answer_ms: float | None = None
    decode_tokens_per_s: float | None = None
    attempts: int | None = None
    # The share of the whole vocabulary's probability that fell on the options' codes.
    option_mass: float | None = None
    # Whatever else this backend records: a server's own timings, the path that ran.
    extra: JsonObject | None = None
