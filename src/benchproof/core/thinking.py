"""Separates a reply's inline thinking from its answer."""

import re
from collections.abc import Iterator

_NAMES = "think|thinking|thought|reasoning|scratchpad|seed:think"
_NEXT_TURN = r"(?:<\|end\|>\s?)?(?:<\|start\|>assistant)?"
_OPENING = (
    rf"(?i:<(?:{_NAMES})>|\[THINK\])|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>"
    rf"|<\|channel>thought|{_NEXT_TURN}<\|channel\|>analysis<\|message\|>"
    # gpt-oss, from a server that drops special tokens.
    r"|\Aanalysis(?=[A-Z][a-z]* [a-z])"
)
_CLOSING = (
    rf"(?i:</(?:{_NAMES})>|\[/THINK\])|◁/think▷|<\|end_of_thought\|>|<\|END_THINKING\|>"
    rf"|<channel\|>|{_NEXT_TURN}<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>"
    r"|<\|end\|>(?=<\|start\|>assistant(?:<\|channel\|>commentary)? to=)"
    r"|assistantfinal|\[BEGIN FINAL RESPONSE\]"
)
_TAG = re.compile(rf"(?=[<\[◁a])(?:(?P<opening>{_OPENING})|(?P<closing>{_CLOSING}))")
_FENCED = (
    r"(?:^[ \t]*+|(?<=[>\]▷]))```[^`\n]*+\n"
    r"(?:(?![ \t]*+```|.*[>\]▷]```).*+\n)*+[ \t]*+```++[ \t\r]*+$"
)
_QUOTED = "|".join(
    rf"(?<![\w\\{quote}])[rbf]{{0,2}}{quote}(?:[^{quote}\\\n]++|\\.)++{quote}(?![\w`])"
    for quote in "\"'`"
)
_SPOKEN_OF = r"(?:</?\w++>(?: and |\.\.\.|…)?){1,2} (?:tag|token|marker|block|element)s?\b"
_TAG_OR_QUOTE = re.compile(
    rf"(?P<fenced>{_FENCED})|{_QUOTED}|(?<=[a-z] ){_SPOKEN_OF}|{_TAG.pattern}", re.MULTILINE
)
_WRAPPERS = re.compile(
    r"\A\s*+<\|(?:begin_of_solution|START_RESPONSE)\|>"
    r"|(?:<\|(?:return|end|end_of_solution|END_RESPONSE)\|>|\[END FINAL RESPONSE\])\s*+\Z"
)


def split_thinking(text: str) -> tuple[str, str]:
    """(thinking, answer). Drafts earn no credit: the answer follows the last closing tag.

    The opening tag may be absent, as a chat template often writes it. Thinking that never closes
    leaves no answer. A tag in quotes, in backticks or in a code block is text like any other.
    """
    if not _TAG.search(text):
        return "", text
    thoughts, end, is_open = [], 0, False
    for tag in _tags(text):
        thoughts.append(text[end : tag.start()])
        end, is_open = tag.end(), tag["opening"] is not None
    if not thoughts:
        return "", text
    if is_open:
        return "".join([*thoughts, text[end:]]).strip(), ""
    return "".join(thoughts).strip(), _WRAPPERS.sub("", text[end:]).lstrip("\r\n")


def _tags(text: str) -> Iterator[re.Match[str]]:
    position, is_open = 0, False
    while found := _TAG_OR_QUOTE.search(text, position):
        first = _TAG.search(text, found.start(), found.end())
        # A fence or a quote that a draft left open must not hide the end of the thinking.
        if first and first["closing"] and not found["closing"]:
            before, after = text[first.start() - 1], text[first.end() : first.end() + 1]
            if "\n" in (before, after) if found["fenced"] else is_open and after.isalnum():
                found = first
        if found["opening"] or found["closing"]:
            is_open = found["opening"] is not None
            yield found
        position = found.end()
