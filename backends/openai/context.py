"""A call whose prompt is known to have reached the model whole, with room for a reply."""

import re
from dataclasses import replace

from benchproof.backends.cutting import is_at_limit
from benchproof.backends.http import Refused
from benchproof.backends.openai.discovery import LLAMA, SGLANG, VLLM
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.stream import Completion
from benchproof.core.errors import Unsupported
from benchproof.core.json_types import JsonObject
from benchproof.core.workload import afresh

_STATED_CONTEXT = re.compile(
    r"(?:context (?:length|window|limit)(?: is| of|: \d+ \+ \d+ >)?|must be <=|must not exceed"
    r"|max_model_len=|model length of) ?\(?(\d+)"
)
_NAMES_THE_LIMIT = re.compile(r"max_?(new_|completion_|output_?)?tokens", re.IGNORECASE)
_STATED_CEILING = re.compile(
    r"(?:at most|less than or equal to|<=|\d >|\[1,|between \d and|max_model_len\S*=) ?`?(\d+)"
)


async def complete_whole(endpoint: Endpoint, ask: Ask) -> tuple[Completion, Ask]:
    """The completion and what was asked in the end. Raises `Unsupported` for too long a prompt."""
    completion, ask = await _complete_in_room(endpoint, ask)
    if endpoint.server.kind != LLAMA and await _was_cut(endpoint, ask, completion.prompt_tokens):
        read = completion.prompt_tokens or endpoint.server.context
        raise Unsupported("context", f"the server cut the prompt to {read} tokens")
    return completion, ask


def filled_context(endpoint: Endpoint, completion: Completion) -> bool:
    """Whether prompt and reply together ran into the context, be the reply cut or shifted."""
    context = endpoint.server.context
    used = (completion.prompt_tokens or 0) + (completion.output_tokens or 0)
    return context is not None and used >= context - (completion.finish_reason == "length")


async def _complete_in_room(endpoint: Endpoint, ask: Ask) -> tuple[Completion, Ask]:
    """Some servers refuse a prompt that fits, if the longest reply would not fit after it."""
    server = endpoint.server
    longest = endpoint.longest_reply or (server.kind in (VLLM, SGLANG) and server.context)
    if longest and ask.max_tokens > longest:
        ask = replace(ask, max_tokens=longest)
    ceiling = prompt_tokens = None
    while True:
        try:
            completion = await endpoint.complete(ask)
        except Refused as refusal:
            if not (ceiling := _ceiling(refusal, ask.max_tokens)):
                raise
            ask = replace(ask, max_tokens=ceiling)
        except Unsupported as refusal:
            if refusal.reason != "context" or ask.max_tokens == 1 or server.kind == LLAMA:
                raise
            if prompt_tokens is None:
                prompt_tokens = await _count_prompt(endpoint, ask) or 0
            stated = _STATED_CONTEXT.search(str(refusal))
            context = int(stated[1]) if stated else server.context
            ask = replace(ask, max_tokens=_room(context, prompt_tokens, ask.max_tokens))
        else:
            endpoint.longest_reply = ceiling or endpoint.longest_reply
            return completion, ask


async def _count_prompt(endpoint: Endpoint, ask: Ask) -> int | None:
    # Under a timed call's own salt, this would fill the cache that the salt is there to avoid.
    optional = {k: v for k, v in ask.optional.items() if k not in ("cache_salt", "min_tokens")}
    return (await endpoint.complete(Ask(ask.required, 1, optional))).prompt_tokens


def _ceiling(refusal: Refused, refused: int) -> int | None:
    """The longest reply that the server allows to any prompt, if that is what it says."""
    if refusal.status not in (400, 422) or not _NAMES_THE_LIMIT.search(refusal.text):
        return None
    stated = map(int, _STATED_CEILING.findall(refusal.text))
    return max((each for each in stated if each < refused), default=None)


def _room(context: int | None, prompt_tokens: int, refused: int) -> int:
    # Some want the sum to stay below the context.
    room = max(context - prompt_tokens - 1, 1) if context and prompt_tokens else refused
    # Where the figures are missing or do not explain the refusal, feel for the limit.
    return room if room < refused else refused * 3 // 4


async def _was_cut(endpoint: Endpoint, ask: Ask, read: int | None) -> bool:
    server = endpoint.server
    if read and server.context and read >= server.context:
        return True
    if isinstance(tokens := ask.required.get("prompt"), tuple):
        return read is not None and read < len(tokens)
    messages = ask.required.get("messages") or [{"content": ask.required["prompt"]}]
    text = " ".join(map(_text, messages))
    if read is None:
        return server.context is not None and len(text.split()) > server.context
    if read == endpoint.greeting_tokens:
        # A count that is the same for every prompt shows nothing.
        return False

    async def recount(padding: str) -> int | None:
        return await _count_prompt(endpoint, replace(ask, required=_padded(ask.required, padding)))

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
