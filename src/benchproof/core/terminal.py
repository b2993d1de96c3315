"""Text that is safe to print, and that fits the terminal."""

import re
import shlex
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Sequence

# GitHub Actions and Azure Pipelines obey `::NAME` at the start of a line, and `##[NAME`.
_CI_COMMAND = re.compile(r"^ *:(?=:)|##(?=(?:vso)?\[)", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# Chinese and Japanese have no spaces, and a line may end after any of their characters.
_UNSPACED = "\u3001-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf" *(?:[{_UNSPACED}]|[^ {_UNSPACED}]+)")
_WORD_OR_CODE = re.compile(rf" *[^ `]*`[^`]{{1,50}}`[^ ]*|{_WORD.pattern}")
_NARROWEST = 40
_CONTINUED = " \\"


def visible(text: str) -> str:
    """Text from a file or a model, with its control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def printable(text: str) -> str:
    """With nothing left in it that a terminal or a CI log would act on."""
    return defused(visible(text))


def defused(text: str) -> str:
    return _CI_COMMAND.sub(r"\g<0>\\", text) if "::" in text or "##" in text else text


def one_line(text: str) -> str:
    """For a name within a line, where a line break could forge the next."""
    return printable(text).replace("\n", " ")


def percent_range(low: float, high: float) -> str:
    return f"{low * 100:.1f}-{high:.1%}"


def duration(seconds: float) -> str:
    """For an estimate, which has no use for the seconds of an hour."""
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def terminal_width() -> int:
    """`COLUMNS`, or else the terminal's. A pipe or a log has 80, as in pytest."""
    return max(shutil.get_terminal_size().columns, _NARROWEST)


def width_of(text: str) -> int:
    """The columns that a terminal gives it."""
    text = _COLOUR.sub("", text)
    if text.isascii():
        return len(text)
    spacing = (each for each in text if not unicodedata.combining(each))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in spacing)


def words_in(line: str) -> list[str]:
    """The pieces that a line may be broken into, each with the spaces before it."""
    return _WORD.findall(line)


def broken(line: str, width: int, indent: str = "") -> Iterator[str]:
    """Between words only, so a path or a figure that is wider than `width` stays whole."""
    if width_of(line) <= width:
        yield line
        return
    current = ""
    for piece in _WORD_OR_CODE.findall(line):
        for word in [piece] if width_of(indent + piece) <= width else words_in(piece):
            if current and width_of(current + word) > width:
                yield current
                current = indent + word.lstrip()
            else:
                current += word
    yield current


def wrapped(text: str) -> str:
    """Printable text at the terminal's width. The rest of a line is indented under its start."""
    width, lines = terminal_width(), []
    for line in text.split("\n"):
        indent = " " * (len(line) - len(line.lstrip(" ")) + 2)
        first, *rest = [line] if line.endswith(_CONTINUED) else broken(line, width, indent)
        lines += [first, *map(defused, rest)]
    return "\n".join(lines)


def say(text: str, *, is_error: bool = False) -> None:
    """How a command prints a message."""
    print(wrapped(printable(text)), file=sys.stderr if is_error else sys.stdout, flush=True)


def with_command(text: str, words: Sequence[str]) -> str:
    """`text`, and after it a shell command that fits the terminal and can be pasted as it is."""
    width, quoted = terminal_width(), [one_line(shlex.quote(word)) for word in words]
    if width_of(whole := " ".join([text, *quoted])) <= width:
        return whole
    lines = [f"  {quoted[0]}"]
    for word in quoted[1:]:
        if width_of(f"{lines[-1]} {word}{_CONTINUED}") > width:
            lines.append("   ")
        lines[-1] += f" {word}"
    return defused("\n".join([wrapped(text), f"{_CONTINUED}\n".join(lines)]))
