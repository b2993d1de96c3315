"""Real requests that show whether images, tools and a schema reach the model."""

import io
import re
from dataclasses import replace

from benchproof.backends.http import Refused
from benchproof.backends.openai.connecting import greeting
from benchproof.backends.openai.context import complete_whole
from benchproof.backends.openai.discovery import LLAMA, OLLAMA, SGLANG, VLLM
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.stream import Completion
from benchproof.core.chat import Message, Tool
from benchproof.core.errors import Unsupported
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.core.masking import scrubbed
from benchproof.core.notices import notice
from benchproof.parsing.call_markup import find_call_markup

# Any image or tool list takes more; a placeholder such as "[img-0]" takes fewer.
_FEWEST_TOKENS = 12
# Room for a whole call, and for one that comes after thinking.
_CALL_TOKENS, _THINKING_TOKENS = 64, 1024
_WEATHER = Tool(
    "get_weather",
    "Look up the present weather in a city.",
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)
_ABOUT_WEATHER = ("What is the weather in Oslo?", "Use your tool to look up the weather in Oslo.")
# The call in any markup, even with its special tokens stripped: the name, then its argument as a
# key, with no sentence between them.
_WEATHER_CALL = re.compile(r"""get_weather(?:(?! [a-z]+ ).){0,80}?city["'<>:=].{0,40}Oslo""", re.S)
_PARSER_OPTIONS: dict[str | None, str] = {
    SGLANG: "--tool-call-parser",
    VLLM: "the --tool-call-parser that fits this model",
    LLAMA: "a --chat-template-file that fits this model, and no --skip-chat-parsing",
}


def response_format(schema: JsonObject) -> JsonObject:
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}


async def why_no_images(endpoint: Endpoint) -> str | None:
    import PIL.Image

    if endpoint.server.images is False:
        return "the server says that it has no vision"
    picture = io.BytesIO()
    PIL.Image.new("RGB", (224, 224), "green").save(picture, "PNG")
    text = "What colour is this image? Answer with one word."
    message = Message("user", text, (Image(picture.getvalue()),))
    reply = await _reply_or_refusal(
        endpoint, greeting(endpoint, messages=[message.wire()]), "image"
    )
    if isinstance(reply, str):
        return _told(reply, "an image")
    if "green" not in reply.text.lower() and await _was_dropped(endpoint, text, reply):
        return "the server leaves images out of the prompt"
    return None


async def why_no_tools(endpoint: Endpoint) -> str | None:
    """A model that calls no tool is let through: the cases will show whether it can."""
    if endpoint.server.tools is False:
        advice = "; give llama-server another with --chat-template-file"
        return "its chat template has no place for them" + advice * (endpoint.server.kind == LLAMA)
    is_left_as_text = False
    for text in _ABOUT_WEATHER:
        ask = replace(greeting(endpoint, text, tools=[_WEATHER.wire()]), max_tokens=_CALL_TOKENS)
        reply = await _reply_or_refusal(endpoint, ask, "tool")
        if isinstance(reply, str):
            return await _with_cure(endpoint, ask, reply)
        if _was_parsed(reply):
            return None
        if text == _ABOUT_WEATHER[0] and await _was_dropped(endpoint, text, reply):
            return "the server leaves tools out of the prompt"
        room = min(endpoint.settings.max_tokens, _THINKING_TOKENS)
        if room > _CALL_TOKENS and _may_yet_call(endpoint, reply):
            reply, _ = await complete_whole(endpoint, replace(ask, max_tokens=room))
            if _was_parsed(reply):
                return None
        is_left_as_text |= _holds_call(reply)
    if not is_left_as_text:
        return None
    advice = _PARSER_OPTIONS.get(endpoint.server.kind, "a tool-call parser for this model")
    return f"the server leaves tool calls in the reply's text; start it with {advice}"


def _was_parsed(reply: Completion) -> bool:
    return bool(reply.tool_calls) or reply.finish_reason == "malformed"


def _may_yet_call(endpoint: Endpoint, reply: Completion) -> bool:
    """Thinking that a template opened looks like prose, except where the server sets it apart."""
    is_prose = endpoint.server.kind in (LLAMA, OLLAMA) and not reply.has_thought
    return reply.finish_reason == "length" and not is_prose


def _holds_call(reply: Completion) -> bool:
    """A whole one: a parser would have been right to leave a broken one in the text."""
    text = reply.text
    is_whole = reply.finish_reason != "length" and text.count("{") == text.count("}")
    is_named = _WEATHER.name in text and "Oslo" in text
    found = _WEATHER_CALL.search(text) or find_call_markup(text, [_WEATHER.name])
    return is_whole and is_named and found is not None


async def _with_cure(endpoint: Endpoint, ask: Ask, refusal: str) -> str:
    """Some models take tools only while they do not think."""
    if endpoint.settings.thinking != "off" and not endpoint.server.is_engine:
        unthinking = replace(ask, optional=ask.optional | {"reasoning_effort": "none"})
        if isinstance(await _reply_or_refusal(endpoint, unthinking, "tool"), Completion):
            return "it takes them only with thinking off; give --thinking=off"
    return _told(refusal, "tools")


def _told(refusal: str, feature: str) -> str:
    """A server's words go to the terminal. A manifest gets only the options that they name."""
    notice(f"a trial request with {feature} was refused: {scrubbed(refusal)}")
    options = dict.fromkeys(re.findall(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*\b", refusal))
    return "the server refuses them" + f", and names {' and '.join(options)}" * bool(options)


async def schema_support(endpoint: Endpoint) -> str:
    """One of "enforced", "ignored", "refused", or "unknown" where thinking left no answer."""
    word = {"word": {"type": "string"}}
    schema = {"type": "object", "properties": word, "required": ["word"]}
    ask = greeting(endpoint, response_format=response_format(schema))
    reply = await _reply_or_refusal(endpoint, ask, "response_format")
    if isinstance(reply, str):
        return "refused"
    if not reply.text.strip():
        return "unknown"
    return "enforced" if reply.text.lstrip().startswith("{") else "ignored"


async def _reply_or_refusal(endpoint: Endpoint, ask: Ask, feature: str) -> Completion | str:
    """A passing fault is raised: taken for a refusal, it would leave the run looking complete."""
    try:
        return await endpoint.complete(ask)
    except Unsupported as fault:
        return str(fault)
    except Refused as fault:
        is_named = fault.status == 404 and feature in fault.text.lower()
        if fault.is_about_request or fault.status == 415 or is_named:
            return str(fault)
        raise


async def _was_dropped(endpoint: Endpoint, text: str, reply: Completion) -> bool:
    """Whether the prompt was no longer than `text` alone, by a count that follows the prompt."""

    async def tokens(content: str) -> int:
        return (await endpoint.complete(greeting(endpoint, content))).prompt_tokens or 0

    if reply.prompt_tokens is None:
        return False
    plain = await tokens(text)
    return reply.prompt_tokens - plain < _FEWEST_TOKENS and await tokens(text * 2) > plain
