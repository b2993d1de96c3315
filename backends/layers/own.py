"""A layer of the user's own: `--layer=my_layers.py:name` or `--layer=package.module:name`."""

import inspect

from benchproof.backends.custom.calling import Function, call, crashes_as, positional
from benchproof.backends.custom.loading import find_target, source_identity
from benchproof.backends.custom.results import as_decision, as_reply
from benchproof.backends.layers.layer import Inner, Layer, refuse_argument
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed
from benchproof.core.json_types import JsonObject

_SHAPES = "write `async def name(model, request)`, or a class with such a `chat` or `decide` method"


class Own(Layer):
    """A function is a layer for chat. A class or an object has a method for each verb it takes."""

    def __init__(self, place: str, name: str, argument: str | None) -> None:
        self.name, self.argument = name, argument
        module, target = find_target(f"{place}:{name}", "--layer", files=True)
        self._arguments: tuple[str, ...] = () if argument is None else (argument,)
        if inspect.isclass(target):
            with crashes_as(BadInput, f"cannot create the layer {name}"):
                target, self._arguments = target(*self._arguments), ()
        methods = {v: getattr(target, v) for v in ("chat", "decide") if hasattr(target, v)}
        self._functions: dict[str, Function] = methods or {"chat": target}
        for function in self._functions.values():
            self._check(function)
        self.verbs = tuple(self._functions)
        version = getattr(target, "version", None)
        self.version = None if version is None else str(version)
        self._source = source_identity(module)
        if self.version is None and not self._source:
            raise BadInput(f"the layer {name} has no source file to hash: give it a `version`")

    async def chat(self, model: Inner, request: ChatRequest) -> Reply:
        return as_reply(await self._run(model, request))

    async def decide(self, model: Inner, request: DecisionRequest) -> Decision:
        return as_decision(await self._run(model, request), request.question)

    def identity(self) -> JsonObject:
        return super().identity() | self._source

    async def _run(self, model: Inner, request: ChatRequest | DecisionRequest) -> object:
        with crashes_as(CallFailed, f"the layer {self.name} failed"):
            return await call(self._functions[request.verb], model, request, *self._arguments)

    def _check(self, function: Function) -> None:
        taken = positional(function) if callable(function) else []
        if len(taken) < 2:
            raise BadInput(f"{self.name} is not a layer: {_SHAPES}")
        if len(taken) == 2 and self._arguments:
            refuse_argument(self.name, self.argument)
        if sum(each.default is each.empty for each in taken) > 2 + len(self._arguments):
            raise BadInput(f"the layer {self.name} needs `{taken[2].name}`: add it after a colon")
