"""A call whose prompt is known to have reached the model whole."""

from dataclasses import replace

from benchproof.backends.cutting import is_at_limit
from benchproof.backends.openai.discovery import LLAMA
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.room import complete_in_room, count_prompt
from benchproof.backends.openai.stream import Completion
from benchproof.core.errors import Unsupported
from benchproof.core.json_types import JsonObject
from benchproof.core.workload import afresh


async def complete_whole(endpoint: Endpoint, ask: Ask) -> tuple[Completion, Ask]:
    """The completion and what was asked in the end. Raises `Unsupported` for too long a prompt."""
    completion, ask = await complete_in_room(endpoint, ask)
    if endpoint.server.kind != LLAMA and await _was_cut(endpoint, ask, completion.prompt_tokens):
        read = completion.prompt_tokens or endpoint.server.context
        raise Unsupported("context", f"the server cut the prompt to {read} tokens")
    return completion, ask


def filled_context(endpoint: Endpoint, completion: Completion) -> bool:
    """Whether prompt and reply together ran into the context, be the reply cut or shifted."""
    context = endpoint.server.context
    used = (completion.prompt_tokens or 0) + (completion.output_tokens or 0)
    return context is not None and used >= context - (completion.finish_reason == "length")


async def _was_cut(endpoint: Endpoint, ask: Ask, read: int | None) -> bool:
    server = endpoint.server
    if read and server.context and read >= server.context:
        return True
    messages = ask.required.get("messages") or [{"content": ask.required["prompt"]}]
    text = " ".join(map(_text, messages))
    if read is None:
        return server.context is not None and len(text.split()) > server.context
    if read == endpoint.greeting_tokens:
        # A count that is the same for every prompt shows nothing.
        return False

    async def recount(padding: str) -> int | None:
        return await count_prompt(endpoint, replace(ask, required=_padded(ask.required, padding)))

    # A further call would slow a timed burst down, so there only a suspect count gets one.
    if not afresh.get() and endpoint.cuts.is_longest(len(text), read):
        return await endpoint.cuts.found_in(len(text), read, recount)
    is_suspect = not server.is_engine and _is_suspect(read, server.context, text, len(messages))
    return is_suspect and await is_at_limit(read, recount)


def _is_suspect(read: int, context: int | None, text: str, messages: int) -> bool:
    # One message is cut to half the context or more; of several, old ones are dropped whole.
    if context and len(text.encode()) > context and (read > 0.45 * context or messages > 2):
        return True
    return len(text) > 1000 and read < len(text.split())


def _text(message: JsonObject) -> str:
    content = message["content"]
    return str(content if isinstance(content, str) else content[-1]["text"])


def _padded(required: JsonObject, padding: str) -> JsonObject:
    """The oldest turn is lengthened, as it is the first that a server drops."""
    if "prompt" in required:
        return required | {"prompt": required["prompt"] + padding}
    messages = list(required["messages"])
    at = next((i for i, message in enumerate(messages) if message["role"] != "system"), 0)
    content, text = messages[at]["content"], _text(messages[at]) + padding
    padded = text if isinstance(content, str) else [*content[:-1], {"type": "text", "text": text}]
    messages[at] = messages[at] | {"content": padded}
    return required | {"messages": messages}
