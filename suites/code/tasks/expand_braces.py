import re

from hypothesis import strategies as st

from benchproof.suites.code.strategies import damaged, grammar
from benchproof.suites.code.task import Slip, Task, call, refusal

SPEC = r"""
Expand a pattern of printable ASCII into a list of strings.

A backslash and the character after it stand for just that character, which then has no special
meaning. Unescaped `{` and `}` pair up like brackets, and each pair is a group. Every other
character stands for itself. A sequence of characters and groups gives every combination of its
groups' strings, with the leftmost group changing slowest. Duplicates and empty strings are kept;
the empty pattern gives [""].

What a group gives depends on its body, the text between its braces as it is written:
1. If the body has unescaped commas that are not inside an inner group, they divide it into
   patterns, which may be empty. The group gives the strings of each, in order.
2. Otherwise, if the whole body is `A..B` or `A..B..S`, where A and B are digits with an optional
   `-` in front and S is digits, it gives the integers from A towards B, up or down, in steps of S
   (default 1), going no further than B. If the digits of A or of B are more than one and begin
   with 0, each integer is padded with zeros, after any minus sign, to the length of the longer of
   A and B as written; minus signs count in these lengths. Zero never has a sign.
3. Otherwise it gives each string of its body, expanded as a pattern, with `{` before and `}` after.

Raise ValueError for an unpaired brace, a backslash with nothing after it, or a range with step 0.
"""


def _numbers(first: str, last: str, step: str | None) -> list[str]:
    stride = int(step or 1)
    if stride == 0:
        raise ValueError("step 0")
    padded = any(re.match(r"-?0\d", end) for end in (first, last))
    width = max(len(first), len(last)) if padded else 0
    sign = 1 if int(first) <= int(last) else -1
    return [str(n).zfill(width) for n in range(int(first), int(last) + sign, sign * stride)]


def expand_braces(pattern: str) -> list[str]:
    # For each open group: where its body starts, and the strings of each alternative so far.
    groups = [(0, [[""]])]
    for token in re.finditer(r"\\?.", pattern):
        text = token[0]
        if text == "\\" or (text == "}" and len(groups) == 1):
            raise ValueError(f"stray {text}")
        if text == "{":
            groups.append((token.end(), [[""]]))
            continue
        if text == "," and len(groups) > 1:
            groups[-1][1].append([""])
            continue
        endings = [text[-1]]
        if text == "}":
            start, options = groups.pop()
            body = pattern[start : token.start()]
            if len(options) > 1:
                endings = [each for option in options for each in option]
            elif found := re.fullmatch(r"(-?\d+)\.\.(-?\d+)(?:\.\.(\d+))?", body):
                endings = _numbers(*found.groups())
            else:
                endings = ["{" + each + "}" for each in options[0]]
        current = groups[-1][1]
        current[-1] = [begun + ending for begun in current[-1] for ending in endings]
    if len(groups) > 1:
        raise ValueError("unclosed brace")
    return groups[0][1][0]


_PATTERNS = grammar(
    4,
    pattern=["<part><part>", "<text>{<part>,<part>}<part>"],
    part=["<text>", "{<part>,<part>}", "{<part>,,<text>}", "{<part>}", "<text><part>", "{<range>}"],
    range=["<end>..<end>", "<end>..<end>..<step>"],
    end=["0", "1", "3", "-2", "02", "-01", "004"],
    step=["1", "2", "3", "02"],
    text=["a", "b", "cd", "", ",", "\\,", "\\{", "\\}", "\\\\"],
)

TASK = Task(
    reference=expand_braces,
    topic="parsing",
    tier="moderate",
    spec=SPEC,
    written=[
        call("{a,b{,c}}{2..1}", gives=["a2", "a1", "b2", "b1", "bc2", "bc1"]),
        call("", gives=[""]),
        call("a,b{}", gives=["a,b{}"]),
        call("{,}", gives=["", ""]),
        call("{x{a,b}}", gives=["{xa}", "{xb}"]),
        call("{{1..2}}", gives=["{1}", "{2}"]),
        call("{1..2,3}", gives=["1..2", "3"]),
        call("{1..{2,3}}", gives=["{1..2}", "{1..3}"]),
        call(r"{a\,b}{1\..2}\{", gives=["{a,b}{1..2}{"]),
        call("{-01..1}", gives=["-01", "000", "001"]),
        call("{0..10..5}", gives=["0", "5", "10"]),
        call("{10..-03..6}", gives=["010", "004", "-02"]),
        call("{-0..0}{1..3..-1}", gives=["0{1..3..-1}"]),
        refusal("{1..1..00}"),
        refusal("}{"),
        refusal("{a,b"),
        refusal("a\\"),
    ],
    inputs=st.tuples(damaged(_PATTERNS, ["{", "}", ",", "\\", "."])),
    slips=(
        Slip("leaves a plain group's body unexpanded", "in options[0]]", "in [body]]"),
        Slip("takes a lone 0 for padding", r'r"-?0\d"', '"-?0"'),
    ),
)
