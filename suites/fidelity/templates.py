"""How two models' prompts differ, said without the user's text."""

import re

from benchproof.core.completions import Prompt

# Llama 3's and gpt-oss's templates, among others, write the day on which they run.
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d? [A-Z][a-z]{2,8},? \d{4}|[A-Z][a-z]{2,8} \d\d?, \d{4}")
_SHOWN = 40


def frame_of(prompt: Prompt, rendered: str) -> str:
    """The text around the messages. Empty where a template has rewritten one."""
    if isinstance(prompt, str):
        return "{text}"
    frame, rest = "", rendered
    # From the end, as a short message may also occur in the template's own system prompt.
    for message in reversed(prompt):
        rest, found, after = rest.rpartition(message.content.strip())
        if not found:
            return ""
        frame = f"{{{message.role}}}{after}{frame}"
    return rest + frame


def differ_by_a_date(theirs: str, ours: str) -> bool:
    return theirs != ours and _DATE.sub("", theirs) == _DATE.sub("", ours)


def difference(theirs: str, ours: str) -> str:
    """For prompts whose ids differ."""
    if not (theirs and ours):
        return "one template leaves out or rewrites a message"
    if theirs == ours:
        return "the text is the same, but not its tokens"
    first = next(at for at in range(len(theirs) + 1) if theirs[at : at + 1] != ours[at : at + 1])
    at = max(first - _SHOWN // 4, 0)
    return f"it writes {ours[at:][:_SHOWN]!r} where the reference has {theirs[at:][:_SHOWN]!r}"
