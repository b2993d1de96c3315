"""The fields of a request that a server may refuse, and which of them this one does."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from benchproof.backends.http import Refused
from benchproof.backends.openai.defaults import ollama_remarks, switched_off
from benchproof.backends.openai.discovery import OLLAMA, SGLANG, Server
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings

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


def sampling_of(settings: ModelSettings) -> JsonObject:
    return {name: getattr(settings, name) for name in NEUTRAL}


async def unless_refused(call: Awaitable[T]) -> T | None:
    """None where the server finds fault with the request. Any other fault is raised."""
    try:
        return await call
    except Refused as fault:
        if not fault.is_about_request:
            raise
        return None


class Fields:
    def __init__(self, settings: ModelSettings, server: Server) -> None:
        self._settings = settings
        self._server = server
        self._extra = settings.extra_body or {}
        self.dropped = set(_IGNORED.get(server.kind or "", ()))
        self.limit_name = "max_tokens"
        self._switched_off = switched_off(server.kind, self._extra)

    @property
    def sampling(self) -> JsonObject:
        return sampling_of(self._settings)

    def optional(self, sampling: JsonObject, thinking: str | None, seed: int) -> JsonObject:
        """What it would be best to send, the weightiest first."""
        fields = {**sampling, "seed": seed}
        if self._server.kind == SGLANG and not fields["top_k"]:
            fields["top_k"] = -1
        if thinking:
            fields["chat_template_kwargs"] = {"enable_thinking": thinking == "on"}
            if not self._server.is_engine:
                fields["reasoning_effort"] = "medium" if thinking == "on" else "none"
        return fields | self._switched_off

    def accepted(self, optional: JsonObject) -> JsonObject:
        """A profile's `extra_body` is the user's own word: it wins, and is never dropped."""
        fields = {name: value for name, value in optional.items() if name not in self.dropped}
        for name, value in self._extra.items():
            is_table = isinstance(value, dict) and isinstance(fields.get(name), dict)
            fields[name] = fields[name] | value if is_table else value
        return fields

    def dropped_settings(self) -> list[str]:
        """Without the penalties, which are no setting of the run."""
        return sorted(self.dropped - self._switched_off.keys())

    def remarks(self) -> list[str]:
        """Where the sampling is not, or may not be, what the run asks for."""
        wanted = self.sampling | self._extra
        if self._server.kind == OLLAMA:
            return ollama_remarks(self._server, wanted)
        missing = self.dropped - self._extra.keys()
        is_greedy = not wanted["temperature"] and "temperature" not in missing
        remarks = []
        for name in filter(missing.__contains__, NEUTRAL):
            if wanted[name] != NEUTRAL[name]:
                remarks.append(f"{name} not applied")
            elif name != "min_p" and not is_greedy:
                remarks.append(f"{name} left to the server")
        if missing >= self._switched_off.keys():
            remarks.append("penalties left to the server")
        return remarks

    async def negotiate(self, optional: JsonObject, ask: Callable[[JsonObject], Awaitable[T]]) -> T:
        """Ask until the server takes the request, dropping only what it refuses."""
        while True:
            sent = [name for name in optional if name not in self.dropped | self._extra.keys()]
            try:
                return await ask(optional)
            except Refused as fault:
                if not fault.is_about_request:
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
            if (found := await unless_refused(ask(taken | {name: value}))) is None:
                self.dropped.add(name)
            else:
                answer, taken[name] = found, value
        return answer
