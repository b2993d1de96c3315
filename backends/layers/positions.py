"""Requests that are about places in an image, and their replies on an image of another size."""

import re
from dataclasses import replace
from typing import Literal

from benchproof.backends.layers.replies import object_in, said, saying, schema_of
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.json_types import Json, as_text
from benchproof.parsing.point import read_point

Size = tuple[int, int]
# The places that a request asks for: in pixels, as one point in text or as fields of a JSON
# object; in units that hold at any size; or none.
Form = Literal["point", "fields", "relative"] | None

_PLACES = re.compile(r"\b(?:pixels?|\d* ?px|coordinates?|bounding box|bbox)\b|\(x, ?y\)", re.I)
_SCALE_FREE = re.compile(r"scale from 0 to 10{0,3}\b")
_STATED_SIZE = re.compile(r"\b(\d+) pixels wide and (\d+) high")
_ONE_POINT = "Answer with one point"
# The model's pixels are those of the image as its backend resized it, which the grader undoes.
_AS_RESIZED = "from the top edge, in pixels."
# Lists of x, y or of x, y, x, y.
_FIELDS = ("point", "box", "bbox", "bbox_2d", "point_2d", "bounding_box")
_NAMES_A_FIELD = re.compile(rf'"(?:{"|".join(_FIELDS)})": \{{')
_GIVES_A_PLACE = re.compile(
    r"\A[\s`]*+[(\[] ?[\d.]++, ?[\d.]++(?:, ?[\d.]++, ?[\d.]++)? ?[)\]][\s`.]*+\Z"
    rf'|"(?:{"|".join(_FIELDS)})": ?\[\s*+\d|<(?:point|click|b?box)>|\bclick\( ?\d'
)
_NAMES_A_PLACE = re.compile(r'"(?:[xy](?:_?(?:[012]|min|max))?|left|top|points|boxes)": \{')


def form_of(request: ChatRequest | DecisionRequest) -> Form:
    """Raises `Unsupported` if pixels matter to the request in a way that cannot be undone."""
    if isinstance(request, ChatRequest):
        text = "\n".join(message.content for message in request.messages)
        if request.hints and request.hints.document:
            text = text.replace(request.hints.document, "")
        schema = as_text([schema_of(request), [tool.parameters for tool in request.tools]])
    else:
        text, schema = as_text([request.state, request.question.wire()]), ""
    has_field, has_other = _NAMES_A_FIELD.search(schema), _NAMES_A_PLACE.search(schema)
    is_about_places = has_field or has_other or _PLACES.search(text)
    if _SCALE_FREE.search(text) and "pixel" not in text:
        return "relative"
    if not is_about_places:
        return None
    if isinstance(request, ChatRequest) and len(request.images) == len(request.messages) == 1:
        if _ONE_POINT in text and _AS_RESIZED in text:
            return "relative"
        stated = [(int(width), int(height)) for width, height in _STATED_SIZE.findall(text)]
        if stated == [request.images[0].size] and not (has_other or request.tools):
            if has_field:
                return "fields"
            if _ONE_POINT in text:
                return "point"
    raise Unsupported("image", "the request is about pixels, which `enlarge` would move")


def check_no_place(request: ChatRequest, reply: Reply) -> None:
    """For a request that named no units. Under a schema a place is a wrong answer at any size."""
    if schema_of(request) is None and _GIVES_A_PLACE.search(said(reply)):
        raise Unsupported("image", "the reply gives a place, in units that the prompt leaves open")


def restated(prompt: str, size: Size) -> str:
    return _STATED_SIZE.sub(f"{size[0]} pixels wide and {size[1]} high", prompt)


def moved(reply: Reply, form: Form, was: Size, now: Size) -> Reply:
    """The reply as it would be on an image of the size `now`. One with no place is left alone."""
    factors = (now[0] / was[0], now[1] / was[1])
    if form == "point" and (point := read_point(said(reply))):
        x, y = (float(value) * factor for value, factor in zip(point, factors, strict=True))
        return replace(reply, text=f"({x:.3f}, {y:.3f})")
    if form == "fields" and (value := object_in(reply)) is not None:
        return saying(reply, _scaled(value, factors))
    return reply


def _scaled(value: Json, factors: tuple[float, float], is_place: bool = False) -> Json:
    if isinstance(value, dict):
        return {name: _scaled(each, factors, name in _FIELDS) for name, each in value.items()}
    if not isinstance(value, list):
        return value
    if is_place and all(type(each) in (int, float) and abs(each) < 1e9 for each in value):
        # Whole pixels stay whole, as a schema may ask for integers.
        return [
            round(each * factors[n % 2], None if isinstance(each, int) else 3)
            for n, each in enumerate(value)
        ]
    return [_scaled(each, factors, is_place) for each in value]
