"""Text that is safe to print."""

import re

# GitHub Actions and Azure Pipelines obey `::NAME` at the start of a line, and `##[NAME`.
_CI_COMMAND = re.compile(r"^ *:(?=:)|##(?=(?:vso)?\[)", re.MULTILINE)


def visible(text: str) -> str:
    """Text from a file or a model, with its control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def printable(text: str) -> str:
    """With nothing left in it that a terminal or a CI log would act on."""
    return _CI_COMMAND.sub(r"\g<0>\\", visible(text))


def one_line(text: str) -> str:
    """For a name within a line, where a line break could forge the next."""
    return printable(text).replace("\n", " ")


def percent_range(low: float, high: float) -> str:
    return f"{low * 100:.1f}-{high:.1%}"
