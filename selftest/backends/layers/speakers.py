"""Layers in this process, around a backend whose answers a test writes."""

import asyncio
import inspect
import io
from dataclasses import dataclass

import PIL.Image

from benchproof import ChatRequest, Hints, Image, Message, Reply
from benchproof.backends import Backend, Capabilities
from benchproof.backends.layers.choosing import layers_for
from benchproof.backends.recording import BenchModel
from benchproof.core.settings import ModelSettings, RunSettings
from benchproof.records.attempts import Attempt, running
from benchproof.records.verdicts import judge


class Speaker(Backend):
    name = "speaker"

    def __init__(self, answer, context=None):
        """`answer` is a function of the request, or the answers in turn."""
        turns = None if callable(answer) else iter(answer)
        self.answer = (lambda _: next(turns)) if turns else answer
        self.capabilities = Capabilities(images=True, chat=True, tools=True, context_tokens=context)
        self.asked = []

    async def decide(self, request):
        self.asked.append(request)
        answer = self.answer(request)
        return await answer if inspect.isawaitable(answer) else answer

    async def chat(self, request):
        answer = await self.decide(request)
        return Reply(answer) if isinstance(answer, str) else answer


@dataclass
class Done:
    answer: object
    attempt: Attempt
    backend: Backend

    @property
    def outcome(self):
        """Of a test that grades nothing, so `measured` where all went well."""
        raised = self.answer if isinstance(self.answer, Exception) else None
        return judge(self.attempt, raised, scored=False).outcome

    @property
    def steps(self):
        return [call["step"] for call in self.attempt.calls]


def ask(backend, layers, request, *, timed=False, case=None, **settings):
    backend.layers = layers_for(ModelSettings(layer=tuple(layers.split()), **settings))
    attempt = Attempt(suite="s", id="a", is_timed=timed, case=case)

    async def body():
        running.ahead.set(attempt)
        model = BenchModel(backend, asyncio.get_running_loop(), RunSettings(), 8)
        if isinstance(request, ChatRequest):
            return await model.send(request)
        return await model.decide(request.state, request.question, request.images)

    try:
        return Done(asyncio.run(body()), attempt, backend)
    except Exception as fault:
        return Done(fault, attempt, backend)


def prompt(text="Read it.", images=(), **hints):
    return ChatRequest((Message("user", text, images),), hints=Hints(**hints))


def text_of(request):
    return request.messages[-1].content


def picture(width=200, height=100):
    file = io.BytesIO()
    PIL.Image.new("RGB", (width, height), "green").save(file, "PNG")
    return Image(file.getvalue())
