"""Splits a reply into blocks of code, and a block into its top-level statements.

No parser is used: a reply's last definition counts even if it has a syntax error, and Python's
parser has no bound on its time or memory.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

STRING_OR_COMMENT = (
    r'#[^\n]*+|"""(?:[^"\\]++|\\(?s:.)?|"(?!""))*+(?:"""|\Z)'
    r"|'''(?:[^'\\]++|\\(?s:.)?|'(?!''))*+(?:'''|\Z)"
    r"""|"(?:[^"\\\n]++|\\(?s:.))*+"?|'(?:[^'\\\n]++|\\(?s:.))*+'?"""
)
_STATEMENT_START = r"(?:(?:async )?def|class) \w|import \w|from [\w.]++ import "
_FENCE = re.compile(
    r"(?:^(?P<indent>[ \t]*+)|(?<=[:.!] )|(?<=:)|(?=```py))(?P<mark>`{3,}+|~{3,}+)[ \t]*+"
    rf"(?:(?:(?i:python3?|py)[ \t]*+)?(?={_STATEMENT_START})|(?P<label>[^`\n]{{0,200}}+)\n)",
    re.MULTILINE,
)
_CLOSER = r"(?P<closer>(?:^(?P<indent>[ \t]*+)|(?<![`~]))(?P<mark>`{3,}+|~{3,}+)(?P<rest>[^\n]*+))"
_IN_PYTHON = re.compile(f"{STRING_OR_COMMENT}|{_CLOSER}", re.MULTILINE)
_IN_TEXT = re.compile(_CLOSER, re.MULTILINE)
_COUNTEREXAMPLE = re.compile(
    r"(?im)(?:^|\. )[^\w\n]*+(?:an? |the )?(?:common (?:mistake|pitfall)|what not to do"
    r"|(?:wrong|incorrect) (?:way|approach)|for comparison|(?:do not|don't) (?:write|do))\b"
    r"(?:(?!fix|correct|instead|right|, so )[^.\n])*+\s*+\Z"
)
_TAGS = re.compile(r"(?im)^(?:<pre>)?<(?:code|python)>\n?|</(?:code|python)>(?:</pre>)?$")
_TOKEN = re.compile(rf"{STRING_OR_COMMENT}|\\\n|[(\[{{]++|[)\]}}]++|\n(?=\S)")
_CONTINUES = re.compile(r"(?:else|elif|except|finally)\b|#")
_DEFINES = re.compile(_STATEMENT_START)
_IS_CODE = re.compile(
    r"""(?:async )?(?:def|class) +\w+ *[(:\[]|from [\w.]++ import |@\w|\#|[rbf]?(?:\"\"\"|''')
    |import [\w.]++(?: as \w++)?(?:, ?[\w.]++(?: as \w++)?)*+ *+(?:[;\#\n]|$)
    |(?:if|for|while|with|try|match)\b[^\n]*: *+(?:\#[^\n]*+)?(?:\n|$)|(?:if|for|while) [^\n:]++: \w
    |(?:assert|raise|del|return|yield|pass)\b
    (?! (?!not |lambda )\w++ (?!(?:if|and|or|i[ns]|not|for|from)\b)\w)
    |[A-Za-z_][\w.]*+\(
    |[A-Za-z_][\w.]*+(?:\[[^\n=]*\]|(?:, ?\w++)++|: ?[\w.]++(?:\[[^\n=]*\])?)? ?[-+*/|]?=(?!=)
    """.replace("\n    ", "")
)


@dataclass(frozen=True)
class Block:
    code: str
    # Whether it is labelled as Python, or not labelled at all.
    is_python: bool = True


def fenced_blocks(text: str) -> Iterator[Block]:
    """A fence may be left open, or be closed at the end of a line of code.

    A later block that is introduced as what not to write is left out.
    """
    position, is_first = 0, True
    while opening := _FENCE.search(text, position):
        label, position = (opening["label"] or "").strip().lower(), opening.end()
        if label in ("markdown", "md"):
            continue
        is_python = not label or "py" in label
        end, position = _closing(text, opening, is_python)
        lead_in = max(0, opening.start() - 160), opening.start()
        if is_first or not _COUNTEREXAMPLE.search(text, *lead_in):
            is_first = False
            yield Block(text[opening.end() : end], is_python)


def _closing(text: str, opening: re.Match[str], is_python: bool) -> tuple[int, int]:
    """Where the code ends, and where the text goes on."""
    for token in (_IN_PYTHON if is_python else _IN_TEXT).finditer(text, opening.end()):
        if not token["closer"] or not token["mark"].startswith(opening["mark"][:3]):
            continue
        if token["indent"] is not None and re.fullmatch(r"\w+", token["rest"]):
            return token.start(), token.start()  # The next block opens before this one is closed.
        if token["indent"] is not None or token["mark"][0] == "`":
            return token.start(), token.end()
    return len(text), len(text)


def bare_blocks(text: str) -> Iterator[Block]:
    """The runs of code among lines of prose."""
    run: list[str] = []
    for statement in statements(_TAGS.sub("\n", text)):
        if _IS_CODE.match(statement.lstrip()):
            run.append(statement)
            continue
        if run:
            yield Block("".join(run))
            run = []
        # Markdown sets code off by indenting it.
        indented = statement.partition("\n")[2]
        if _DEFINES.match(indented.lstrip()):
            yield Block(textwrap.dedent(indented))
    if run:
        yield Block("".join(run))


def statements(code: str) -> Iterator[str]:
    """Each starts in the first column, and has its decorators and its later clauses."""
    start = line = depth = 0
    is_code = bool(_IS_CODE.match(code.lstrip()))
    for token in _TOKEN.finditer(code):
        mark, end = code[token.start()], token.end()
        if mark in "([{":
            depth += is_code * (end - token.start())
        elif mark in ")]}":
            depth = max(0, depth - (end - token.start()))
        elif mark == "\n" and (not depth or _DEFINES.match(code, end)):
            if code[line : line + 1] != "@" and not (is_code and _CONTINUES.match(code, end)):
                yield code[start:end]
                start, is_code = end, bool(_IS_CODE.match(code, end))
            line, depth = end, 0
    yield code[start:]
