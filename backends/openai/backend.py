"""The `openai` backend. Each feature is tried once before it is relied on."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from benchproof.backends.base import Backend, Capabilities, context_remark, counted_remarks
from benchproof.backends.http import Client, Refused
from benchproof.backends.openai import features
from benchproof.backends.openai.connecting import connect
from benchproof.backends.openai.discovery import LLAMA, file_name
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.fields import check_extra_body
from benchproof.backends.openai.generating import Generator
from benchproof.backends.openai.prefixes import Prefixes
from benchproof.backends.openai.thoughts import with_thinking
from benchproof.backends.same_model import provider_remarks
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.completions import (
    CompletionRequest,
    LikelihoodRequest,
    Likelihoods,
    RawRequest,
)
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BackendDown, BadInput, BenchError, Unsupported
from benchproof.core.json_types import JsonObject
from benchproof.core.predictions import PredictionRequest, Predictions
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request, Workload
from benchproof.records import Remark

if TYPE_CHECKING:
    from benchproof.backends.layouts import Layout
    from benchproof.backends.openai.deciding import Decider
    from benchproof.backends.openai.raw_text import RawText


class ChatServerModel(Backend):
    name = "openai"
    capabilities = Capabilities(
        chat=True, tools=True, images=True, examples=True, completions=True, likelihoods=True
    )

    def __init__(self, settings: ModelSettings) -> None:
        check_extra_body(settings)
        if settings.thinking == "on" and settings.decide_by == "logprobs":
            raise BadInput("--decide-by=logprobs reads the first token, so it needs thinking off")
        self.model = settings.model
        self._settings = settings
        self._client: Client | None = None
        self._endpoint: Endpoint | None = None
        self._chat: Generator | None = None
        self._decider: Decider | None = None
        self._raw: RawText | None = None
        self._prefixes: Prefixes | None = None
        self._identity = self._layout.identity() if settings.prompt_template else {}
        # What trying each feature showed: for images and tools, why they cannot be used.
        self._tried: dict[str, str | None] = {}
        self._trying = asyncio.Lock()
        # Whether the server takes thinking back with a turn, once that has been tried.
        self._takes_thinking: bool | None = None

    @cached_property
    def _layout(self) -> "Layout":
        from benchproof.backends.layouts import Layout

        return Layout(self._settings.prompt_template)

    async def open(self, workload: Workload) -> None:
        is_managed = self.server is not None
        self._client = Client(self._settings, is_managed=is_managed)
        try:
            raw = RawRequest | PredictionRequest
            is_raw = workload.cases and all(isinstance(r, raw) for r in workload.requests())
            endpoint, hello = await connect(
                self._client, self._settings, is_managed=is_managed, needs_chat=not is_raw
            )
            self._endpoint = endpoint
            self._chat = Generator(endpoint, self._settings.thinking)
            self._chat.has_thought = hello.has_thought
            for request in workload.requests():
                await self._try_features(request)
        except BenchError as fault:
            raise BadInput(str(fault)) from None
        self.model = (self.model if is_managed else None) or endpoint.name or hello.model
        self.concurrency = endpoint.server.concurrency
        owns_slots = is_managed and workload.workers == 1 and endpoint.server.kind == LLAMA
        if owns_slots and self.concurrency > 1 and workload.concurrency != 1:
            self._prefixes = Prefixes(endpoint, workload.requests())
        self.capabilities = replace(
            self.capabilities,
            chat=endpoint.can_chat,
            images=endpoint.server.images is not False and not self._tried.get("images"),
            tools=endpoint.server.tools is not False and not self._tried.get("tools"),
            context_tokens=endpoint.server.context,
        )
        self._identity |= _served_by(endpoint, is_managed) | self._learnt()

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def chat(self, request: ChatRequest) -> Reply:
        await self._check_features(request)
        async with self._turn(request, writes=True):
            return await self._reply_to(request)

    async def _reply_to(self, request: ChatRequest) -> Reply:
        assert self._chat is not None
        required = _wire(request)
        if request.schema is not None and self._tried["schema"] != "refused":
            required["response_format"] = features.response_format(request.schema)
        limit = self._settings.output_limit(request.max_tokens)
        generate = partial(
            self._chat.generate, max_tokens=limit, seed=request.seed, runs_on=request.runs_on
        )
        if self._takes_thinking is False or not any(turn.thinking for turn in request.messages):
            return await generate(required)
        try:
            reply = await generate(required | {"messages": [*map(with_thinking, request.messages)]})
        except Refused as fault:
            # Some servers refuse the very field that they write.
            if self._takes_thinking or not fault.is_about_request:
                raise
            try:
                reply = await generate(required)
            except Refused:
                raise fault from None
            self._takes_thinking = False
        else:
            self._takes_thinking = True
        return reply

    async def decide(self, request: DecisionRequest) -> Decision:
        await self._check_features(request)
        assert self._decider is not None
        async with self._turn(request, writes=self._decider.by == "label"):
            return await self._decider.decide(request)

    async def complete(self, request: CompletionRequest) -> Reply:
        await self._check_features(request)
        assert self._raw is not None
        async with self._turn(request, writes=True):
            return await self._raw.complete(request)

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        await self._check_features(request)
        assert self._raw is not None
        async with self._turn(request, writes=False):
            return await self._raw.likelihoods(request)

    async def predict(self, request: PredictionRequest) -> Predictions:
        await self._check_features(request)
        assert self._raw is not None
        return await self._raw.predict(request)

    def _turn(self, request: Request, *, writes: bool) -> AbstractAsyncContextManager[None]:
        if self._prefixes is None:
            return nullcontext()
        return self._prefixes.turn(request, partial(self._reading, request), writes=writes)

    async def _reading(self, request: Request) -> Ask:
        """A call that reads the request's prompt, and writes next to nothing."""
        assert self._endpoint is not None
        thinking: str | None = self._settings.thinking
        if isinstance(request, ChatRequest):
            wire = _wire(request)
        elif isinstance(request, DecisionRequest):
            assert self._decider is not None
            wire, thinking = await self._decider.wire(request), self._decider.generator.thinking
        else:
            assert self._raw is not None
            prompt = request.context if isinstance(request, LikelihoodRequest) else request.prompt
            wire = await self._raw.wire(prompt or "")
        fields = self._endpoint.fields
        return Ask(wire, 1, fields.optional(fields.sampling, thinking, 0))

    def identity(self) -> JsonObject:
        """Fixed at `open`. What is learnt later, for a test that has no case, is observed."""
        return self._identity

    def observed(self) -> JsonObject:
        if self._endpoint is None:
            return {}
        server = self._endpoint.server
        seen = {
            "context_tokens": server.context,
            "slots": server.slots,
            "width": server.width,
            "why_no_images": self._tried.get("images"),
            "why_no_tools": self._tried.get("tools"),
            "schema": self._tried.get("schema"),
            **{k: v for k, v in self._learnt().items() if v != self._identity.get(k)},
        }
        return {name: value for name, value in seen.items() if value}

    def remarks(self) -> list[str | Remark]:
        if self._endpoint is None or self._chat is None:
            return []
        remarks: list[str | Remark] = []
        used = {}
        if self._decider:
            remarks += [f"decided by {self._decider.by}", *_counted(self._decider.counts)]
            used["decisions"] = self._decider.generator
        if "chat" in self._tried:
            used["chat"] = self._chat
        if self._raw and "complete" in self._tried:
            used["completions"] = self._raw.generator
        thinking = {verb: generator.thinking_remark() for verb, generator in used.items()}
        if len(set(thinking.values())) > 1:
            remarks += [f"{remark} in {verb}" for verb, remark in thinking.items()]
        else:
            remarks += set(thinking.values())
        if used.keys() & {"chat", "completions"} or (self._decider and self._decider.by == "label"):
            remarks += self._endpoint.fields.remarks()
        routing = (self._settings.extra_body or {}).get("provider")
        is_strict = isinstance(routing, dict) and routing.get("require_parameters")
        if providers := self._endpoint.providers:
            remarks += provider_remarks(providers)
            remarks += [] if is_strict else ["providers may ignore sampling fields"]
        if self._takes_thinking is False:
            remarks.append("thinking not taken back")
        remarks += [f"no {f}: {why}" for f in ("tools", "images") if (why := self._tried.get(f))]
        if self._tried.get("schema") in ("ignored", "refused"):
            remarks.append("schema not enforced")
        if self._endpoint.context_full:
            remarks.append(context_remark(self._endpoint.context_full))
        return [*remarks, *_counted(self._endpoint.counts)]

    def _learnt(self) -> JsonObject:
        assert self._endpoint is not None
        learnt: JsonObject = {"dropped_fields": self._endpoint.fields.dropped_settings()}
        if self._decider:
            learnt |= self._layout.identity() | {"decide_by": self._decider.by}
        return learnt

    async def _check_features(self, request: Request) -> None:
        try:
            used = await self._try_features(request)
        except BadInput as fault:
            raise BackendDown(str(fault)) from None
        if "images" in used and (cause := self._tried["images"]):
            raise Unsupported("image", f"the model takes no images: {cause}")
        if "tools" in used and (cause := self._tried["tools"]):
            raise Unsupported("type", f"the model takes no tools: {cause}")

    async def _try_features(self, request: Request) -> list[str]:
        uses: JsonObject = {request.verb: True, "images": request.images}
        if isinstance(request, ChatRequest):
            uses |= {"tools": request.tools, "schema": request.schema is not None}
        used = [feature for feature, is_used in uses.items() if is_used]
        for feature in used:
            if feature not in self._tried:
                async with self._trying:
                    if feature not in self._tried:
                        self._tried[feature] = await self._try(feature, request)
        return used

    async def _try(self, feature: str, request: Request) -> str | None:
        assert self._endpoint is not None
        match feature, request:
            case "images", _:
                return await features.why_no_images(self._endpoint)
            case "tools", _:
                return await features.why_no_tools(self._endpoint)
            case "schema", _:
                return await features.schema_support(self._endpoint)
            case "decide", DecisionRequest():
                from benchproof.backends.openai.deciding import Decider

                decider = Decider(self._endpoint, self._layout)
                await decider.open(request)
                self._decider = decider
            case "complete" | "likelihoods" | "predict", _ if self._raw is None:
                from benchproof.backends.openai.raw_text import RawText

                raw = RawText(self._endpoint)
                await raw.open()
                self._raw = raw
        # Plain chat was tried on connecting.
        return None


def _wire(request: ChatRequest) -> JsonObject:
    tools = {"tools": [tool.wire() for tool in request.tools]} if request.tools else {}
    return {"messages": [message.wire() for message in request.messages]} | tools


def _counted(calls: dict[str, int]) -> list[Remark]:
    return counted_remarks((count, words) for words, count in sorted(calls.items()))


def _served_by(endpoint: Endpoint, is_managed: bool) -> JsonObject:
    server, model = endpoint.server, endpoint.answers_as or endpoint.name or ""
    # Where the weights lie is no part of what they are.
    is_path = is_managed or model.startswith(("/", ".", "~")) or model.lower().endswith(".gguf")
    facts = {
        "kind": server.kind,
        "build": server.build,
        "model": file_name(model) if is_path else model,
        "weights": server.weights,
    }
    return {
        "served_by": {name: value for name, value in facts.items() if value},
        "chat_template_sha256": server.chat_template_sha256,
    }
