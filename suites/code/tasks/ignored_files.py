import re

from hypothesis import strategies as st

from benchproof.suites.code.strategies import grammar, joined
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Say for each file path whether the rules ignore it. A path is one or more names joined by `/`, and a
name is one or more lower-case letters. The last name is a file, and each shorter prefix of names is
a directory.

Every rule is valid. Read it in this order:
1. A leading `!` is removed, and makes it a rule that re-includes.
2. A trailing `/` is removed, and makes it match directories only.
3. If a `/` is still in it, it is anchored: any leading `/` is removed, and the rest must match a
   file's or directory's whole path. Otherwise it must match just that file's or directory's own
   name, at any depth.

What is left is one or more non-empty segments joined by `/`. The segment `**` matches one or more
whole names if it is the last segment, and zero or more otherwise. Any other segment matches exactly
one name, and is made of: a letter, matching itself; `?`, any one letter; `*`, zero or more letters;
`[...]`, any one of the listed letters and ascending ranges such as `a-c`; and `[!...]`, any one
letter that is not listed.

A file or directory is excluded if some rule matches it and the last rule that does is not one that
re-includes. A file is ignored if it, or any directory that it lies in at any depth, is excluded.
"""


def _pattern(body: str) -> str:
    """A regular expression for a path with a slash after every name."""
    segments = body.removeprefix("/").split("/") if "/" in body else ["**", body]
    pattern = ""
    for number, segment in enumerate(segments, 1):
        if segment == "**":
            pattern += "(?:[a-z]+/)" + ("+" if number == len(segments) else "*")
        else:
            letters = segment.replace("[!", "[^/").replace("?", "[a-z]").replace("*", "[a-z]*")
            pattern += letters + "/"
    return pattern


def ignored_files(rules: list[str], paths: list[str]) -> list[bool]:
    def excluded(names: list[str], is_directory: bool) -> bool:
        for rule in reversed(rules):
            pattern = _pattern(rule.removeprefix("!").removesuffix("/"))
            applies = is_directory or not rule.endswith("/")
            if applies and re.fullmatch(pattern, "/".join(names) + "/"):
                return not rule.startswith("!")
        return False

    def ignored(names: list[str]) -> bool:
        return any(excluded(names[:n], n < len(names)) for n in range(1, len(names) + 1))

    return [ignored(path.split("/")) for path in paths]


_RULES = grammar(
    3,
    rule=["<sign><body>", "<sign><body>", "<sign><body>/"],
    sign=["", "", "!"],
    body=["<name>", "/<name>", "<part>/<part>", "<name>/<part>/<name>", "**/<name>/<part>"],
    part=["<name>", "<name>", "**"],
    name=["a", "b", "ab", "*", "a*", "*b", "?", "?b", "[a-b]", "[!a]*", "[bc]?"],
)
_PATHS = joined(["a", "b", "c", "ab", "ca", "cab"], 1, 4, "/")

TASK = Task(
    reference=ignored_files,
    topic="text",
    tier="moderate",
    spec=SPEC,
    written=[
        call(["*o", "!/go"], ["src/foo", "go", "src/go", "x"], gives=[True, False, True, False]),
        call([], ["a"], gives=[False]),
        call(["a/"], ["a", "a/b", "b/a/c"], gives=[False, True, True]),
        call(["a", "!a/b"], ["a/b"], gives=[True]),
        call(["a/*", "!a/b"], ["a/b", "a/c", "a/b/c", "x/a/c"], gives=[False, True, False, False]),
        call(["a/**"], ["a", "a/b", "a/b/c"], gives=[False, True, True]),
        call(["a/**/"], ["a/b", "a/b/c"], gives=[False, True]),
        call(["a/**/b"], ["a/b", "a/x/y/b", "ab", "a/xb"], gives=[True, True, False, False]),
        call(["*", "!*/", "!b"], ["a/b", "a/c"], gives=[False, True]),
        call(
            ["/a[!x-z]b", "/c?d"], ["a/b", "acb", "ayb", "c/d"], gives=[False, True, False, False]
        ),
        call(["!a", "**"], ["a"], gives=[True]),
    ],
    inputs=st.tuples(
        st.lists(_RULES, min_size=2, max_size=5), st.lists(_PATHS, min_size=6, max_size=10)
    ),
    slips=(
        Slip("lets a/** match a itself", '("+" if number == len(segments) else "*")', '"*"'),
        Slip("lets a negated class match a slash", '"[^/"', '"[^"'),
    ),
)
