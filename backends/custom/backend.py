"""Stands for the user's model, which exists only once `open` has called the factory."""

import asyncio
import hashlib
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.custom.adapter import Adapter
from benchproof.backends.custom.calling import call, crashes_as
from benchproof.backends.custom.loading import check_taken, find_target, load_model
from benchproof.backends.custom.results import LISTED, as_decision, as_reply
from benchproof.backends.systemone.values import plain
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request, Workload


class Custom(Backend):
    # Until the model is loaded, nothing can be ruled out.
    capabilities = Capabilities(images=True, chat=True, tools=True)

    def __init__(self, settings: ModelSettings) -> None:
        self.name, self.model = str(settings.backend), settings.model
        self._settings = settings
        module, self._target = find_target(self.name)
        file = Path(getattr(module, "__file__", None) or "")
        package = sys.modules.get(module.__name__.partition(".")[0])
        version = getattr(package, "__version__", None)
        # Read now: the file may be edited while the run goes on.
        self._code = {
            "source_sha256": file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest(),
            "package_version": version and str(version),
        }
        self._inner = Backend()

    async def open(self, needs: Workload) -> None:
        with crashes_as(BadInput, f"cannot open {self.name}"):
            model, options = await load_model(self._target, self._settings)
            if isinstance(model, Backend):
                check_taken(self.name, options, ())
            else:
                model = Adapter(model, self._settings, options)
            self._inner = model
            await call(model.open, needs)
            self.model, self.is_model = self.model or model.model, model.is_model
            self.capabilities, self.server = model.capabilities, model.server
            self.concurrency, self.batches = model.concurrency, model.batches
            # A fault in these shows now, and not when the run is over.
            self.describe()

    async def close(self) -> None:
        with crashes_as(CallFailed, f"cannot close {self.name}"):
            await call(self._inner.close)

    async def decide(self, request: DecisionRequest) -> Decision:
        async with self._guarded():
            decision = as_decision(await call(self._inner.decide, request), request.question)
        if decision.trace is LISTED:
            raise CallFailed("a Backend's decide returned a list: name each probability")
        return decision

    async def chat(self, request: ChatRequest) -> Reply:
        async with self._guarded():
            return as_reply(await call(self._inner.chat, request))

    def count_tokens(self, request: Request) -> int | None:
        with crashes_as(CallFailed, f"{self.name} failed"):
            return self._inner.count_tokens(request)

    def identity(self) -> JsonObject:
        code = {name: value for name, value in self._code.items() if value}
        return dict(plain(self._inner.identity())) | code

    def observed(self) -> JsonObject:
        return dict(plain(self._inner.observed()))

    def remarks(self) -> list[str]:
        return self._inner.remarks()

    @asynccontextmanager
    async def _guarded(self) -> AsyncIterator[None]:
        """Only code that awaits can be stopped at the deadline."""
        seconds = self._settings.timeout
        try:
            async with asyncio.timeout(seconds):
                with crashes_as(CallFailed, f"{self.name} failed"):
                    yield
        except TimeoutError:
            raise CallFailed(f"no answer within {seconds:g} s (--timeout)") from None
