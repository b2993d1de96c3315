"""`guided`: the schema is enforced where the backend can, and a reply that breaks it is retried."""

import json
from dataclasses import replace

from benchproof.backends.base import Backend
from benchproof.backends.layers.layer import Inner, Layer, refuse_argument, with_note
from benchproof.backends.layers.replies import said, saying, schema_of
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_schema import describe, first_breach
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request
from benchproof.parsing.json_value import parse_json, read_json

_RETRY = (
    "An earlier reply to this could not be used: {fault}. "
    "Reply with JSON alone, with no other words, that follows {schema}"
)


class Guided(Layer):
    name = "guided"

    def __init__(self, argument: str | None, settings: ModelSettings) -> None:
        refuse_argument(self.name, argument)
        self._saw_other_text = False

    async def chat(self, model: Inner, request: ChatRequest) -> Reply:
        if (schema := _schema_to_enforce(request)) is None:
            return await model.skip(request)  # type: ignore[no-any-return]
        asked = replace(request, schema=schema)
        first, fault = self._checked(model, await model.chat(asked, "ask"), schema)
        if fault is None:
            return first
        # A schema that is only hinted at is one that the prompt shows already.
        shown = f"this schema: {json.dumps(schema)}" if request.schema else "the schema above."
        # The bad reply is not sent back: a model repeats it, and it may not fit the context.
        again = with_note(asked, _RETRY.format(fault=fault, schema=shown))
        second, fault = self._checked(model, await model.chat(again, "retry"), schema)
        if fault is None:
            return second
        model.count("failed")
        return first if _holds_json(first) and not _holds_json(second) else second

    def foresee(self, backend: Backend, request: Request) -> list[Request]:
        assert isinstance(request, ChatRequest)
        return [replace(request, schema=_schema_to_enforce(request) or request.schema)]

    def remarks(self) -> list[str]:
        """In the words of the backends that know it of themselves, so that it is said once."""
        return ["schema not enforced"] * self._saw_other_text

    def _checked(self, model: Inner, reply: Reply, schema: JsonObject) -> tuple[Reply, str | None]:
        """The reply as a program could use it, or else what is wrong with it."""
        if not (text := said(reply)):
            return reply, "it was too long" if reply.cut_off else "it was empty"
        try:
            value, is_bare = parse_json(text), True
        except WrongAnswer:
            self._saw_other_text = True
            try:
                value, is_bare = read_json(text), False
            except WrongAnswer as why:
                return reply, str(why)
        if breach := first_breach(schema, value):
            self._saw_other_text = True
            return reply, describe(breach)
        if is_bare:
            return reply, None
        model.count("extracted")
        return saying(reply, value), None


def _schema_to_enforce(request: ChatRequest) -> JsonObject | None:
    # A schema would leave the model no way to call a tool.
    return None if request.tools else schema_of(request)


def _holds_json(reply: Reply) -> bool:
    try:
        read_json(said(reply))
    except WrongAnswer:
        return False
    return True
