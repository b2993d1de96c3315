"""What a server's error says, and what follows from it."""

import json
import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from email.utils import parsedate_to_datetime

from benchproof.backends.http.keys import DEFAULT_VARIABLE, Key
from benchproof.errors import BackendDown, BenchError, CallFailed, Unsupported
from benchproof.plain import Json, as_text

_LONGEST_TEXT = 600
# Not llama-server's "Context size has been exceeded": that is a pool filled by several requests.
_OVERFLOW = re.compile(
    r"exceed_context_size_error|max_tokens_exceeded|context_length_exceeded|context length"
    r"|input token count|prompt is too long|longer than the maximum model length"
    r"|exceeds the (available context|context window)",
    re.IGNORECASE,
)
_NO_IMAGES = re.compile(
    r"image(s|_url)?( inputs?)? (is|are) (not|only) supported|not a multimodal model"
    r"|(not support|no endpoints found that support) (image|vision|multimodal)|at most 0 image",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|invalid_api_key", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.IGNORECASE)


class Refused(CallFailed):
    """The server answered with an error. `text` is its own words, and `body` all that it sent."""

    def __init__(self, status: int, text: str, body: Json = None, wait: float | None = None):
        super().__init__(f"the server answered {status}: {text}")
        self.status = status
        self.text = text
        self.body = body
        # The seconds that it asked to be left alone.
        self.wait = wait

    @property
    def may_pass(self) -> bool:
        return self.status in (408, 429) or (self.status >= 500 and self.status != 501)


class Broken(CallFailed):
    """The connection or the stream ended before the answer did. Another try may succeed."""


class ErrorInReply(Exception):
    """Raised by a stream's reader with an event that holds an error; the client explains it."""

    def __init__(self, body: Json) -> None:
        super().__init__()
        self.body = body


def holds_error(body: Json) -> bool:
    """Status 200 can carry one."""
    body = _unwrapped(body)
    return isinstance(body, dict) and bool(body.get("error") or body.get("object") == "error")


def error_text(body: Json) -> str:
    """The message, wherever in its body a server puts it."""
    if isinstance(body, list):
        return "; ".join(map(error_text, body))
    if not isinstance(body, dict):
        return as_text(body)
    if "msg" in body and isinstance(body.get("loc"), list):
        return f"{'.'.join(map(str, body['loc']))}: {body['msg']}"
    places = (body.get(name) for name in ("error", "message", "detail", "error_type"))
    return error_text(next((each for each in places if each and each is not True), as_text(body)))


def explain(status: int, headers: Mapping[str, str], body: Json, key: Key) -> BenchError:
    """The exception that an error reply calls for."""
    body = key.scrub(body)
    said = error_text(body)
    text = " ".join(key.scrub_error(said).split())[:_LONGEST_TEXT] or "(no text)"
    # Not the whole body, which may quote the request, and so a case's own words.
    signs = " ".join([said, *map(str, _values(body, ("type", "code", "error_type", "reason")))])
    if status < 300:
        status = next((c for c in _values(body, ("code",)) if c in range(400, 600)), 500)
    if status < 400:
        target = key.scrub_error(headers.get("Location", "another address"))[:_LONGEST_TEXT]
        return BackendDown(f"the server redirects to {target}; to go there, give it as --base-url")
    if status == 401 or _BAD_KEY.search(signs):
        advice = (
            f"check {key.variable}"
            if key.variable
            else f"put its key in {DEFAULT_VARIABLE}, or in a variable that --key-env names"
        )
        return BackendDown(f"the server refused access ({status}: {text}); {advice}")
    if status == 402 or _NO_CREDIT.search(signs):
        return BackendDown(f"the account has no credit left ({status}: {text})")
    # A rate limit may speak of token counts too.
    if status != 429 and _OVERFLOW.search(signs):
        return Unsupported("context", f"the prompt does not fit the model's context: {text}")
    if _NO_IMAGES.search(signs):
        return Unsupported("image", f"the model takes no images: {text}")
    return Refused(status, text, body, _asked_wait(headers, body))


def parsed(raw: bytes | bytearray) -> Json:
    """JSON data, or else the text. Python's reader, as servers write NaN and half characters."""
    text = raw.decode(errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _unwrapped(body: Json) -> Json:
    return body[0] if isinstance(body, list) and body else body


def _values(body: Json, names: tuple[str, ...]) -> Iterator[Json]:
    """The values under these names, in the parts of a body that describe the error."""
    for part in body if isinstance(body, list) else [body]:
        if isinstance(part, dict):
            yield from (part[name] for name in names if isinstance(part.get(name), str | int))
            for inner in ("error", "detail", "details"):
                yield from _values(part.get(inner), names)


def _asked_wait(headers: Mapping[str, str], body: Json) -> float | None:
    after = headers.get("Retry-After", "")
    delay = str(next(_values(body, ("retryDelay",)), ""))
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(after),
        lambda: parsedate_to_datetime(after).timestamp() - time.time(),
        lambda: float(delay.removesuffix("s")),
    )
    for read in readings:
        try:
            seconds = read()
        except (ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None
