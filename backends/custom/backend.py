"""Stands for the user's model, which exists only once `open` has called the factory."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from numbers import Integral

from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.custom.adapter import ObjectAdapter
from benchproof.backends.custom.calling import call, crashes_as, within
from benchproof.backends.custom.estimator import Estimator, is_estimator
from benchproof.backends.custom.loading import check_taken, load_model
from benchproof.backends.custom.results import LISTED, as_decision, as_reply
from benchproof.backends.custom.signatures import find_verbs
from benchproof.backends.systemone.values import as_json
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.completions import CompletionRequest, LikelihoodRequest, Likelihoods
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request, Workload
from benchproof.records import BackendInfo, Remark

_TAKEN_KEYS = (*BackendInfo.__struct_fields__, "layers", "server")


class CustomBackend(Backend):
    # Until the model is loaded, nothing can be ruled out.
    capabilities = Capabilities(
        images=True, examples=True, chat=True, tools=True, completions=True, likelihoods=True
    )

    def __init__(
        self,
        target: object,
        settings: ModelSettings,
        code: JsonObject,
        *,
        is_borrowed: bool = False,
    ) -> None:
        """`code` joins the identity. A model that `is_borrowed` is the caller's to close."""
        self.name, self.model = str(settings.backend), settings.model
        self._target, self._settings, self._code = target, settings, code
        self._is_borrowed = is_borrowed
        self._inner = Backend()

    async def open(self, workload: Workload) -> None:
        with crashes_as(BadInput, f"cannot open {self.name}"):
            model, options = await load_model(self._target, self._settings)
            if not isinstance(model, Backend) and not find_verbs(model) and is_estimator(model):
                model = Estimator(model, self._settings)
            if isinstance(model, Backend):
                check_taken(self.name, options, ())
            else:
                model = ObjectAdapter(model, self._settings, options)
            self._inner = model
            await call(model.open, workload)
            self.model, self.is_model = self.model or model.model, model.is_model
            self.capabilities, self.server = model.capabilities, model.server
            self.concurrency, self.batches = model.concurrency, model.batches
            at_once = workload.concurrency or self.concurrency
            if not isinstance(at_once, Integral) or at_once < 1:
                raise BadInput(f"the `concurrency` of {self.name} must be a whole number from 1")
            # A fault in these shows now, and not when the run is over.
            self.describe()

    async def close(self) -> None:
        # pytest may hold on to this object, and the next model needs the memory.
        inner, self._inner = self._inner, Backend()
        if self._is_borrowed and isinstance(inner, ObjectAdapter):
            await inner.end_batches()
        else:
            with crashes_as(CallFailed, f"cannot close {self.name}"):
                await call(inner.close)

    async def decide(self, request: DecisionRequest) -> Decision:
        if isinstance(self._inner, Estimator):
            return await self._inner.decide(request)
        async with self._guarded():
            decision = as_decision(await call(self._inner.decide, request), request.question)
        if decision.trace is LISTED:
            raise CallFailed("a Backend's decide returned a list: name each probability")
        return decision

    async def chat(self, request: ChatRequest) -> Reply:
        async with self._guarded():
            return as_reply(await call(self._inner.chat, request))

    async def complete(self, request: CompletionRequest) -> Reply:
        async with self._guarded():
            return as_reply(await call(self._inner.complete, request))

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        async with self._guarded():
            rated = await call(self._inner.likelihoods, request)
        if not isinstance(rated, Likelihoods):
            raise CallFailed(f"likelihoods returned a {type(rated).__name__}, not Likelihoods")
        return rated

    def count_tokens(self, request: Request) -> int | None:
        with crashes_as(CallFailed, f"{self.name} failed"):
            return self._inner.count_tokens(request)

    def identity(self) -> JsonObject:
        own = as_json(self._inner.identity())
        return {_free_key(key, value): value for key, value in own.items()} | self._code

    def observed(self) -> JsonObject:
        return dict(as_json(self._inner.observed()))

    def remarks(self) -> Sequence[str | Remark]:
        return self._inner.remarks()

    @asynccontextmanager
    async def _guarded(self) -> AsyncIterator[None]:
        # The wait for a batch's turn is no part of a call, so an adapter times its batches itself.
        is_timed_inside = self.batches and isinstance(self._inner, ObjectAdapter)
        async with within(None if is_timed_inside else self._settings.timeout):
            with crashes_as(CallFailed, f"{self.name} failed"):
                yield


def _free_key(key: str, value: Json) -> str:
    """An identity may name its model, but its count of `layers` must not pass for the run's."""
    is_title = key in ("name", "model") and isinstance(value, str)
    return f"own_{key}" if key in _TAKEN_KEYS and not is_title else key
