"""Separates a reply's inline thinking from its answer."""

import re

_NAMES = "think|thinking|thought|reasoning"
_OPENING = re.compile(rf"<(?:{_NAMES})>|\[THINK\]", re.IGNORECASE)
_CLOSING = re.compile(rf"</(?:{_NAMES})>|\[/THINK\]", re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str]:
    """(thinking, answer). Drafts earn no credit: the answer follows the last closing tag.

    The opening tag may be absent, as a chat template often writes it. Thinking that never closes
    leaves no answer.
    """
    end = 0
    for closing in _CLOSING.finditer(text):
        end = closing.end()
    if _OPENING.search(text, end):
        end = len(text)
    if not end:
        return "", text
    return _CLOSING.sub("", _OPENING.sub("", text[:end])).strip(), text[end:].lstrip("\r\n")
