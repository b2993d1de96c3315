"""Which refusals mean that the model cannot attempt an item, and which are errors."""

import re

from benchproof.backends.systemone.dialects import Dialect
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import Unsupported

# Every known server takes this many options or levels, so fewer are never too many.
_TAKEN_BY_ALL = 10
_CODES_OF_ONE_LETTER = 26
_TOO_LONG = re.compile(
    r"\d-token context|\bstate'? (is )?(too (large|long)|longer than)|input is too (large|long)",
    re.IGNORECASE,
)
_OPTIONS = re.compile(r"\b(option|level|choice|criteri|label|candidate)", re.IGNORECASE)
_LIMIT = re.compile(
    r"too many|at most|more than|exceed|\bmax(imum)?\b|limit|up to|between \d|only \d"
    r"|\d ?(-|\N{EN DASH}|to|\.\.=?) ?\d",
    re.IGNORECASE,
)


def limit_in(text: str, request: DecisionRequest) -> Unsupported | None:
    """The limit that a refusal's words name, if they name one.

    The status says too little: Von answers 422 to its own crashes too.
    """
    if _TOO_LONG.search(text):
        return Unsupported("context", f"the state does not fit the model: {text}")
    count = len(request.question.options)
    if count > _TAKEN_BY_ALL and _OPTIONS.search(text) and _LIMIT.search(text):
        return Unsupported("option count", f"the model does not take {count} options: {text}")
    if not request.state and re.search(r"\bstate\b.*(empty|required)|empty state", text):
        return Unsupported("type", f"the model takes no question without a state: {text}")
    return None


def limit_of_refusal(
    status: int, text: str, request: DecisionRequest, dialect: Dialect
) -> Unsupported | None:
    if status in (400, 413, 422) and (limit := limit_in(text, request)):
        return limit
    if status == 413:
        message = f"the request is too large for the server: {text}"
        return Unsupported("image" if request.images else "context", message)
    if status == 501 and dialect.lists_options:
        return _not_implemented(text, request)
    return None


def _not_implemented(text: str, request: DecisionRequest) -> Unsupported | None:
    """better-jev-for-all declines these two so. Any other 501 may be a fault, or a gateway's."""
    question, message = request.question, f"the model does not take this question: {text}"
    if request.images and re.search("image|vision", text, re.IGNORECASE):
        return Unsupported("image", message)
    if len(question.options) > _CODES_OF_ONE_LETTER:
        return Unsupported("option count", message)
    return None
