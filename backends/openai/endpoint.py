"""One model at one server: builds a request's body, and makes the call."""

import asyncio
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial

from benchproof.backends.cutting import Cuts
from benchproof.backends.http import Client, Refused
from benchproof.backends.openai.discovery import LLAMA_PYTHON, Server, beside_api
from benchproof.backends.openai.endings import HiddenError
from benchproof.backends.openai.fields import Fields
from benchproof.backends.openai.stream import Completion, CompletionReader
from benchproof.backends.same_model import SameModel
from benchproof.core.errors import CallFailed
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.masking import masked_table
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import afresh

WITH_USAGE: JsonObject = {"stream_options": {"include_usage": True}}
# A row holds these in its `request` or `prompt`.
_RECORDED_ELSEWHERE = ("messages", "prompt", "tools")


@dataclass(frozen=True)
class Ask:
    # `messages`, or a bare `prompt`, and whatever else must not be dropped.
    required: JsonObject
    max_tokens: int
    optional: JsonObject = field(default_factory=dict)


class Endpoint:
    def __init__(
        self, client: Client, settings: ModelSettings, name: str | None, server: Server
    ) -> None:
        self.client = client
        self.settings = settings
        # What a request calls the model, and what the first reply called it.
        self.name = name
        self.answers_as: str | None = None
        # The prompt tokens that it counted for that first, short request.
        self.greeting_tokens: int | None = None
        self.server = server
        self.fields = Fields(settings, server)
        self.can_tokenize = False
        # False for a base model at a server that wants a chat template.
        self.can_chat = True
        # The most tokens that it lets any reply have, once it has refused more.
        self.longest_reply: int | None = None
        self.cuts = Cuts(size=1000, tokens=250)
        self._alone = asyncio.Lock()
        # The fields for timed calls that the server takes, once it has been asked.
        self.switches: set[str] | None = None
        # Calls to tell of beside the score: by the words for them, and by a gateway's provider.
        self.counts: Counter[str] = Counter()
        self.providers: Counter[str] = Counter()
        self.context_full = 0
        self._same_model = SameModel()
        self._new_reader = partial(CompletionReader, client.key)

    def streamed(
        self,
        required: JsonObject,
        max_tokens: int,
        thinking: str | None,
        seed: int = 0,
        sampling: JsonObject | None = None,
    ) -> Ask:
        optional = self.fields.optional(sampling or self.fields.sampling, thinking, seed)
        # Its streams have no token counts, and end without a word if the prompt is too long.
        if self.server.kind == LLAMA_PYTHON and not afresh.get():
            return Ask(required, max_tokens, optional)
        return Ask(required | {"stream": True}, max_tokens, WITH_USAGE | optional)

    def body(self, ask: Ask) -> JsonObject:
        named = {"model": self.name} if self.name else {}
        limit = {self.fields.limit_name: ask.max_tokens}
        return named | limit | self.fields.accepted(ask.optional) | ask.required

    def sent(self, ask: Ask) -> JsonObject:
        body = {k: v for k, v in self.body(ask).items() if k not in _RECORDED_ELSEWHERE}
        if "response_format" in body:
            body["response_format"] = {"type": body["response_format"]["type"]}
        body |= masked_table(self.settings.extra_body or {})
        return body

    async def complete(self, ask: Ask) -> Completion:
        path = "completions" if "prompt" in ask.required else "chat/completions"
        try:
            # This one breaks a stream off when another request arrives.
            async with self._alone if self.server.kind == LLAMA_PYTHON else nullcontext():
                answer = await self.client.stream(path, self.body(ask), self._new_reader)
        except HiddenError:
            if not ask.required.get("stream"):
                raise
            completion = await self.complete(
                replace(ask, required=ask.required | {"stream": False})
            )
            completion.attempts += 1
            return completion
        except Refused as fault:
            if "Context size has been exceeded" not in fault.text:
                raise
            raise CallFailed(
                f"{fault} Its slots share one context: lower --concurrency, or start the server "
                "with --parallel"
            ) from None
        completion = answer.body
        completion.attempts = answer.attempts
        self._same_model.check(completion.model, f"{self.name} {path} {'stream' in ask.required}")
        return completion

    async def negotiate(self, ask: Ask) -> Completion:
        """As `complete`, and learns which of the optional fields the server refuses."""
        return await self.fields.negotiate(
            ask.optional, lambda fields: self.complete(Ask(ask.required, ask.max_tokens, fields))
        )

    async def tokenize(self, text: str, **switches: Json) -> list[Json] | None:
        """llama-server reads `content`; vLLM and SGLang read `prompt`."""
        named = {"model": self.name} if self.name else {}
        body = {"content": text, "prompt": text, "add_special_tokens": False, **named, **switches}
        found = await self.client.look(beside_api(self.client, "tokenize"), body) or {}
        tokens = found.get("tokens")
        return tokens if isinstance(tokens, list) and tokens else None
