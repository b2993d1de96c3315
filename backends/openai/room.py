"""Lowers a reply's token limit to what the server takes."""

import re
from dataclasses import replace

from benchproof.backends.http import Refused
from benchproof.backends.openai.discovery import LLAMA, SGLANG, VLLM
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.stream import Completion
from benchproof.core.errors import Unsupported

_STATED_CONTEXT = re.compile(
    r"(?:context (?:length|window|limit)(?: is| of|: \d+ \+ \d+ >)?|must be <=|must not exceed"
    r"|max_model_len=|model length of) ?\(?(\d+)"
)
_NAMES_THE_LIMIT = re.compile(r"max_?(new_|completion_|output_?)?tokens", re.IGNORECASE)
_STATED_CEILING = re.compile(
    r"(?:at most|less than or equal to|<=|\d >|\[1,|between \d and|max_model_len\S*=) ?`?(\d+)"
)


async def complete_in_room(endpoint: Endpoint, ask: Ask) -> tuple[Completion, Ask]:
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
                prompt_tokens = await count_prompt(endpoint, ask) or 0
            stated = _STATED_CONTEXT.search(str(refusal))
            context = int(stated[1]) if stated else server.context
            ask = replace(ask, max_tokens=_room(context, prompt_tokens, ask.max_tokens))
        else:
            endpoint.longest_reply = ceiling or endpoint.longest_reply
            return completion, ask


async def count_prompt(endpoint: Endpoint, ask: Ask) -> int | None:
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
