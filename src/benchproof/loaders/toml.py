"""TOML whose tables know their line, which tomllib does not tell."""

import re
import tomllib
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json
from benchproof.loaders.files import MB, check_file, open_text
from benchproof.loaders.row_values import TOO_DEEP

MAX_TOML_BYTES = 32 * MB  # tomllib is pure Python.
_LINE_KEY = "benchproof-line-of-this-table"
# Strings and comments are matched only to be passed over, whether or not they are closed.
_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{0,5} | "(?:[^"\\\n]|\\.)*+"?'''
    r"""| '''(?:[^']|'(?!''))*+'{0,5} | '[^'\n]*+'? | \#[^\n]*+"""
    r"""| (?P<header>^[ \t]*+\[\[[ \t]*+[A-Za-z][\w. \t]*+\]\]) | (?P<brace>\{(?!\s*+\}))""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


class TomlTable(dict[str, Json]):
    """`line` is that of its `[[header]]` or opening brace, else that of the table around it."""

    line = 1


def read_toml(path: Path) -> TomlTable:
    check_file(path, MAX_TOML_BYTES)
    with open_text(path) as file:
        text = file.read()
    try:
        try:
            document = tomllib.loads(_with_line_keys(text))
        except tomllib.TOMLDecodeError:
            document = tomllib.loads(text)  # To fail at the place that the user sees.
        root: TomlTable = _as_tables(document, 1)
    except RecursionError:
        raise BadInput(f"{path}: {TOO_DEEP}") from None
    except ValueError as fault:
        place = re.search(r"at line (\d+)", str(fault))
        line = place[1] if place else text.rstrip().count("\n") + 1
        raise BadInput(f"{path}:{line}: not valid TOML: {fault}") from None
    return root


def _with_line_keys(text: str) -> str:
    """Give tables their line as one more key, so that the real parser carries it along."""
    line, counted = 1, 0

    def mark(token: re.Match[str]) -> str:
        nonlocal line, counted
        line += text.count("\n", counted, token.start())
        counted = token.start()
        if token["header"]:
            return f"{token[0]}\n{_LINE_KEY} = {line}"
        return f"{{{_LINE_KEY} = {line}," if token["brace"] else token[0]

    return _TOKEN.sub(mark, text)


def _as_tables(value: Json, line: int) -> Json:
    if isinstance(value, list):
        return [_as_tables(item, line) for item in value]
    if not isinstance(value, dict):
        return value
    line = value.pop(_LINE_KEY, line)
    table = TomlTable({key: _as_tables(item, line) for key, item in value.items()})
    table.line = line
    return table
