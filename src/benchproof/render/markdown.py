"""Markdown in which text from a file or a model stays text."""

import re
from collections.abc import Sequence

from benchproof.core.terminal import visible

# Anywhere: markup, HTML, entities, maths, and what GitHub turns into a link, a mention or an emoji.
# At the start: a list item or a rule. An underscore inside a word is plain already.
_ACTIVE = re.compile(
    r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=](?![\d.])"
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")


def escape(text: str) -> str:
    """One line that renders as `text`, in a paragraph, a heading, a list item or a cell."""
    line = visible(text).replace("\n", " ").strip()
    return _NUMBERED.sub(r"\1\\\2", _ACTIVE.sub(r"\\\g<0>", line))


def table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> list[str]:
    """As `scoreboard.table`: the first row is the header, and every cell is escaped."""
    header, *body = ([escape(cell) for cell in row] for row in rows)
    figures = range(text_columns, len(header) - 1)
    rule = ["--:" if index in figures else "---" for index in range(len(header))]
    return [f"| {' | '.join(cells)} |" for cells in (header, rule, *body)]
