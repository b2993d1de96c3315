"""What a server's error says, and what follows from it."""

import json
import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from benchproof.backends.http import wordings
from benchproof.backends.http.keys import DEFAULT_VARIABLE, Key
from benchproof.core.errors import BackendDown, BenchError, CallFailed, Unsupported
from benchproof.core.json_types import Json, as_text

_LONGEST_TEXT = 600
# A phrase is a quotation if the request has it with this many characters on one side.
_NEIGHBOURS = 12


class Refused(CallFailed):
    """The server answered with an error. `text` is its own words, and `body` all that it sent."""

    def __init__(self, status: int, text: str, body: Json = None, wait: float | None = None):
        summary = f"the server answered {status}"
        super().__init__(f"{summary}: {text}", summary=summary)
        self.status = status
        self.text = text
        self.body = body
        # The seconds that it asked to be left alone.
        self.wait = wait

    @property
    def may_pass(self) -> bool:
        return self.status in (408, 429) or (self.status >= 500 and self.status != 501)

    @property
    def is_about_request(self) -> bool:
        # OpenRouter, where `provider.require_parameters` is set.
        return self.status in (400, 422) or "can handle the requested parameters" in self.text


class Broken(CallFailed):
    """The connection or the stream ended before the answer did. Another try may succeed."""


class Stalled(Broken):
    """The stream stayed open and brought nothing."""


class ErrorInReply(Exception):
    """Raised by a stream's reader with an event that holds an error; the client explains it."""

    def __init__(self, body: Json) -> None:
        super().__init__()
        self.body = body


def holds_error(body: Json) -> bool:
    """Status 200 can carry one."""
    body = body[0] if isinstance(body, list) and body else body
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


def explain(
    status: int, headers: Mapping[str, str], body: Json, key: Key, sent: str = ""
) -> BenchError:
    """The exception that an error reply calls for. `sent` is the request, which it may quote."""
    body = key.scrub(body)
    # A gateway's own message may say no more than that its provider failed.
    inner = (parsed(str(raw).encode(errors="replace")) for raw in _values(body, ("raw",)))
    said = ": ".join(map(error_text, [body, *inner]))
    text = " ".join(key.scrub_error(said).split())[:_LONGEST_TEXT] or "(no text)"
    codes = " ".join(map(str, _values(body, ("type", "code", "error_type", "reason"))))

    def says(wording: re.Pattern[str]) -> bool:
        is_own = (not _is_quoted(found, sent) for found in wording.finditer(said))
        return wording.search(codes) is not None or any(is_own)

    stated: int | None = status
    if status < 300:
        given = map(str, _values(body, ("code", "status_code")))
        stated = next((int(each) for each in given if re.fullmatch(r"[45]\d\d", each)), None)
        status = stated or 500
    if status < 400:
        target = key.scrub_error(headers.get("Location", "another address"))[:_LONGEST_TEXT]
        return BackendDown(
            f"the server redirects to {target}; to go there, give it as --base-url",
            summary="the server redirects to another address",
        )
    if status == 407:
        return stop(
            "the proxy refused access", "407", "give its address as USER:PASSWORD@HOST:PORT"
        )
    if status == 401 or says(wordings.BAD_KEY):
        advice = (
            f"check {key.variable}"
            if key.variable
            else f"put its key in {DEFAULT_VARIABLE}, or in a variable that --key-env names"
        )
        return stop("the server refused access", f"{status}: {text}", advice)
    if status == 402 or says(wordings.NO_CREDIT):
        return stop(
            "the account has no credit left", f"{status}: {text}", "add some, then --resume"
        )
    # A server that is failing or busy tells nothing about the model, whatever its words.
    if stated is None or (stated < 500 and stated not in (408, 429)):
        if says(wordings.TOO_LONG) and not says(wordings.ALLOWANCE):
            return Unsupported("context", f"the prompt does not fit the model's context: {text}")
        if says(wordings.NO_IMAGES):
            return Unsupported("image", f"the model takes no images: {text}")
    return Refused(status, text, body, _asked_wait(headers, body))


def stop(cause: str, detail: object, advice: str) -> BackendDown:
    """`detail` may hold the server's words, and so a case's; the summary leaves it out."""
    return BackendDown(f"{cause} ({detail}); {advice}", summary=f"{cause}; {advice}")


def _is_quoted(found: re.Match[str], sent: str) -> bool:
    text, start, end = found.string, found.start(), found.end()
    sides = text[max(start - _NEIGHBOURS, 0) : end], text[start : end + _NEIGHBOURS]
    return any(len(side) > end - start + 3 and json.dumps(side)[1:-1] in sent for side in sides)


def parsed(raw: bytes | bytearray) -> Json:
    """JSON data, or else the text. Python's reader, as servers write NaN and half characters."""
    text = raw.decode(errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _values(body: Json, names: tuple[str, ...]) -> Iterator[Json]:
    """The values under these names, in the parts of a body that describe the error."""
    for part in body if isinstance(body, list) else [body]:
        if isinstance(part, dict):
            yield from (part[name] for name in names if isinstance(part.get(name), str | int))
            for inner in ("error", "detail", "details", "metadata"):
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
        with suppress(ValueError, OverflowError):
            if math.isfinite(seconds := read()):
                return max(seconds, 0.0)
    return None
