"""What a layer is, and the model as a layer sees it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from benchproof.backends.base import Backend
from benchproof.core.chat import ChatRequest, Message, Reply
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, Unsupported
from benchproof.core.json_types import JsonObject, derive_seed
from benchproof.core.masking import masked_argument
from benchproof.core.workload import Request
from benchproof.records.attempts import Attempt

T = TypeVar("T")
# Makes one recorded call to the backend, for the step that is named.
Send = Callable[[Any, str], Awaitable[Any]]


class Layer:
    """It keeps nothing about a case between calls, as many cases run through it at once."""

    name: str
    # Raised whenever the same model could answer otherwise behind it.
    version: str | None = "1"
    argument: str | None = None
    # Requests of the other verb go round it.
    verbs: tuple[str, ...] = ("chat",)

    async def chat(self, model: "Inner", request: ChatRequest) -> Reply:
        raise NotImplementedError

    async def decide(self, model: "Inner", request: DecisionRequest) -> Decision:
        raise NotImplementedError

    def foresee(self, backend: Backend, request: Request) -> list[Request]:
        """The calls that it makes when all goes well. Raises `Unsupported` as a call would."""
        return [request]

    def identity(self) -> JsonObject:
        argument = self.argument and masked_argument(self.argument)
        known = {"name": self.name, "version": self.version, "argument": argument}
        return {key: value for key, value in known.items() if value is not None}

    def remarks(self) -> list[str]:
        return []


@dataclass(eq=False)
class Inner:
    """The layers within this one and the backend, for the span of one request."""

    backend: Backend
    # This layer, then those within it.
    _layers: Sequence[Layer]
    _send: Send
    _attempt: Attempt
    _seed: int
    _path: tuple[str, ...]
    _asked: Counter[int] = field(default_factory=Counter)

    async def chat(self, request: ChatRequest | str, step: str = "call") -> Reply:
        """Plain text is one message from the user."""
        if isinstance(request, str):
            request = ChatRequest((Message("user", request),))
        reply: Reply = await self._ask(self._seeded(request, step), step)
        return reply

    async def decide(self, request: DecisionRequest, step: str = "call") -> Decision:
        decision: Decision = await self._ask(self._seeded(request, step), step)
        return decision

    async def skip(self, request: Request) -> Any:
        """Hand on a request that the layer has nothing to do with, with the seed that it had."""
        return await self._ask(request, "skipped")

    def count(self, step: str) -> str:
        """Note a step that makes no call. It returns the name that the step is counted under."""
        name, steps = f"{self._layers[0].name}.{step}", self._attempt.steps
        steps[name] = steps.get(name, 0) + 1
        return name

    async def together(self, calls: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
        """Run calls at once, and see each to its end. A timed case's calls take turns."""
        if not self._attempt.is_timed:
            results = await asyncio.gather(*calls, return_exceptions=True)
            faults = [each for each in results if isinstance(each, BaseException)]
            if faults:
                raise min(faults, key=lambda fault: isinstance(fault, Unsupported))
            return [each for each in results if not isinstance(each, BaseException)]
        waiting = list(calls)
        try:
            return [await call for call in waiting]
        finally:
            for call in waiting:
                call.close()

    def _seeded(self, request: Request, step: str) -> Request:
        """A seed follows from what is asked, since the order of calls can depend on timing."""
        asked = derive_seed(self._seed, self._layers[0].name, step, request.record())
        self._asked[asked] += 1
        return replace(request, seed=derive_seed(asked, self._asked[asked]))

    async def _ask(self, request: Request, step: str) -> Any:
        path = (*self._path, self.count(step))
        return await through(
            self._layers[1:], self.backend, self._send, self._attempt, request, path
        )


async def through(
    layers: Sequence[Layer],
    backend: Backend,
    send: Send,
    attempt: Attempt,
    request: Request,
    path: tuple[str, ...] = (),
) -> Any:
    """The answer of the outermost layer that takes this kind of request."""
    first = next((n for n, layer in enumerate(layers) if request.verb in layer.verbs), None)
    if first is None:
        return await send(request, "/".join(path))
    layer = layers[first]
    model = Inner(backend, layers[first:], send, attempt, request.seed, path)
    if isinstance(request, ChatRequest):
        return await layer.chat(model, request)
    assert isinstance(request, DecisionRequest), "no layer takes raw text"
    return await layer.decide(model, request)


def with_prompt(request: ChatRequest, text: str) -> ChatRequest:
    """The request with other text in its last message."""
    *earlier, last = request.messages
    return replace(request, messages=(*earlier, replace(last, content=text)))


def with_note(request: ChatRequest, note: str) -> ChatRequest:
    """The request with a paragraph added to the last thing that the user said."""
    messages = list(request.messages)
    at = max((n for n, message in enumerate(messages) if message.role == "user"), default=-1)
    messages[at] = replace(messages[at], content=f"{messages[at].content}\n\n{note}")
    return replace(request, messages=tuple(messages))


def whole_argument(name: str, argument: str, what: str, least: int, most: int) -> int:
    if not (argument.isdecimal() and len(argument) < 10 and least <= int(argument) <= most):
        raise BadInput(f"--layer={name}:N needs {what} from {least} to {most}, not {argument!r}")
    return int(argument)


def refuse_argument(name: str, argument: str | None) -> None:
    if argument is not None:
        raise BadInput(f"the layer {name} takes no argument: leave out :{argument}")
