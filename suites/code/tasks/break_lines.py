import re
from functools import cache

from hypothesis import strategies as st

from benchproof.suites.code.strategies import joined
from benchproof.suites.code.task import Slip, Task, call, refusal

SPEC = """
Break a paragraph into lines of at most `width` (>= 1) characters, at the least cost. `text` is zero
or more words separated by single spaces. A word is runs of letters joined by single `-` or `~`
characters.

A line may end only at one of these break points, or at the end of the text:
- a space, which is then dropped;
- a `-`, which stays at the end of the line;
- a `~`, which is then shown as `-` at the end of the line, and counts in its length.
A `~` at which no line ends is dropped and takes no room.

The cost is the sum of:
- (width - length) squared for each line but the last;
- 5 for each line that ends at a `~`;
- 20 for each two consecutive lines that both end in `-`, of either kind;
- 30 if there are several lines and the last has no space in it.

Among layouts of equal cost, choose the one whose first line ends latest in `text`; among those, the
one whose second line ends latest; and so on. Return its lines, or [] for an empty text. Raise
ValueError if no layout fits. There may be 60 break points, so trying every layout is too slow.
"""


def break_lines(text: str, width: int) -> list[str]:
    breaks = [found.start() for found in re.finditer("[ ~-]", text)]

    @cache
    def best(start: int, after_dash: bool) -> tuple[int, list[str]] | None:
        options = []
        rest = text[start:].replace("~", "")
        if len(rest) <= width:
            options.append((30 if start and " " not in rest else 0, [rest]))
        for end in reversed(breaks):
            dash = text[end] != " "
            line = text[start:end].replace("~", "") + "-" * dash
            if end > start and len(line) <= width and (tail := best(end + 1, dash)):
                penalty = 5 * (text[end] == "~") + 20 * (dash and after_dash)
                options.append(((width - len(line)) ** 2 + penalty + tail[0], [line, *tail[1]]))
        return min(options, key=lambda option: option[0], default=None)

    layout = best(0, False)
    if layout is None:
        raise ValueError("no layout fits")
    return layout[1] if text else []


_WORDS = [
    "a",
    "of",
    "the",
    "word",
    "lines",
    "re~do",
    "pa~ra~graph",
    "x-ray",
    "up-to-date",
    "i~de~a",
]
_TEXTS = joined(_WORDS, 3, 7, " ") | joined(_WORDS, 12, 20, " ")

TASK = Task(
    reference=break_lines,
    topic="text",
    tier="hard",
    spec=SPEC,
    written=[
        call("an ex~am~ple of it", 9, gives=["an exam-", "ple of it"]),
        call("", 3, gives=[]),
        call("a~b", 2, gives=["ab"]),
        call("ab~cd", 3, gives=["ab-", "cd"]),
        call("ab-cd", 3, gives=["ab-", "cd"]),
        call("aaa bb cc ddddd", 6, gives=["aaa", "bb cc", "ddddd"]),
        call("aaa b c", 5, gives=["aaa", "b c"]),
        call("aa b cc dddd", 4, gives=["aa b", "cc", "dddd"]),
        call("aaa-b c-dddd", 4, gives=["aaa-", "b", "c-", "dddd"]),
        call(" ".join(["ab"] * 60), 5, gives=["ab ab"] * 30),
        refusal("abc~d", 3),
        refusal("a long", 3),
    ],
    inputs=st.tuples(_TEXTS, st.integers(4, 14)),
    slips=(
        Slip("breaks ties towards short lines", "reversed(breaks)", "breaks"),
        Slip("forgets the cost of two dashes in a row", " + 20 * (dash and after_dash)", ""),
    ),
)
