"""From generated text to thinking, answer and tool calls."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from transformers.utils.chat_parsing import parse_response

from benchproof.core.chat import Tool
from benchproof.core.json_types import JsonObject
from benchproof.core.thinking import split_thinking

# A transformers response template for the form that most open models use.
TAGGED_JSON: JsonObject = {
    "start_anchor_pattern": r"\Z",
    "fields": {
        "tool_calls": {
            "open": "<tool_call>",
            "close": "</tool_call>",
            "repeats": True,
            "content": "json",
            "transform": {"type": "function", "function": "{content}"},
        },
        "content": {"repeats": True, "join": "\n"},
    },
}
_REASONING_FIELDS = ("reasoning_content", "thinking", "reasoning")
_LAST_TAG = re.compile(r"[<\[]\w+[>\]]\s*\Z")


@dataclass(frozen=True)
class Parts:
    answer: str
    reasoning: str = ""
    # How many characters of the generated text the thinking took, with its tags.
    thinking_length: int = 0
    # Each call's name, and its arguments as JSON.
    calls: tuple[tuple[str, str], ...] = ()


def response_template(tokenizer: Any, config: Any) -> JsonObject | None:
    """How the model's replies are laid out, by its tokenizer or else by its family."""
    from transformers.cli.serving.utils import get_response_template

    template: JsonObject | None = get_response_template(tokenizer, config)
    return template


def split_reply(
    prompt: str, text: str, template: JsonObject | None, tools: Sequence[Tool] = ()
) -> Parts:
    """Thinking goes first, so that a call that is only drafted there is no call."""
    opened = (
        tag[0]
        if (tag := _LAST_TAG.search(prompt[-40:])) and split_thinking(f"{tag[0]}?")[0]
        else ""
    )
    reasoning, answer = split_thinking(opened + text)
    # An end marker is stripped from the answer, unless more follows it, and is not thinking.
    longer = f"{text}\n."
    after_thinking = split_thinking(opened + longer)[1]
    plain = Parts(answer, reasoning, min(len(longer) - len(after_thinking), len(text)))
    if template is None:
        return plain
    prefix = "" if opened or plain.thinking_length else prompt
    # A call that cannot be read stays in the answer, where a grader sees the fault.
    for offered in (tools, ()) if tools else ((),):
        try:
            return _parsed(plain, prefix, template, offered)
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
    return plain


def _parsed(plain: Parts, prefix: str, template: JsonObject, tools: Sequence[Tool]) -> Parts:
    fields = {
        name: field for name, field in template["fields"].items() if tools or name != "tool_calls"
    }
    # Arguments that are written without types get the schema's. JSON keeps the model's own.
    is_typed = fields.get("tool_calls", {}).get("content") == "json"
    schemas = None if is_typed else [tool.wire() for tool in tools]
    text = plain.answer
    message = parse_response(
        text.rstrip(), template | {"fields": fields}, prefix=prefix, tools=schemas
    )
    calls = tuple(_call(**call["function"]) for call in message.get("tool_calls", ()))
    thought = next(filter(None, map(message.get, _REASONING_FIELDS)), "")
    answer = message.get("content", "")
    if not calls and not thought and answer.strip() == text.strip():
        # The parser trims it, which would cost code its first indent.
        return plain
    length = text.find(thought) + len(thought) if thought else 0
    return Parts(answer.strip(), plain.reasoning + thought, plain.thinking_length + length, calls)


def _call(name: str, arguments: object, **_: object) -> tuple[str, str]:
    if not isinstance(name, str):
        raise TypeError("a tool's name is text")
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return name, text
