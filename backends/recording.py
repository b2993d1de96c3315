"""The model as a test sees it. Every call passes through here, and is recorded here."""

import asyncio
import threading
import time
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from typing import Any, TypeVar

from benchproof.attempts import Attempt, running
from benchproof.backends.answerability import check_answerable
from benchproof.backends.base import Backend
from benchproof.decisions import Decision, DecisionRequest
from benchproof.errors import Unsupported
from benchproof.images import Image
from benchproof.plain import Json, JsonObject, derive_seed
from benchproof.questions import Question
from benchproof.settings import RunSettings

T = TypeVar("T")


class BenchModel:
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
        """Ask a typed question about `state`, which is text or JSON data.

        In a plain `def` test, write `asyncio.run(bench_model.decide(...))`.
        """
        if not isinstance(question, Question):
            question = Question.from_wire(question)
        attempt = _current_attempt()
        request = DecisionRequest(state, question, tuple(images), self._seed(attempt))
        return await self._on_own_loop(self._decide(attempt, request))

    async def _decide(self, attempt: Attempt, request: DecisionRequest) -> Decision:
        options = request.question.options
        if not (self._settings.rotate_options and request.question.type == "choice"):
            return await self._call(attempt, request)
        questions = [
            request.question.reordered(options[k:] + options[:k]) for k in range(len(options))
        ]
        calls = [
            self._call(attempt, replace(request, question=question), rotation)
            for rotation, question in enumerate(questions)
        ]
        decisions = await asyncio.gather(*calls, return_exceptions=True)
        for decision in decisions:
            if isinstance(decision, BaseException):
                raise decision
        assert isinstance(decisions[0], Decision)
        return decisions[0]

    async def _call(
        self, attempt: Attempt, request: DecisionRequest, rotation: int = 0
    ) -> Decision:
        call: JsonObject = {"verb": "decide", "request": request.record(), "seed": request.seed}
        if rotation:
            call["rotation"] = rotation
        try:
            check_answerable(self.backend, request)
            attempt.calls.append(call)
            async with self._slots:
                self._in_flight += 1
                at_start, started = self._in_flight, time.perf_counter()
                try:
                    decision = await self.backend.decide(request)
                    elapsed_ms = (time.perf_counter() - started) * 1000
                    call["concurrency"] = max(at_start, self._in_flight)
                finally:
                    self._in_flight -= 1
        except Exception as fault:
            call["error"] = str(fault)
            # An error outranks `unsupported`, which would let the run look complete.
            if attempt.fault is None or isinstance(attempt.fault, Unsupported):
                attempt.fault = fault
            raise
        call |= decision.record()
        if self.backend.is_model:
            call["latency_ms"] = round(elapsed_ms, 3)
        if self._is_batched:
            call["batched"] = True
        call |= {name: value for name, value in vars(decision.trace).items() if value is not None}
        return decision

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
