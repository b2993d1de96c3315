"""A call whose prompt is known to have reached the model whole."""

import re
from dataclasses import replace

from benchproof.backends.openai.discovery import LLAMA
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.stream import Completion
from benchproof.errors import Unsupported
from benchproof.plain import JsonObject

_STATED_CONTEXT = re.compile(r"maximum context length (?:is|of) (\d+)")
# No context is too small for a prompt of fewer characters.
_ALWAYS_FITS = 1000
_PADDING = " and so on" * 2


async def complete_whole(endpoint: Endpoint, ask: Ask) -> tuple[Completion, Ask]:
    """The completion and what was asked in the end. Raises `Unsupported` for too long a prompt."""
    try:
        completion = await endpoint.complete(ask)
    except Unsupported as refusal:
        if not (room := await _room_left(endpoint, ask, refusal)):
            raise
        ask = replace(ask, max_tokens=room)
        completion = await endpoint.complete(ask)
    if not endpoint.server.is_engine and await _was_cut(endpoint, ask, completion):
        read = completion.prompt_tokens or endpoint.server.context
        raise Unsupported("context", f"the server cut the prompt to {read} tokens")
    return completion, ask


def filled_context(endpoint: Endpoint, completion: Completion) -> bool:
    """Whether prompt and reply together ran into the context, be the reply cut or shifted."""
    context = endpoint.server.context
    used = (completion.prompt_tokens or 0) + (completion.output_tokens or 0)
    return context is not None and used >= context - (completion.finish_reason == "length")


async def _room_left(endpoint: Endpoint, ask: Ask, refusal: Unsupported) -> int | None:
    """Some servers refuse a prompt that fits, if the longest reply would not fit after it."""
    stated = _STATED_CONTEXT.search(str(refusal))
    context = int(stated[1]) if stated else endpoint.server.context
    can_help = refusal.reason == "context" and ask.max_tokens > 1 and endpoint.server.kind != LLAMA
    if not (can_help and context):
        return None
    prompt_tokens = (await endpoint.complete(replace(ask, max_tokens=1))).prompt_tokens
    # Some want the sum to stay below the context.
    return min(max(context - prompt_tokens - 1, 1), ask.max_tokens) if prompt_tokens else None


async def _was_cut(endpoint: Endpoint, ask: Ask, completion: Completion) -> bool:
    """Where the count is suspect, ask again with a few more words: a cut prompt does not grow."""
    read, context = completion.prompt_tokens, endpoint.server.context
    if read and context and read >= context:
        return True
    messages = ask.required.get("messages") or [{"content": ask.required["prompt"]}]
    text = " ".join(map(_text, messages))
    if len(text) < _ALWAYS_FITS and not (context and len(text.encode()) > context):
        return False
    words = len(text.split())
    if read is None:
        return context is not None and words > context
    if context:
        # One message is cut to half the context or more; of several, old ones are dropped whole.
        may_overflow = len(text.encode()) > context and (read > 0.45 * context or len(messages) > 2)
    elif read == endpoint.greeting_tokens:
        # A count that is the same for every prompt shows nothing.
        return False
    else:
        # Contexts come in multiples of 512.
        may_overflow = -read % 512 <= 4
    if read >= words and not may_overflow:
        return False
    try:
        longer = await endpoint.complete(Ask(_padded(ask.required), 1, ask.optional))
    except Unsupported:
        return False
    return (longer.prompt_tokens or 0) <= read


def _text(message: JsonObject) -> str:
    content = message["content"]
    return str(content if isinstance(content, str) else content[-1]["text"])


def _padded(required: JsonObject) -> JsonObject:
    """The oldest turn is lengthened, as it is the first that a server drops."""
    if "prompt" in required:
        return required | {"prompt": required["prompt"] + _PADDING}
    messages = list(required["messages"])
    at = next((i for i, message in enumerate(messages) if message["role"] != "system"), 0)
    content, text = messages[at]["content"], _text(messages[at]) + _PADDING
    padded = text if isinstance(content, str) else [*content[:-1], {"type": "text", "text": text}]
    messages[at] = messages[at] | {"content": padded}
    return required | {"messages": messages}
