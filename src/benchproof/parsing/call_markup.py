"""Finds a tool call that a server left in a reply's text, unparsed."""

import re
from collections.abc import Sequence

_NAME = r'"(?:name|function|tool|tool_name)"\s*+:\s*+"[\w.-]++"'
_ARGUMENTS = r'"(?:arguments|parameters|args)"\s*+:\s*+[{"]'
_MARKUP = re.compile(
    r"</?(?:\w++:)?(?:tool_?call|function_?call|tool_use)s?>|<function[= ]|<invoke name="
    r"|\[TOOL_(?:CALLS|REQUEST)\]|<\|python_tag\|>|<[|\uff5c]tool[_▁]calls?|\bto=functions\."
    r"|<start_function_call>|<\|START_ACTION\|>|```tool_(?:code|call)|\bfunctools\["
    rf'|"tool_calls"\s*+:|{_NAME}\s*+,\s*+{_ARGUMENTS}|\{{\s*+{_ARGUMENTS}',
    re.IGNORECASE,
)


def find_call_markup(text: str, names: Sequence[str] = ()) -> str | None:
    """The start of the first such call. `names` are tools that may be called as Python is."""
    found = _MARKUP.search(text) or re.match(r"\s*+\[[\w.]++\((?:\w++=|\)\])", text)
    if not found and names:
        tools = "|".join(map(re.escape, names))
        found = re.search(rf"(?m)^[ \t\[`]*+(?:{tools})(?:\(|\[ARGS\]| ?\{{)", text)
    return text[found.start() : found.start() + 80] if found else None
