"""Errors, and streams that break off, which are really how the model's reply ended.

Another try would be a second chance for the model, or would end in the same way.
"""

import re
from collections.abc import Sequence

from benchproof.backends.http.faults import error_text
from benchproof.core.errors import CallFailed
from benchproof.core.finishes import LOOPING
from benchproof.core.json_types import Json

_BY_CODE = {
    # Groq.
    "tool_use_failed": "malformed",
    "output_parse_failed": "malformed",
    "json_validate_failed": "malformed",
    # Azure, OpenAI and Alibaba, of a prompt or of a reply.
    "content_filter": "content_filter",
    "content_policy_violation": "content_filter",
    "data_inspection_failed": "content_filter",
}
# For servers that have no code for it. Only the opening counts: the rest may quote a case.
_BY_OPENING = {
    "malformed": re.compile(
        r"error parsing tool call|Failed to parse input at pos|The model produced output that does"
        r"|Upstream error from Groq: ([Tt]ool call validation failed|Parsing failed"
        r"|Failed to (call a function|parse tool call|generate JSON|validate JSON))"
    ),
    LOOPING: re.compile(r"prediction aborted, token repeat limit reached"),
    "content_filter": re.compile(
        r"Content Exists Risk|Invalid prompt: your prompt was flagged|\S+ requires moderation on"
    ),
}
# Ollama's other parsers pass on Go's bare words, which count only in its form of error.
_OF_GO_PARSERS = re.compile(
    r"EOF$|XML syntax error on line|expected element type <|failed to parse (JSON|XML): "
)
# Ollama ends a stream without a word after more equal tokens in a row than this.
_MOST_REPEATS = 30


class HiddenError(CallFailed):
    """Ollama ends a stream with a blank event for an error, which it tells only outside one."""


def finish_in(error: Json) -> str | None:
    """The finish reason that an error's body stands for, if it stands for one."""
    details = error.get("error", error) if isinstance(error, dict) else None
    details, text = details if isinstance(details, dict) else {}, error_text(error)
    if finish := _BY_CODE.get(str(details.get("code"))):
        return finish
    if details.get("type") == "api_error" and "param" in details and _OF_GO_PARSERS.match(text):
        return "malformed"
    return next((finish for finish, opening in _BY_OPENING.items() if opening.match(text)), None)


def is_looping(pieces: Sequence[str]) -> bool:
    last = [piece.strip() for piece in pieces[-_MOST_REPEATS:]]
    return len(last) == _MOST_REPEATS and len(set(last)) == 1
