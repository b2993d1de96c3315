"""Finds the form in which a server reads images. One that ignores them answers all the same."""

import io

from benchproof.backends.http import Refused
from benchproof.backends.systemone.answers import read_reply
from benchproof.backends.systemone.bodies import QUESTION_ID, request_body
from benchproof.backends.systemone.dialects import Dialect, ImageForm
from benchproof.backends.systemone.endpoint import Endpoint
from benchproof.backends.systemone.values import part
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.images import Image
from benchproof.core.questions import Question

_COLOURS = ("red", "green", "blue", "yellow")
_QUESTION = Question.choice("Which colour fills the image?", _COLOURS)
# Each colour at each size: guesses are all right once in 65,536 runs.
_SIDES = (224, 256)
# Twice the distance between a hosted model's answers to one request.
_NOISE = 0.02


async def find_image_form(
    endpoint: Endpoint, dialect: Dialect, *, is_named: bool
) -> ImageForm | None:
    """A form counts if the model names the colours of plain images sent in it.

    Where the user named a dialect of one form, it is enough that an image changes the reply: a
    model trained for one task may know no colours.
    """
    # Without vision, llama-server answers an image with status 500, but it says so if asked.
    if part(await endpoint.client.look("/props"), "modalities", "vision") is False:
        return None
    is_vouched_for = is_named and len(dialect.image_forms) == 1
    test = _is_moved_by_an_image if is_vouched_for else _names_the_colours
    crashes = []
    for form in dialect.image_forms:
        try:
            if await test(endpoint, dialect, form):
                return form
        except Unsupported:
            continue
        except Refused as refusal:
            if refusal.status not in (400, 404, 415, 422):
                crashes.append(refusal)
    if crashes:
        # That says nothing about the model, and `unsupported` would let the run look complete.
        raise crashes[0]
    return None


async def _names_the_colours(endpoint: Endpoint, dialect: Dialect, form: ImageForm) -> bool:
    for side in _SIDES:
        for colour in _COLOURS:
            if (await endpoint.ask(_showing(colour, side), dialect, form)).answer != colour:
                return False
    return True


async def _is_moved_by_an_image(endpoint: Endpoint, dialect: Dialect, form: ImageForm) -> bool:
    # The same text, placeholder and all, so that only the image can make a difference.
    body = request_body(_showing(_COLOURS[0]), dialect, form)
    body["questions"][QUESTION_ID].pop("image", None)
    imageless = {name: body[name] for name in ("state", "questions")}
    blind = read_reply((await endpoint.post(imageless, dialect)).body, _QUESTION, dialect)
    for colour in _COLOURS:
        if _differ(await endpoint.ask(_showing(colour), dialect, form), blind):
            return True
    return False


def _differ(one: Decision, other: Decision) -> bool:
    if one.trace.prompt_tokens != other.trace.prompt_tokens:
        return True
    if one.distribution is None or other.distribution is None:
        return one.answer != other.answer
    return any(abs(p - other.distribution[name]) > _NOISE for name, p in one.distribution.items())


def _showing(colour: str, side: int = _SIDES[0]) -> DecisionRequest:
    import PIL.Image

    file = io.BytesIO()
    PIL.Image.new("RGB", (side, side), colour).save(file, "PNG")
    return DecisionRequest("Look at the image.", _QUESTION, (Image(file.getvalue()),))
