"""The fields of a request that a server may refuse, and which of them this one does."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from benchproof.backends.http import Refused
from benchproof.backends.openai.discovery import OLLAMA, SGLANG, Server
from benchproof.errors import BadInput
from benchproof.plain import JsonObject
from benchproof.settings import ModelSettings

T = TypeVar("T")

# The values at which sampling follows the model's own distribution.
NEUTRAL: JsonObject = {"temperature": 1.0, "top_p": 1.0, "top_k": 0, "min_p": 0.0}
_IGNORED = {OLLAMA: {"top_k", "min_p", "chat_template_kwargs"}}
_RESERVED = {
    *("model", "messages", "prompt", "stream", "n", "tools", "response_format"),
    *("max_tokens", "max_completion_tokens", "logprobs", "top_logprobs"),
}


def check_extra_body(settings: ModelSettings) -> None:
    if reserved := _RESERVED & set(settings.extra_body or ()):
        raise BadInput(f"extra_body cannot set {min(reserved)}: benchproof sets it for each call")


def is_about_request(fault: Refused) -> bool:
    return fault.status in (400, 422)


class Fields:
    def __init__(self, settings: ModelSettings, server: Server) -> None:
        self._settings = settings
        self._server = server
        self._extra = settings.extra_body or {}
        self.dropped = set(_IGNORED.get(server.kind or "", ()))
        self.limit_name = "max_tokens"

    @property
    def sampling(self) -> JsonObject:
        return {name: getattr(self._settings, name) for name in NEUTRAL}

    def optional(self, sampling: JsonObject, thinking: str | None, seed: int) -> JsonObject:
        """What it would be best to send, the weightiest first."""
        fields = {**sampling, "seed": seed}
        if self._server.kind == SGLANG and not fields["top_k"]:
            fields["top_k"] = -1
        if thinking:
            fields["chat_template_kwargs"] = {"enable_thinking": thinking == "on"}
            if not self._server.is_engine:
                fields["reasoning_effort"] = "medium" if thinking == "on" else "none"
        return fields

    def accepted(self, optional: JsonObject) -> JsonObject:
        """A profile's `extra_body` is the user's own word: it wins, and is never dropped."""
        fields = {name: value for name, value in optional.items() if name not in self.dropped}
        for name, value in self._extra.items():
            is_table = isinstance(value, dict) and isinstance(fields.get(name), dict)
            fields[name] = fields[name] | value if is_table else value
        return fields

    def not_applied(self) -> list[str]:
        """The dropped sampling settings that would have changed the replies."""
        wanted = self.sampling
        missing = self.dropped - self._extra.keys()
        return [name for name in NEUTRAL if name in missing and wanted[name] != NEUTRAL[name]]

    async def negotiate(self, optional: JsonObject, ask: Callable[[JsonObject], Awaitable[T]]) -> T:
        """Ask until the server takes the request, dropping only what it refuses."""
        while True:
            sent = [name for name in optional if name not in self.dropped | self._extra.keys()]
            try:
                return await ask(optional)
            except Refused as fault:
                if not is_about_request(fault):
                    raise
                named = [name for name in sent if re.search(rf"\b{name}\b", fault.text)]
                if "max_completion_tokens" in fault.text and self.limit_name == "max_tokens":
                    self.limit_name = "max_completion_tokens"
                elif named:
                    # One at a time: "not both temperature and top_p" must not cost the temperature.
                    self.dropped.add(named[-1])
                else:
                    return await self._add_one_by_one({name: optional[name] for name in sent}, ask)

    async def _add_one_by_one(
        self, optional: JsonObject, ask: Callable[[JsonObject], Awaitable[T]]
    ) -> T:
        taken: JsonObject = {}
        answer = await ask(taken)
        for name, value in optional.items():
            try:
                answer = await ask(taken | {name: value})
                taken[name] = value
            except Refused as fault:
                if not is_about_request(fault):
                    raise
                self.dropped.add(name)
        return answer
