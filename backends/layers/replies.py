"""Reading a reply from inside a layer, where one that cannot be read is no verdict yet."""

import json
from dataclasses import replace

from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.thinking import split_thinking
from benchproof.parsing.json_value import read_json


def said(reply: Reply) -> str:
    """What a grader would read: nothing of the thinking, nor of a reply that was cut off."""
    return "" if reply.cut_off else split_thinking(reply.text)[1].strip()


def object_in(reply: Reply) -> JsonObject | None:
    try:
        value = read_json(said(reply))
    except WrongAnswer:
        return None
    return value if isinstance(value, dict) else None


def saying(reply: Reply, value: Json) -> Reply:
    """The reply, with this JSON alone as its text."""
    return replace(reply, text=json.dumps(value, ensure_ascii=False))


def schema_of(request: ChatRequest) -> JsonObject | None:
    return request.schema or (request.hints.schema if request.hints else None)
