"""A decision's request, in the form that a dialect takes."""

from collections.abc import Callable

from benchproof.backends.systemone.dialects import Dialect, ImageForm
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.images import Image
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.core.questions import Question

# Some servers show the model a question's id, so it is the same for all and says nothing.
QUESTION_ID = "decision"
# Several servers refuse a question without instructions.
_DEFAULT_INSTRUCTIONS = {
    "choice": "Which option fits the input best?",
    "noul": "Is this true of the input?",
    "score": "Which level fits the input best?",
}
# The server swaps this text for the image wherever it stands, so no case may hold it by chance.
_PLACEHOLDER = "<image-{}-5b1e0c7d92a44f63>"
_LARGEST_QUESTION_IMAGE = 8 * 2**20

# Checks a model before the run. It is no case of any suite, so it warms no cache for one.
TRIAL = DecisionRequest(
    "The lift is stuck.", Question.choice("Which desk should act?", ["repairs", "sales"])
)


def request_body(
    request: DecisionRequest,
    dialect: Dialect,
    form: ImageForm | None = None,
    encode: Callable[[Image], str] = Image.base64,
) -> JsonObject:
    """All but `model`. With `encode=Image.reference` it is the copy that evidence keeps."""
    images = request.images
    if images and form is None:
        raise Unsupported("image", "the model takes no images")
    state = _state(request.state, dialect)
    question = (_listed if dialect.lists_options else _described)(request.question, dialect)
    body = {"state": state, "questions": {QUESTION_ID: question}}
    if not images:
        return body
    if form == "in-question":
        if len(images) > 1 or len(images[0].shown) > _LARGEST_QUESTION_IMAGE:
            raise Unsupported("image", "the server takes one image a question, of up to 8 MiB")
        question["image"] = encode(images[0])
    elif form == "assets":
        assets = {
            _PLACEHOLDER.format(number): {
                "type": "image",
                "format": image.media_type.removeprefix("image/"),
                "data_base64": encode(image),
            }
            for number, image in enumerate(images, 1)
        }
        shown = "\n".join([*assets, state]) if isinstance(state, str) else [*assets, state]
        body |= {"state": shown, "assets": assets}
    elif form == "base64":
        body["images"] = [encode(image) for image in images]
    else:
        body["images"] = [f"data:{image.media_type};base64,{encode(image)}" for image in images]
    return body


def option_texts(question: Question, dialect: Dialect) -> dict[str, str]:
    """For a dialect that lists options: each text that it is sent, with the option it means."""
    if dialect.labels:
        return {label: question.find_option(label) or label for label in dialect.labels}
    if question.type == "score":
        texts = [as_text(level) for level in _levels(question)]
    else:
        texts = [
            option if _is_blank(description) else f"{option}: {as_text(description)}"
            for option, description in zip(question.options, question.descriptions, strict=True)
        ]
    if len(set(texts)) < len(texts):
        # Equal texts would share one key of the reply.
        texts = [f"{number}. {text}" for number, text in enumerate(texts)]
    return dict(zip(texts, question.options, strict=True))


def _state(state: Json, dialect: Dialect) -> Json:
    if isinstance(state, dict | list) and not dialect.lists_options:
        return state
    return "" if state is None else as_text(state)


def _described(question: Question, dialect: Dialect) -> JsonObject:
    def content(value: Json) -> Json:
        is_kept = dialect.takes_structure and isinstance(value, dict | list)
        return value if is_kept or value is None else as_text(value)

    wire, given = question.wire(), question.instructions
    wire["instructions"] = (
        _DEFAULT_INSTRUCTIONS[question.type] if _is_blank(given) else content(given)
    )
    if question.type == "score":
        wire["criteria"] = [content(level) for level in _levels(question)]
    elif "criteria" in wire:
        wire["criteria"] = {name: content(text) for name, text in wire["criteria"].items()}
    return wire


def _listed(question: Question, dialect: Dialect) -> JsonObject:
    wire: JsonObject = {"type": question.type}
    lines = [] if _is_blank(question.instructions) else [as_text(question.instructions)]
    if question.type == "noul":
        # It has no field for what the two sides mean.
        sides = zip(question.options, question.descriptions, strict=True)
        lines += [f"{side.title()}: {as_text(text)}" for side, text in sides if not _is_blank(text)]
    else:
        name = "levels" if question.type == "score" else "options"
        wire[name] = list(option_texts(question, dialect))
    return wire | {"instructions": "\n".join(lines)} if lines else wire


def _levels(question: Question) -> list[Json]:
    """No server takes a level without a description, so its number stands in."""
    levels = zip(question.options, question.descriptions, strict=True)
    return [number if _is_blank(text) else text for number, text in levels]


def _is_blank(value: Json) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})
