"""Puts a conversation to a model through its chat template, and reads what comes back."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import jinja2

from benchproof.backends.hf.replies import TAGGED_JSON, response_template, split_reply
from benchproof.backends.hf.tokens import Encoded, Encoder, unquoted, with_images
from benchproof.core.chat import ChatRequest, Message, Reply, Tool, ToolCall
from benchproof.core.completions import Prompt
from benchproof.core.errors import CallFailed, Unsupported
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.core.trace import Trace

_TRIAL_TOOL = Tool(
    "find_tide",
    "Gives the tide at a harbour.",
    {
        "type": "object",
        "properties": {"harbour": {"type": "string", "description": "Its name."}},
        "required": ["harbour"],
    },
)
_TRIAL_CALL = ToolCall("find_tide", '{"harbour": "Wick"}', "call00000")
_TRIAL = (
    Message("user", "When is high water?"),
    Message("assistant", tool_calls=(_TRIAL_CALL,)),
    Message("tool", "At a quarter past six", tool_call_id=_TRIAL_CALL.id),
)


class Conversation:
    def __init__(self, encoder: Encoder, config: Any, thinking: str | None) -> None:
        self._encoder = encoder
        self._config = config
        self._switch: JsonObject = {} if thinking is None else {"enable_thinking": thinking == "on"}
        # A cheap first sieve. `_call_template` is the proof, and waits until tools are offered.
        self.may_take_tools = "tools" in as_text(encoder.tokenizer.chat_template)

    def prompt(self, request: ChatRequest) -> Encoded:
        if request.tools and self._call_template is None:
            raise Unsupported(
                "type",
                "the chat template does not show tools and their results, "
                "or writes calls in a form that cannot be read",
            )
        text = self._asked(request.messages, request.tools)
        if not request.images:
            return Encoded(unquoted(text), tuple(self._encoder.encode(text)))
        if not all(tool.name in text for tool in request.tools):
            raise Unsupported("type", "the chat template for images does not show tools")
        assert self._encoder.processor is not None
        vision = self._encoder.processor.prompt(text, request.images)
        return Encoded(unquoted(text), vision.tokens, vision)

    def raw_text(self, prompt: Prompt) -> str:
        """Text that spells a control token acts as one here, as it does in lm-eval."""
        if isinstance(prompt, str):
            return prompt
        if not self._encoder.has_chat:
            raise Unsupported("type", "the model has no chat template")
        if any(message.images for message in prompt):
            raise Unsupported("image", "raw text takes no images")
        goes_on = prompt[-1].role == "assistant"
        switches = {"add_generation_prompt": not goes_on, "continue_final_message": goes_on}
        return unquoted(self._asked(prompt, (), **switches))

    def reply(
        self, request: ChatRequest, prompt: Encoded, tokens: Sequence[int], has_ended: bool
    ) -> Reply:
        """`tokens` are all that were generated, with any end token."""
        said = tokens[:-1] if has_ended else tokens
        template = self._call_template if request.tools else self._template
        # The last call of a reply that was cut off may be unfinished and still parse.
        tools = request.tools if has_ended else ()
        parts = split_reply(prompt.text, self._decode(said), template, tools)
        earlier = sum(len(message.tool_calls) for message in request.messages)
        calls = tuple(
            # Some templates demand nine letters and digits.
            ToolCall(name, arguments, f"call{number:05d}")
            for number, (name, arguments) in enumerate(parts.calls, earlier)
        )
        trace = Trace(
            prompt=prompt.text,
            prompt_tokens=len(prompt.tokens),
            output_tokens=len(tokens),
            reasoning_tokens=bisect_left(
                range(len(said)), parts.thinking_length, key=lambda n: len(self._decode(said[:n]))
            ),
            extra={"schema_enforced": False} if request.schema is not None else None,
        )
        finish_reason = "tool_calls" if calls else "stop" if has_ended else "length"
        # In a tool loop a template shows the model its own thinking again, as servers do.
        thinking = {"reasoning_content": parts.reasoning} if calls and parts.reasoning else None
        return Reply(parts.answer, parts.reasoning, calls, finish_reason, trace, thinking)

    @cached_property
    def thinks(self) -> bool | None:
        """Whether chat prompts ask for thinking; None if the template has no switch for it."""
        if "enable_thinking" not in as_text(self._encoder.tokenizer.chat_template):
            return None
        on, off = (self._render(_TRIAL[:1], enable_thinking=state) for state in (True, False))
        return None if on == off else self._render(_TRIAL[:1], **self._switch) != off

    @cached_property
    def _template(self) -> JsonObject | None:
        return response_template(self._encoder.tokenizer, self._config)

    @cached_property
    def _call_template(self) -> JsonObject | None:
        """The response template that reads back a call as the chat template itself writes it."""
        tools = [_TRIAL_TOOL]
        try:
            asked, answered = self._render(_TRIAL[:1], tools), self._render(_TRIAL, tools)
            called = self._render(_TRIAL[:2], tools, add_generation_prompt=False)
        except Exception:
            # A template that was not written for tools trips over them in many ways.
            return None
        if _TRIAL_TOOL.description not in asked or _TRIAL[2].content not in answered:
            return None
        prefix = asked if called.startswith(asked) else ""
        said = called[len(asked) :] if prefix else called.partition(_TRIAL[0].content)[2]
        expected = ((_TRIAL_CALL.name, _TRIAL_CALL.arguments),)
        known = filter(None, (self._template, TAGGED_JSON))
        return next(
            (t for t in known if split_reply(prefix, said, t, tools).calls == expected), None
        )

    def _asked(self, messages: Sequence[Message], tools: Sequence[Tool], **switches: Any) -> str:
        try:
            return self._render(messages, tools, **self._switch, **switches)
        except Exception as fault:
            # A template refuses on purpose with this very class; its subclasses are faults.
            if type(fault) is jinja2.TemplateError:
                raise Unsupported("type", f"the chat template refuses it: {fault}") from None
            raise CallFailed(f"the chat template failed: {fault}") from None

    def _render(
        self, messages: Sequence[Message], tools: Sequence[Tool] = (), **switches: Any
    ) -> str:
        names = {call.id: call.name for message in messages for call in message.tool_calls}
        turns = [_turn(message, names) for message in messages]
        offered = self._quoted([tool.wire() for tool in tools]) or None
        return self._encoder.chat_text(self._quoted(turns), tools=offered, **switches)

    def _quoted(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {self._quoted(key): self._quoted(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._quoted(each) for each in value]
        return self._encoder.quote(value) if isinstance(value, str) else value

    def _decode(self, tokens: Sequence[int]) -> str:
        """Control tokens stay, as they may be what marks thinking or a call."""
        text: str = self._encoder.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
        return text


def _turn(message: Message, tool_names: dict[str, str]) -> JsonObject:
    """Chat templates take the OpenAI form, but with arguments as data and results named."""
    turn = with_images(replace(message, images=()).wire(), message.images)
    turn |= message.thinking or {}
    for call in turn.get("tool_calls", ()):
        with suppress(ValueError):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    if message.tool_call_id in tool_names:
        turn["name"] = tool_names[message.tool_call_id]
    return turn
