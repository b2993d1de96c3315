"""The model as a test sees it. Every call passes through here, and is recorded here."""

import asyncio
import copy
import threading
import time
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast, overload

from benchproof.backends.answerability import check_answerable
from benchproof.backends.base import Backend
from benchproof.core.chat import ChatRequest, Message, Reply, Tool
from benchproof.core.completions import (
    CompletionRequest,
    Likelihood,
    LikelihoodRequest,
    Likelihoods,
)
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, Unsupported
from benchproof.core.finishes import ended_with
from benchproof.core.images import Image
from benchproof.core.json_types import Json, JsonObject, derive_seed
from benchproof.core.masking import scrubbed
from benchproof.core.predictions import PredictionRequest, Predictions
from benchproof.core.questions import Question
from benchproof.core.settings import RunSettings
from benchproof.core.workload import Answer, Request
from benchproof.records import Call
from benchproof.records.attempts import Attempt, running

if TYPE_CHECKING:
    from benchproof.backends.reuse import EarlierAnswers

BLOCKED_LOOP_S = 60

T = TypeVar("T")


class Guard(Protocol):
    """Keeps timings apart from other work on the machine."""

    async def settle(self, attempt: Attempt) -> None: ...
    async def settle_again(self, attempt: Attempt) -> None: ...
    async def look_back(self, attempt: Attempt) -> None: ...


class BenchModel:
    """In a plain `def` test, wrap a call in `asyncio.run(...)`."""

    def __init__(
        self,
        backend: Backend,
        loop: asyncio.AbstractEventLoop,
        settings: RunSettings,
        concurrency: int,
        names: Sequence[str] = (),
        guard: Guard | None = None,
        earlier: "EarlierAnswers | None" = None,
    ) -> None:
        self.backend = backend
        # What a case's `model` may say to mean this one.
        self.names = tuple(names)
        self._guard, self._earlier = guard, earlier
        self._is_one_at_a_time = concurrency == 1
        self._loop = loop
        self._settings = settings
        self._in_flight = 0
        # The machine time due so far from one call that had always been in flight.
        self._share_s = self._shared_at = 0.0
        self._layered_verbs = {verb for layer in backend.layers for verb in layer.verbs}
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
        # The row is written later, and the test may change its data meanwhile.
        state = state if isinstance(state, str) else copy.deepcopy(state)
        request = DecisionRequest(state, question, tuple(images), self._seed(attempt))
        return cast(Decision, await self._on_own_loop(self._answer(attempt, request)))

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
        return await self.send(ChatRequest(turns, tuple(tools), schema, max_tokens))

    async def complete(
        self,
        prompt: str | Sequence[Message],
        *,
        stop: str | Sequence[str] = (),
        max_tokens: int | None = None,
    ) -> Reply:
        """Write on from raw text, or from messages in the model's chat template."""
        prompt = prompt if isinstance(prompt, str) else tuple(prompt)
        return await self.send(CompletionRequest(prompt, _several(stop), max_tokens))

    async def likelihoods(
        self, context: str | Sequence[Message] | None, continuations: str | Sequence[str]
    ) -> tuple[Likelihood, ...]:
        """How likely each continuation is. With None as the context, each is a whole text."""
        context = context if context is None or isinstance(context, str) else tuple(context)
        return (await self.send(LikelihoodRequest(context, _several(continuations)))).each

    @overload
    async def send(self, request: ChatRequest | CompletionRequest) -> Reply: ...
    @overload
    async def send(self, request: LikelihoodRequest) -> Likelihoods: ...
    @overload
    async def send(self, request: PredictionRequest) -> Predictions: ...
    async def send(
        self, request: ChatRequest | CompletionRequest | LikelihoodRequest | PredictionRequest
    ) -> Answer:
        """For a request that is already put together."""
        attempt = _current_attempt()
        request = replace(request, seed=self._seed(attempt))
        return await self._on_own_loop(self._answer(attempt, request))

    def for_timing(self, at_once: int) -> "BenchModel":
        """The same model, with that many calls in flight and each question asked only once."""
        settings = replace(self._settings, rotate_options=False)
        return BenchModel(self.backend, self._loop, settings, at_once, self.names, self._guard)

    async def settle_again(self) -> None:
        """Between a case's timed calls: the guard waits for quiet once more."""
        if self._guard:
            await self._guard.settle_again(_current_attempt())

    async def look_back(self) -> None:
        """After a case's timed calls: the guard marks it noisy if other work began meanwhile."""
        if self._guard:
            await self._guard.look_back(_current_attempt())

    async def _settle(self, attempt: Attempt) -> None:
        if self._guard and (attempt.is_timed or self._is_one_at_a_time):
            await self._guard.settle(attempt)

    def _answer(self, attempt: Attempt, request: Request) -> Coroutine[Any, Any, Answer]:
        if request.verb in self._layered_verbs:
            return self._through_layers(attempt, request)
        is_choice = isinstance(request, DecisionRequest) and request.question.type == "choice"
        if is_choice and self._settings.rotate_options:
            return self._decide_in_every_rotation(attempt, cast(DecisionRequest, request))
        return self._call(attempt, request)

    async def _through_layers(self, attempt: Attempt, request: Request) -> Answer:
        from benchproof.backends.layers.recording import layered_answer

        try:
            await self._settle(attempt)
            return await layered_answer(
                self.backend, attempt, request, partial(self._call, attempt)
            )
        except Exception as fault:
            _blame(attempt, fault)
            raise

    async def _decide_in_every_rotation(
        self, attempt: Attempt, request: DecisionRequest
    ) -> Decision:
        question, options = request.question, request.question.options
        rotated = [question.reordered(options[k:] + options[:k]) for k in range(len(options))]
        calls = [
            self._call(attempt, replace(request, question=each), rotation=rotation)
            for rotation, each in enumerate(rotated)
        ]
        decisions = await asyncio.gather(*calls, return_exceptions=True)
        for decision in decisions:
            if isinstance(decision, BaseException):
                raise decision
        assert isinstance(decisions[0], Decision)
        return decisions[0]

    async def _call(
        self, attempt: Attempt, request: Request, call: Call | None = None, rotation: int = 0
    ) -> Answer:
        """A layer brings the record of its `call`, to be filled in."""
        call = call or Call.of(request)
        call.seed, call.rotation = request.seed, rotation
        try:
            check_answerable(self.backend, request)
            attempt.calls.append(call)
            if self._earlier and (reused := await self._earlier.answer(attempt, request, call)):
                return _gradable(request, reused)
            await self._settle(attempt)
            async with self._slots:
                share_ms = self._share_ms(+1)
                at_start, started = self._in_flight, time.perf_counter()
                try:
                    given = await getattr(self.backend, request.verb)(request)
                    elapsed_ms = (time.perf_counter() - started) * 1000
                    call.concurrency = max(at_start, self._in_flight)
                finally:
                    share_ms = self._share_ms(-1) - share_ms
            answer = _gradable(request, given)
            call.keep(answer.record())
        except Exception as fault:
            call.error = scrubbed(str(fault))
            # A layer may find a way round a limit of the model, but not round a failed call.
            if not (call.step is not None and isinstance(fault, Unsupported)):
                _blame(attempt, fault)
            raise
        if self.backend.is_model and self.backend.answers_live:
            call.latency_ms = round(elapsed_ms, 3)
            if share_ms < elapsed_ms:
                call.machine_ms = round(share_ms, 3)
        if self._is_batched and not (attempt.is_timed and call.concurrency == 1):
            call.batched = True
        call.keep({name: value for name, value in vars(answer.trace).items() if value is not None})
        return answer

    def _share_ms(self, change: int) -> float:
        """Calls in flight divide each moment between them. `change` counts one in or out."""
        now = time.perf_counter()
        if self._in_flight:
            self._share_s += (now - self._shared_at) / self._in_flight
        self._in_flight, self._shared_at = self._in_flight + change, now
        return self._share_s * 1000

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
        future = asyncio.run_coroutine_threadsafe(call, self._loop)
        try:
            await asyncio.to_thread(self._see_through, future)
            return future.result()
        finally:
            future.cancel()

    def _see_through(self, future: Future[Any]) -> None:
        with self._borrowing:
            if not self._loop.is_running():
                future.add_done_callback(lambda _: self._loop.call_soon_threadsafe(self._loop.stop))
                while not future.done():
                    self._loop.run_forever()
                return
        has_turned = threading.Event()
        self._loop.call_soon_threadsafe(has_turned.set)
        if not has_turned.wait(BLOCKED_LOOP_S):
            raise BadInput("an async test is blocking on a call to the model: await it instead")
        wait([future])


def _several(texts: str | Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _gradable(request: Request, answer: Answer) -> Answer:
    """Whatever the backend, only a finish reason that is known gets as far as a grader."""
    if isinstance(answer, Reply):
        return answer.gradable()
    if isinstance(answer, Likelihoods):
        return answer.gradable(cast(LikelihoodRequest, request))
    if isinstance(answer, Predictions):
        return answer.gradable(cast(PredictionRequest, request))
    word = (answer.trace.extra or {}).get("finish_reason")
    return ended_with(answer, word) if word else answer


def _blame(attempt: Attempt, fault: Exception) -> None:
    # An error outranks `unsupported`, which would let the run look complete.
    if attempt.fault is None or isinstance(attempt.fault, Unsupported):
        attempt.fault = fault


def _current_attempt() -> Attempt:
    # A call from a fixture's teardown belongs to no case.
    return running.attempt() or Attempt(suite="", id="")
