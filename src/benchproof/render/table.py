"""One table, as terminal text, Markdown, CSV or HTML. Text from a file or a model stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from benchproof.core.terminal import (
    one_line,
    percent_range,
    printable,
    terminal_width,
    visible,
    wrapped,
)
from benchproof.records import Metric
from benchproof.render.fitting import Column, fitted

Cell = str | float | None

# Anywhere: markup, HTML, entities, maths, and what GitHub turns into a link, a mention or an emoji.
# At the start: a list item or a rule. An underscore inside a word is plain already.
_ACTIVE = r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=](?![\d.])"
_NUMBERED = r"^(\d+)([.)])(?=\s|$)"


class Figures(NamedTuple):
    """A column that aligns right. People see its numbers in this `format`; CSV has them whole."""

    title: str
    format: str = ""


def figures(*titles: str, format: str = "") -> list[Figures]:
    return [Figures(title, format) for title in titles]


class Table:
    """A column that is only a title holds text. None is shown as a dash."""

    def __init__(self, columns: Sequence[str | Figures], rows: Iterable[Sequence[Cell]] = ()):
        self.rows = list(rows)
        self._titles = [each.title if isinstance(each, Figures) else each for each in columns]
        self._formats = [each.format if isinstance(each, Figures) else None for each in columns]

    def add(self, *cells: Cell) -> None:
        self.rows.append(cells)

    def lines(self) -> list[str]:
        """At its full width on any terminal, as a suite's findings must store it."""
        shown = [[one_line(cell) for cell in row] for row in self._shown()]
        widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
        pads = [str.ljust if spec is None else str.rjust for spec in self._formats]
        return [
            "  ".join(pad(c, n) for pad, c, n in zip(pads, row, widths, strict=True)).rstrip()
            for row in shown
        ]

    def fitted(self) -> list[str]:
        """For a terminal or a CI log."""
        columns = zip(self._formats, *self._shown(), strict=True)
        return fitted(
            [Column(list(map(one_line, cells)), spec is not None) for spec, *cells in columns],
            terminal_width(),
        )

    def without_empty_columns(self) -> "Table":
        kept = [
            place
            for place in range(len(self._titles))
            if not place or any(row[place] not in (None, "", "-") for row in self.rows)
        ]
        columns = [
            title if spec is None else Figures(title, spec)
            for title, spec in zip(self._titles, self._formats, strict=True)
        ]
        return Table([columns[n] for n in kept], ([row[n] for n in kept] for row in self.rows))

    def markdown(self) -> list[str]:
        header, *body = ([escape_markdown(cell) for cell in row] for row in self._shown())
        rule = ["---" if spec is None else "--:" for spec in self._formats]
        return [f"| {' | '.join(cells)} |" for cells in (header, rule, *body)]

    def csv(self) -> str:
        text = io.StringIO()
        # In quotes, text stays one cell also where a spreadsheet splits at semicolons.
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_no_formula, row) for row in (self._titles, *self.rows))
        return text.getvalue()

    def html(self, clean: Callable[[str], str] = visible) -> str:
        """Each text goes through `clean` and is escaped. Only `markupsafe.Markup` stays markup."""
        from markupsafe import Markup, escape

        kinds, rows = ["" if spec is None else ' class="number"' for spec in self._formats], []
        for number, row in enumerate(self._shown()):
            tag = "td" if number else "th"
            texts = (cell if isinstance(cell, Markup) else escape(clean(cell)) for cell in row)
            cells = (f"<{tag}{k}>{text}</{tag}>" for k, text in zip(kinds, texts, strict=True))
            rows.append(f"<tr>{''.join(cells)}</tr>")
        # A browser prints the head on every page.
        return "\n".join(["<table>", f"<thead>{rows[0]}</thead>", *rows[1:], "</table>"])

    def _shown(self) -> Iterator[list[str]]:
        yield self._titles
        for row in self.rows:
            yield [_text(cell, spec) for cell, spec in zip(row, self._formats, strict=True)]


def written(value: float | None, unit: str = "number", fixed: str = "") -> str:
    """A metric, by its unit. For a column, `fixed` formats plain numbers; shares get a decimal."""
    if value is None:
        return "-" if fixed else "\N{EN DASH}"
    if unit == "share":
        # One miss in ten thousand is not 100.0%.
        rounds_to_an_end = 0 < value < 0.0005 or 0.9995 <= value < 1
        return f"{value:.3%}" if rounds_to_an_end and not fixed else f"{value:.1%}"
    if fixed or abs(value) >= 1000:
        return format(value, fixed or ",.0f")
    return f"{round(value, 2):g}" if unit == "count" else f"{value:.4g}"


def with_interval(metric: Metric, fixed: str = "") -> str:
    """As one cell of a table."""
    value, low, high = (
        written(n, metric.unit, fixed) for n in (metric.value, metric.low, metric.high)
    )
    if metric.low is None or metric.high is None:
        return value
    if metric.unit == "share":
        return f"{value} ({percent_range(metric.low, metric.high)})"
    return f"{value} ({low} to {high})"


def _text(cell: Cell, spec: str | None) -> str:
    return cell if isinstance(cell, str) else "-" if cell is None else format(cell, spec or "")


def escape_markdown(text: str) -> str:
    """One line that renders as `text`, in a paragraph, a heading, a list item or a cell."""
    line = visible(text).replace("\n", " ").strip()
    return re.sub(_NUMBERED, r"\1\\\2", re.sub(_ACTIVE, r"\\\g<0>", line))


def _no_formula(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = visible(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


# What a command prints: tables, and the lines between them.
Part = str | Table


def as_parts(lines: Iterable[str]) -> Iterator[Part]:
    """Stored findings. What `Table.lines` made too wide for the terminal is a table again."""
    for is_aligned, group in groupby(lines, key=lambda line: "  " in line.strip()):
        block = list(group)
        if is_aligned and len(block) > 1 and max(map(len, block)) > terminal_width():
            yield _read_table(block)
        else:
            yield "\n".join(block)


def _read_table(lines: list[str]) -> Table:
    places = zip_longest(*lines, fillvalue=" ")
    filled = "".join(" " if set(place) == {" "} else "x" for place in places)
    spans = [found.span() for found in re.finditer(r"x+(?: x+)*", filled)]
    titles, *rows = ([line[start:end].strip() for start, end in spans] for line in lines)
    # Only a column of figures has cells that begin with a space.
    columns = [
        Figures(title) if any(re.match(r" +\S", line[start:end]) for line in lines) else title
        for title, (start, end) in zip(titles, spans, strict=True)
    ]
    return Table(columns, rows)


def as_terminal(parts: Iterable[Part]) -> str:
    shown = (
        "\n".join(part.fitted()) if isinstance(part, Table) else wrapped(printable(part))
        for part in parts
    )
    return "\n".join(shown)


def as_markdown(parts: Iterable[Part]) -> str:
    """The lines between tables become a list."""
    shown = (
        "\n".join(part.markdown())
        if isinstance(part, Table)
        else part and f"- {escape_markdown(part)}"
        for part in parts
    )
    return "\n".join(shown)


def as_html(parts: Iterable[Part]) -> str:
    """For a notebook. The classes keep it from reading dollar signs as mathematics."""
    from markupsafe import escape

    shown = (
        part.html() if isinstance(part, Table) else f"<pre>{escape(visible(part))}</pre>"
        for part in parts
        if part
    )
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *shown, "</div>"])
