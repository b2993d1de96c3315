"""The model as a test sees it. Every call passes through here, and is recorded here."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from typing import Any, TypeVar

from benchproof.attempts import Attempt, running
from benchproof.backends.answerability import check_answerable
from benchproof.backends.base import Backend
from benchproof.chat import ChatRequest, Message, Reply, Tool
from benchproof.decisions import Decision, DecisionRequest
from benchproof.errors import Unsupported
from benchproof.images import Image
from benchproof.plain import Json, JsonObject, derive_seed
from benchproof.questions import Question
from benchproof.settings import RunSettings

T = TypeVar("T")
Asked = TypeVar("Asked", DecisionRequest, ChatRequest)
Answered = TypeVar("Answered", Decision, Reply)


class BenchModel:
    """In a plain `def` test, wrap a call in `asyncio.run(...)`."""

    def __init__(
        self,
        backend: Backend,
        loop: asyncio.AbstractEventLoop,
        settings: RunSettings,
        concurrency: int,
        names: Sequence[str] = (),
    ) -> None:
        self.backend = backend
        # What a case's `model` may say to mean this one.
        self.names = tuple(names)
        self._loop = loop
        self._settings = settings
        self._in_flight = 0
        self._borrowing = threading.Lock()
        self._is_batched = backend.batches and concurrency > 1
        self._slots: AbstractAsyncContextManager[Any] = (
            nullcontext() if self._is_batched else asyncio.Semaphore(concurrency)
        )

    async def decide(
        self, state: Json, question: Question | Mapping[str, Json], images: Sequence[Image] = ()
    ) -> Decision:
        """Ask a typed question about `state`, which is text or JSON data."""
        if not isinstance(question, Question):
            question = Question.from_wire(question)
        attempt = _current_attempt()
        request = DecisionRequest(state, question, tuple(images), self._seed(attempt))
        if self._settings.rotate_options and question.type == "choice":
            return await self._on_own_loop(self._decide_in_every_rotation(attempt, request))
        return await self._on_own_loop(self._call(attempt, self.backend.decide, request))

    async def chat(
        self,
        messages: str | Sequence[Message],
        *,
        tools: Sequence[Tool] = (),
        schema: JsonObject | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        """Continue a conversation; plain text is one message from the user."""
        turns = (Message("user", messages),) if isinstance(messages, str) else tuple(messages)
        attempt = _current_attempt()
        request = ChatRequest(turns, tuple(tools), schema, max_tokens, self._seed(attempt))
        return await self._on_own_loop(self._call(attempt, self.backend.chat, request))

    async def _decide_in_every_rotation(
        self, attempt: Attempt, request: DecisionRequest
    ) -> Decision:
        question, options = request.question, request.question.options
        rotated = [question.reordered(options[k:] + options[:k]) for k in range(len(options))]
        calls = [
            self._call(attempt, self.backend.decide, replace(request, question=each), rotation)
            for rotation, each in enumerate(rotated)
        ]
        decisions = await asyncio.gather(*calls, return_exceptions=True)
        for decision in decisions:
            if isinstance(decision, BaseException):
                raise decision
        assert isinstance(decisions[0], Decision)
        return decisions[0]

    async def _call(
        self,
        attempt: Attempt,
        ask: Callable[[Asked], Awaitable[Answered]],
        request: Asked,
        rotation: int = 0,
    ) -> Answered:
        verb = "chat" if isinstance(request, ChatRequest) else "decide"
        call: JsonObject = {"verb": verb, "request": request.record(), "seed": request.seed}
        if rotation:
            call["rotation"] = rotation
        try:
            check_answerable(self.backend, request)
            attempt.calls.append(call)
            async with self._slots:
                self._in_flight += 1
                at_start, started = self._in_flight, time.perf_counter()
                try:
                    answer = await ask(request)
                    elapsed_ms = (time.perf_counter() - started) * 1000
                    call["concurrency"] = max(at_start, self._in_flight)
                finally:
                    self._in_flight -= 1
            call |= answer.record()
        except Exception as fault:
            call["error"] = str(fault)
            # An error outranks `unsupported`, which would let the run look complete.
            if attempt.fault is None or isinstance(attempt.fault, Unsupported):
                attempt.fault = fault
            raise
        if self.backend.is_model:
            call["latency_ms"] = round(elapsed_ms, 3)
        if self._is_batched:
            call["batched"] = True
        call |= {name: value for name, value in vars(answer.trace).items() if value is not None}
        return answer

    def _seed(self, attempt: Attempt) -> int:
        """It follows from the case, not from timing, so look-ahead cannot move it."""
        attempt.requests += 1
        return derive_seed(
            self._settings.seed, attempt.suite, attempt.id, attempt.sample, attempt.requests
        )

    async def _on_own_loop(self, call: Coroutine[Any, Any, T]) -> T:
        """Connections and batches belong to one loop, which is idle while a test runs another."""
        if asyncio.get_running_loop() is self._loop:
            return await call
        return await asyncio.to_thread(self._borrow_loop, call)

    def _borrow_loop(self, call: Coroutine[Any, Any, T]) -> T:
        with self._borrowing:
            if not self._loop.is_running():
                return self._loop.run_until_complete(call)
        return asyncio.run_coroutine_threadsafe(call, self._loop).result()


def _current_attempt() -> Attempt:
    # A call from a fixture's teardown belongs to no case.
    return running.attempt() or Attempt(suite="", id="")
