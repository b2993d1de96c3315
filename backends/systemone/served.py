"""The `systemone` backend."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import replace

from benchproof.backends.base import Backend
from benchproof.backends.cutting import Cuts
from benchproof.backends.naming import needs_managed_server
from benchproof.backends.same_model import SameModel, provider_remarks
from benchproof.backends.systemone.dialects import GENERIC, ImageForm, dialect_named
from benchproof.backends.systemone.endpoint import Endpoint
from benchproof.backends.systemone.first_contact import first_contact
from benchproof.backends.systemone.spec import SystemOneSettings
from benchproof.backends.systemone.values import part
from benchproof.backends.systemone.vision import find_image_form
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, BenchError, Unsupported
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.core.workload import Request, Workload
from benchproof.records import Remark

# Bumped when the same case becomes another request.
REQUEST_VERSION = 1
_OWN_FIELDS = ("model", "state", "questions", "assets", "images")


class SystemOne(Backend):
    name = "systemone"
    # Small servers answer one request at a time, and time out or refuse behind a long queue.
    concurrency = 4

    def __init__(self, settings: SystemOneSettings) -> None:
        if not settings.base_url and not needs_managed_server(settings):
            raise BadInput(
                "the systemone backend has no default address: give --base-url=URL, "
                "such as http://127.0.0.1:8000"
            )
        if taken := [name for name in _OWN_FIELDS if name in (settings.extra_body or {})]:
            raise BadInput(f"extra_body cannot set `{taken[0]}`, which benchproof fills in")
        self.model = settings.model
        self._settings = settings
        self._named = dialect_named(settings.dialect) if settings.dialect else None
        self._dialect = self._named or GENERIC
        self.capabilities = self._dialect.capabilities
        self._endpoint: Endpoint | None = None
        self._served_model: Json = None
        self._same_model = SameModel()
        self._providers: Counter[str] = Counter()
        self._cuts = Cuts(size=256, tokens=100)
        self._trial_tokens: int | None = None
        self._image_form: ImageForm | None = None
        self._is_blind = False
        self._finding_form = asyncio.Lock()

    async def open(self, workload: Workload) -> None:
        endpoint = self._endpoint = Endpoint(self._settings, is_managed=self.server is not None)
        self._dialect, trial = await first_contact(endpoint, self._named)
        self.capabilities = self._dialect.capabilities
        self._served_model = part(trial.trace.extra, "model")
        self._same_model.check(self._served_model)
        self._trial_tokens = trial.trace.prompt_tokens
        requests = [each for each in workload.requests() if isinstance(each, DecisionRequest)]
        try:
            if any(request.images for request in requests):
                await self._find_image_form(endpoint)
        except BenchError as fault:
            raise BadInput(f"a trial question with an image failed: {fault}") from None

    async def close(self) -> None:
        if self._endpoint:
            await self._endpoint.client.close()

    async def decide(self, request: DecisionRequest) -> Decision:
        endpoint, dialect = self._endpoint, self._dialect
        assert endpoint is not None
        if request.images:
            # A test of the user's own can send images that `open` could not foresee.
            await self._find_image_form(endpoint)
        started = time.perf_counter()
        decision = await endpoint.ask(request, dialect, self._image_form)
        trace = replace(decision.trace, latency_ms=round((time.perf_counter() - started) * 1000, 3))
        if await self._was_cut(endpoint, request, decision):
            kept = trace.prompt_tokens or dialect.window
            raise Unsupported("context", f"the server cut the prompt to {kept} tokens")
        self._same_model.check(part(trace.extra, "model"))
        if provider := part(trace.extra, "provider"):
            self._providers[str(provider)] += 1
        return replace(decision, trace=trace)

    def count_tokens(self, request: Request) -> int | None:
        """A lower bound, for the one dialect whose window is known and which counts nothing."""
        if self._dialect.window and isinstance(request, DecisionRequest):
            # Words and runs of punctuation, which a subword tokenizer splits but does not join.
            return len(re.findall(r"\w+|[^\w\s']+", as_text(request.state)))
        return None

    def identity(self) -> JsonObject:
        return {
            "dialect": self._dialect.name,
            "served_model": self._served_model,
            "request_version": REQUEST_VERSION,
        }

    def observed(self) -> JsonObject:
        seen = {
            "image_form": self._image_form,
            "cuts_in_silence": bool(self._cuts.counts),
        }
        return {name: value for name, value in seen.items() if value}

    def remarks(self) -> list[str | Remark]:
        # Some servers ignore `model`, so the user's name for it may be no more than a label.
        is_renamed = self._served_model not in (None, self.model)
        return [
            *[f"answers as {self._served_model}"] * is_renamed,
            *provider_remarks(self._providers),
            *["no sign that it reads images"] * self._is_blind,
        ]

    async def _was_cut(self, endpoint: Endpoint, request: DecisionRequest, first: Decision) -> bool:
        dialect, state, read = self._dialect, request.state, first.trace.prompt_tokens

        async def ask_padded(padding: str) -> Decision:
            longer = state + padding if isinstance(state, str) else [state, padding]
            return await endpoint.ask(replace(request, state=longer), dialect, self._image_form)

        async def recount(padding: str) -> int | None:
            return (await ask_padded(padding)).trace.prompt_tokens

        if dialect.window and isinstance(state, str) and len(state.encode()) > dialect.window:
            # It counts nothing, but any word that it read would move its unrounded probabilities.
            is_exact = any(round(p, 6) != p for p in (first.distribution or {}).values())
            return is_exact and (await ask_padded(" then")).distribution == first.distribution
        # A count that never moves, not even from the trial's, is no count.
        if dialect.admits_overflow or read is None or read == self._trial_tokens:
            return False
        return await self._cuts.found_in(len(as_text(state)), read, recount)

    async def _find_image_form(self, endpoint: Endpoint) -> None:
        async with self._finding_form:
            if self._image_form is None and self.capabilities.images:
                is_named = self._named is not None
                self._image_form = await find_image_form(endpoint, self._dialect, is_named=is_named)
                self._is_blind = self._image_form is None
                self.capabilities = replace(self.capabilities, images=not self._is_blind)
