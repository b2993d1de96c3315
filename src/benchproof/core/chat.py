"""The `chat` verb: messages, tools, and the reply."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from benchproof.core.finishes import gradable_finish, meaning_of
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.core.trace import Trace


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    # A JSON Schema of its arguments.
    parameters: JsonObject

    def wire(self) -> JsonObject:
        return {"type": "function", "function": dict(vars(self))}


@dataclass(frozen=True)
class ToolCall:
    name: str
    # As the model wrote them, which need not be valid JSON.
    arguments: str
    id: str = ""
    # Fields that the server wants back with the call, such as a signature of its thinking.
    extra: JsonObject | None = None

    def wire(self) -> JsonObject:
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function, **(self.extra or {})}


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    images: tuple[Image, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    # From `Reply.message`. Only the server that wrote it reads it, so it is not in `wire`.
    thinking: JsonObject | None = field(default=None, repr=False)

    def wire(self, image_url: Callable[[Image], str] = Image.data_url) -> JsonObject:
        """The OpenAI form."""
        wire: JsonObject = {"role": self.role, "content": self.content}
        if self.images:
            parts = [{"type": "image_url", "image_url": {"url": image_url(i)}} for i in self.images]
            wire["content"] = [*parts, {"type": "text", "text": self.content}]
        if self.tool_calls:
            wire["tool_calls"] = [call.wire() for call in self.tool_calls]
        if self.tool_call_id is not None:
            wire["tool_call_id"] = self.tool_call_id
        return wire


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What a layer may know about a request. The prompt says it all, and no backend reads this."""

    # The JSON Schema that the prompt asks for. Unlike a request's own, nothing enforces it.
    schema: JsonObject | None = None
    # The part of the last message that may be read in pieces.
    document: str | None = None
    # The thing in the image that is asked about, and the reply that says that it is not there.
    subject: str | None = None
    if_absent: str | None = None


@dataclass(frozen=True)
class ChatRequest:
    """All that a backend is told. Sampling comes from its settings."""

    verb: ClassVar[Literal["chat"]] = "chat"

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    # A JSON Schema that the reply must follow.
    schema: JsonObject | None = None
    # A cap of the case's own; the lower of it and `--max-tokens` applies.
    max_tokens: int | None = None
    seed: int = 0
    hints: Hints | None = None
    # For timing: go on to the limit, past any end token, where the backend can.
    runs_on: bool = False

    @property
    def images(self) -> tuple[Image, ...]:
        return tuple(image for message in self.messages for image in message.images)

    def record(self) -> JsonObject:
        messages = [message.wire(Image.reference) for message in self.messages]
        optional = {
            "tools": [tool.wire() for tool in self.tools],
            "schema": self.schema,
            "max_tokens": self.max_tokens,
            "runs_on": self.runs_on,
        }
        return {"messages": messages} | {key: value for key, value in optional.items() if value}


@dataclass(frozen=True)
class Reply:
    """`text` is what follows the thinking."""

    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    # A test sees "stop", "tool_calls", "length" or "malformed". A backend may give a server's word.
    finish_reason: str = "stop"
    trace: Trace = Trace()
    # Where tools were offered: the thinking in the server's own form, as it wants that back.
    thinking: JsonObject | None = field(default=None, repr=False)

    @property
    def cut_off(self) -> bool:
        return meaning_of(self.finish_reason) == "length"

    def gradable(self) -> "Reply":
        """With one of the four finish reasons. Raises unless it is the model's own reply."""
        if (finish := gradable_finish(self.finish_reason)) == self.finish_reason:
            return self
        given = {"given_finish_reason": self.finish_reason}
        trace = replace(self.trace, extra=(self.trace.extra or {}) | given)
        return replace(self, finish_reason=finish, trace=trace)

    def message(self) -> Message:
        """This reply as a turn of the conversation."""
        return Message("assistant", self.text, tool_calls=self.tool_calls, thinking=self.thinking)

    def record(self) -> JsonObject:
        record: JsonObject = {"reply": self.text, "finish_reason": self.finish_reason}
        if self.reasoning:
            record["reasoning"] = self.reasoning
        if self.tool_calls:
            record["tool_calls"] = [dict(vars(call)) for call in self.tool_calls]
        return record
