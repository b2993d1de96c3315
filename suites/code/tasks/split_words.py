import re

from hypothesis import strategies as st

from benchproof.suites.code.strategies import damaged, grammar, joined
from benchproof.suites.code.task import Slip, Task, call, refusal

SPEC = r"""
Split a command line into words, substituting variables. All text is printable ASCII.

Quoting:
- Outside quotes, spaces separate words, and a backslash and the character after it stand for just
  that character, taken literally.
- Between single quotes every character is literal.
- Between double quotes, a backslash and a following `"`, `\` or `$` stand for just that character,
  taken literally. Any other backslash is an ordinary character, as are spaces and single quotes.
- The enclosing quotes are dropped, and parts that touch belong to one word.

Variables, outside quotes and between double quotes:
- A name is one or more of the letters a-z. `$name` (taking the longest name) and `${name}` stand
  for that variable's value, or for nothing if it is not in `variables`. A `$` that is followed by
  neither a letter a-z nor `{` is an ordinary character.
- Quotes, backslashes and `$` in a value are ordinary characters. If the variable stands outside
  quotes, each space in its value separates words just as an unquoted space in the line does.

A word is returned only if it has at least one character or contains a pair of quotes.

Raise ValueError for an unclosed quote, an unquoted backslash with nothing after it, or a `${`
(where variables are substituted) that is not directly followed by a name and `}`.
"""


def split_words(line: str, variables: dict[str, str]) -> list[str]:
    words: list[list[str]] = [[]]
    quote, at = "", 0
    while at < len(line):
        char, following = line[at], line[at + 1 : at + 2]
        at += 1
        if char == quote:
            quote = ""
        elif quote == "'":
            words[-1].append(char)
        elif char == "\\" and (not quote or following in ('"', "\\", "$")):
            if not following:
                raise ValueError("nothing to escape")
            words[-1].append(following)
            at += 1
        elif char == "$" and (following == "{" or following.islower()):
            found = re.match(r"([a-z]+)|\{([a-z]+)\}", line[at:])
            if not found:
                raise ValueError("bad substitution")
            at += found.end()
            for letter in variables.get(found[1] or found[2], ""):
                if letter == " " and not quote:
                    words.append([])
                else:
                    words[-1].append(letter)
        elif char in "'\"" and not quote:
            quote = char
            words[-1].append("")
        elif char == " " and not quote:
            words.append([])
        else:
            words[-1].append(char)
    if quote:
        raise ValueError("unclosed quote")
    return ["".join(parts) for parts in words if parts]


_LINES = grammar(
    4,
    line=["<part><line>", "<part> <line>", "<part><part><line>", "<part><part>"],
    part=["<bit>", "<bit>", "<bit>", '"<bit><bit>"', "'<bit>'", '"<bit>\'"', '""', "''"],
    bit=[
        "a",
        "-",
        " ",
        "$a",
        "$b",
        "${a}",
        "${b}",
        "$ab",
        "$-",
        "\\$a",
        "\\\\",
        '\\"',
        "\\ ",
        "\\a",
    ],
)
_VALUES = joined(["x", "y", " ", " ", "'", "$a", "\\"], 0, 4)

TASK = Task(
    reference=split_words,
    topic="parsing",
    tier="moderate",
    spec=SPEC,
    written=[
        call("cp 'a b'c $x", {"x": "1 2"}, gives=["cp", "a bc", "1", "2"]),
        call("  ", {}, gives=[]),
        call("'' $x \"$x\"", {}, gives=["", ""]),
        call("a${x}b", {"x": " 1 "}, gives=["a", "1", "b"]),
        call('""$x""', {"x": " "}, gives=["", ""]),
        call('"$x" $xy', {"x": " 1  2"}, gives=[" 1  2"]),
        call("$x", {"x": "'a $x\\"}, gives=["'a", "$x\\"]),
        call(r'"\a\$x\\" \a\ b', {"x": "1"}, gives=["\\a$x\\", "a b"]),
        call(r"'\' '${' $ $1 $X", {}, gives=["\\", "${", "$", "$1", "$X"]),
        call("$x1$", {"x": "v"}, gives=["v1$"]),
        refusal("a\\", {}),
        refusal('"a\\"', {}),
        refusal("${}", {}),
        refusal('"${a b}"', {}),
    ],
    inputs=st.tuples(
        damaged(_LINES, ["'", '"', "\\", "${", ""]),
        st.fixed_dictionaries({"a": _VALUES, "b": _VALUES}),
    ),
    slips=(
        Slip("drops empty quoted words", "in words if parts]", "in words if any(parts)]"),
        Slip("splits quoted values", 'letter == " " and not quote', 'letter == " "'),
    ),
)
