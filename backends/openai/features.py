"""Real requests that show whether images, tools and a schema reach the model."""

import io
from dataclasses import replace

from benchproof.backends.http import Refused
from benchproof.backends.openai.connecting import greeting
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.stream import Completion
from benchproof.chat import Message, Tool
from benchproof.errors import Unsupported
from benchproof.images import Image
from benchproof.plain import JsonObject

# Any image or tool list takes more; a placeholder such as "[img-0]" takes fewer.
_FEWEST_TOKENS = 12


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
        return reply
    if "green" not in reply.text.lower() and await _was_dropped(endpoint, text, reply):
        return "the server leaves images out of the prompt"
    return None


async def why_no_tools(endpoint: Endpoint) -> str | None:
    if endpoint.server.tools is False:
        return "its chat template has no place for them"
    city = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tool = Tool("get_weather", "Look up the present weather in a city.", city)
    text = "What is the weather in Oslo?"
    reply = await _reply_or_refusal(endpoint, greeting(endpoint, text, tools=[tool.wire()]), "tool")
    if isinstance(reply, str):
        return reply
    if not reply.tool_calls and await _was_dropped(endpoint, text, reply):
        return "the server leaves tools out of the prompt"
    return None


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
        # Room for a whole call, as some servers fail on one that they cannot parse.
        return await endpoint.complete(replace(ask, max_tokens=64) if feature == "tool" else ask)
    except Unsupported as fault:
        return str(fault)
    except Refused as fault:
        is_named = fault.status in (404, 500) and feature in fault.text.lower()
        if fault.status in (400, 415, 422, 501) or is_named:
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
