"""Has llama-server read a prefix once, where each of its slots would read it again."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import groupby

from benchproof.backends.http import Refused
from benchproof.backends.openai.discovery import beside_api
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.json_types import JsonObject, as_text
from benchproof.core.workload import Request, afresh

# In characters. Less is read again sooner than the slots can be gathered.
_LONG = 500
# A large model writes some 0.3 MB a token to the file.
_MOST_TOKENS = 4096


class Prefixes:
    """One slot reads a prompt, and is saved to a file from which the others are restored.

    That takes every slot and all that they held. So it is done only ahead of a run of requests
    that begin alike, and never where it would mean waiting for a long reply.
    """

    def __init__(self, endpoint: Endpoint, requests: Iterable[Request]) -> None:
        self._endpoint = endpoint
        self._slots = endpoint.server.slots or 1
        runs = groupby(map(_opening, requests))
        self._due = {text for text, run in runs if text and len(list(run)) >= self._slots}
        self._can_copy = False
        self._door = asyncio.Lock()
        self._idle = asyncio.Event()
        self._idle.set()
        # For each call in flight, whether it writes a reply.
        self._in_flight: list[bool] = []

    @asynccontextmanager
    async def turn(
        self, request: Request, ask: Callable[[], Awaitable[Ask]], *, writes: bool
    ) -> AsyncIterator[None]:
        async with self._door:
            if self._due and not afresh.get() and (text := _opening(request)) in self._due:
                self._due.remove(text)
                if not any(self._in_flight):
                    await self._idle.wait()
                    await self._spread(ask)
            self._in_flight.append(writes)
            self._idle.clear()
        try:
            yield
        finally:
            self._in_flight.remove(writes)
            if not self._in_flight:
                self._idle.set()

    async def _spread(self, ask: Callable[[], Awaitable[Ask]]) -> None:
        endpoint = self._endpoint
        # A fault of the prompt is for the call itself to tell.
        with suppress(Refused, Unsupported):
            # Saving shows whether the server was given a folder, while its slot is nearly empty.
            self._can_copy = self._can_copy or await self._on_slot(0, "save")
            if not self._can_copy:
                self._due.clear()
                return
            asked = await ask()
            read = await endpoint.complete(replace(asked, required=asked.required | {"id_slot": 0}))
            if (read.prompt_tokens or 0) <= _MOST_TOKENS and await self._on_slot(0, "save"):
                for slot in range(1, self._slots):
                    await self._on_slot(slot, "restore")

    async def _on_slot(self, slot: int, action: str) -> bool:
        client = self._endpoint.client
        route = beside_api(client, f"slots/{slot}?action={action}")
        return await client.look(route, {"filename": "prefix"}) is not None


def _opening(request: Request) -> str:
    """How its prompt begins, if that is long enough to share."""
    if request.images:
        return ""
    parts: JsonObject = request.record()
    if isinstance(request, DecisionRequest):
        text = as_text([parts["question"], parts.get("examples")])
    else:
        text = as_text([parts.get(name) for name in ("tools", "messages", "prompt", "context")])
    return text[:_LONG] if len(text) > _LONG else ""
