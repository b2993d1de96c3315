"""How a reply ended, out of the many words that servers have for it."""

from dataclasses import replace
from typing import Literal

from benchproof.core.decisions import Decision
from benchproof.core.errors import CallFailed, Unsupported

Finish = Literal["stop", "tool_calls", "length", "malformed", "content_filter", "abandoned"]

FINISHED = ("stop", "tool_calls")
# Cut off by the context, and not by the limit that was asked for.
CONTEXT_FULL = ("model_length", "model_context_window_exceeded", "context_length_exceeded")
# Cut off by a server that saw the model repeat itself.
LOOPING = "repetition"

_WORDS: dict[Finish, tuple[str, ...]] = {
    "stop": ("eos", "eos_token", "end_turn", "stop_sequence", "complete", "completed"),
    "tool_calls": ("tool_call", "tool_use", "function_call"),
    "length": ("max_tokens", "max_output_tokens", "token_limit", LOOPING, *CONTEXT_FULL),
    # The server could not parse what the model wrote, and withheld it.
    "malformed": (
        *("malformed_function_call", "unexpected_tool_call", "function_call_filter"),
        *("malformed_tool_use", "malformed_model_output"),
    ),
    "content_filter": (
        *("content_filtered", "guardrail_intervened", "refusal", "sensitive", "error_toxic"),
        *("safety", "image_safety", "recitation", "blocklist", "prohibited_content", "spii"),
    ),
    "abandoned": (
        *("abort", "aborted", "cancelled", "error", "network_error", "server_interrupted"),
        *("insufficient_system_resource", "timeout", "time_limit"),
    ),
}
_MEANINGS = {word: finish for finish, words in _WORDS.items() for word in (finish, *words)}


def meaning_of(word: object) -> Finish | None:
    """None for a word that is not known. Gemini writes capitals, and details after a colon."""
    return _MEANINGS.get(str(word).partition(":")[0].strip().lower())


def gradable_finish(word: object) -> Finish:
    """Raises unless the reply is the model's own: finished, cut off or malformed."""
    match finish := meaning_of(word or "stop"):
        case None:
            raise CallFailed(
                f"the finish reason {word!r:.60} is unknown, so the reply may not be whole"
            )
        case "abandoned":
            raise CallFailed(f"the reply was given up (finish reason {word})")
        case "content_filter":
            raise Unsupported("filtered", f"a content filter withheld the reply ({word!s:.60})")
    return finish


def ended_with(decision: Decision, word: object) -> Decision:
    """A decision that was read from generated text, as its finish reason leaves it."""
    match gradable_finish(word):
        # Probabilities are read from a single token, at which such a reply always ends.
        case "length" if decision.probabilities is None:
            return replace(decision, cut_off=True)
        case "malformed":
            return Decision(decision.question, trace=decision.trace)
    return decision
