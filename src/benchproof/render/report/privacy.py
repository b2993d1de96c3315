"""What a shared page must not give away: keys, and the names of home folders."""

import re
from functools import cache
from pathlib import Path

from benchproof.core.masking import MASK, scrubbed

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


@cache
def _own_home() -> str:
    return str(Path.home())
