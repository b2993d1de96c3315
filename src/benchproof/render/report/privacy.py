"""What a shared page must not give away: keys, and the names of home folders."""

import re
from functools import cache
from pathlib import Path

import msgspec

from benchproof.core.json_types import encodable
from benchproof.core.masking import MASK, known_secrets, scrubbed

_ANY_HOME = re.compile(r"(?<![\w.-])(?:/home/|/Users/|[A-Za-z]:\\+Users\\+)[^/\\\s\"']+|/root(?=/)")
_URL_LOGIN = re.compile(r"(?<=://)[^/\s@]{1,500}(?=@)")
_URL_SECRET = re.compile(r"([?&][\w-]{0,40}(?:key|token|secret|password|sig)=)[^&\s\"']+", re.I)


def shareable(text: str) -> str:
    """For what describes a run, which may have been made by another user."""
    text = _URL_SECRET.sub(rf"\g<1>{MASK}", _URL_LOGIN.sub(MASK, shareable_case_text(text)))
    return _ANY_HOME.sub("~", text)


def shareable_case_text(text: str) -> str:
    """Only this user's keys and home: any other path or address may be what a case is about."""
    home = _own_home()
    if home in text and len(home) > 1:
        text = re.sub(rf"(?<![\w.-]){re.escape(home)}(?![\w-])", "~", text)
    return scrubbed(text)


def may_give_away(encoded: bytes) -> bool:
    """False only if `shareable_case_text` would change no text of this JSON, which msgspec made."""
    return any(_as_in_json(text) in encoded for text in (_own_home(), *known_secrets()))


@cache
def _as_in_json(text: str) -> bytes:
    return msgspec.json.encode(encodable(text))[1:-1]


@cache
def _own_home() -> str:
    return str(Path.home())
