"""Pieces of text at their places on a page, as lines in the order that a person reads them.

A page is read across, so that a value stays beside its label and a cell under its heading. Only
columns of running text are read one after the other.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

# In heights of a line. A wider gap parts two cells or columns, and a narrower one two words.
CELL_GAP = 0.7
_WORD_GAP = 0.12
_WIDEST_LINE = 200
# In letters. A column of running text is seldom narrower, or one of labels as wide.
_FULL_LINE = 30
# Bounds the work on a page such as a map, whose labels start everywhere.
_GUTTERS_TRIED = 12


@dataclass(frozen=True, slots=True)
class Piece:
    """Text on one line. `middle` is measured down the page, and `drawn` counts the pieces."""

    text: str
    left: float
    right: float
    middle: float
    height: float
    drawn: int


Line = list[Piece]


def in_reading_order(pieces: Sequence[Piece]) -> str:
    directions = Counter(map(unicodedata.bidirectional, "".join(each.text for each in pieces)))
    if directions["R"] + directions["AL"] > directions["L"]:
        pieces = [replace(each, left=-each.right, right=-each.left) for each in pieces]
    return "\n".join(text for block in _blocks(_lines(pieces)) for text in _written(block))


def _lines(pieces: Sequence[Piece]) -> list[Line]:
    lines: list[Line] = []
    for piece in sorted(pieces, key=lambda each: each.middle):
        first = lines[-1][0] if lines else None
        if first and piece.middle - first.middle < 0.6 * min(piece.height, first.height):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [_cells(line) for line in lines]


def _cells(line: Line) -> Line:
    """From left to right, with the pieces that lie close together joined."""
    cells: Line = []
    for piece in sorted(line, key=lambda each: each.left):
        last = cells[-1] if cells else None
        gap = (piece.left - last.right) / last.height if last else math.inf
        # Columns may all but touch.
        if (
            not last
            or gap > CELL_GAP
            or (_is_long(piece) and abs(piece.drawn - last.drawn) > 1 and _is_long(last))
        ):
            cells.append(piece)
        else:
            # One far into the other was written over it, as a value is over its dotted line.
            space = "" if -0.3 < gap < _WORD_GAP else " "
            text, right = last.text + space + piece.text, max(last.right, piece.right)
            cells[-1] = replace(last, text=text, right=right)
    return cells


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """The parts that are each read across, in their order."""
    while found := _columns(lines):
        start, end, gutter = found
        if start:
            yield from _blocks(lines[:start])
        for side in _sides(lines[start:end], gutter):
            yield from _blocks(_lines(side))
        lines = lines[end:]
    if lines:
        yield lines


def _columns(lines: list[Line]) -> tuple[int, int, float] | None:
    """The most lines that are two columns of running text, and where the second column starts."""
    runs = [(run, gutter) for gutter in _gutters(lines) for run in _parted(lines, gutter)]
    for find in (_drawn_as_columns, _worded_as_columns):
        if found := [(*span, gutter) for run, gutter in runs for span in find(lines, run, gutter)]:
            return max(found, key=lambda each: (each[1] - each[0], -each[2]))
    return None


def _parted(lines: list[Line], gutter: float) -> Iterator[range]:
    """Each run of lines in which no piece crosses the gutter."""
    crossing = [n for n, line in enumerate(lines) if any(p.left < gutter < p.right for p in line)]
    return (range(a + 1, b) for a, b in pairwise([-1, *crossing, len(lines)]) if b - a > 2)


def _gutters(lines: list[Line]) -> list[float]:
    """Just left of where several long pieces start."""
    long = [piece for line in lines for piece in line if _is_long(piece)]
    starts = Counter(round(piece.left / 4) * 4 for piece in long)
    return [left - 4.0 for left, _ in starts.most_common(_GUTTERS_TRIED)]


def _drawn_as_columns(lines: list[Line], run: range, gutter: float) -> Iterator[tuple[int, int]]:
    """Where the drawing goes down one side and then down the other, as it does in most PDFs."""
    flows: list[list[tuple[int, Piece]]] = []
    numbered = [(n, piece) for n in run for piece in lines[n]]
    for n, piece in sorted(numbered, key=lambda each: each[1].drawn):
        last = flows[-1][-1][1] if flows else None
        is_beside = last is None or (last.left < gutter) != (piece.left < gutter)
        if last is None or is_beside or abs(piece.middle - last.middle) > 4 * last.height:
            flows.append([])
        flows[-1].append((n, piece))
    for one, other in pairwise(flows):
        left, right = _sides([[piece for _, piece in one + other]], gutter)
        numbers = [n for n, _ in one + other]
        if other[0][0] <= one[-1][0] and _is_running(left) and _is_running(right):
            # Labels and their values are often drawn as two columns too.
            are_full = all(
                median(len(p.text) for p in side) >= _FULL_LINE for side in (left, right)
            )
            are_labels = 2 * sum(piece.text.endswith(":") for piece in left) >= len(left)
            if (are_full or _runs_on(left)) and not are_labels:
                yield min(numbers), max(numbers) + 1


def _worded_as_columns(lines: list[Line], run: range, gutter: float) -> Iterator[tuple[int, int]]:
    """Where sentences run on down both sides, though a scanner's OCR has drawn them across."""
    gaps = [
        n for n in run[1:] if lines[n][0].middle - lines[n - 1][0].middle > 2 * lines[n][0].height
    ]
    # A page's header or footer, or a table, may stand apart above or below the columns.
    parts = [
        (start, end)
        for start, end in pairwise([run.start, *gaps, run.stop])
        if all(_is_running(side) and _runs_on(side) for side in _sides(lines[start:end], gutter))
    ]
    if parts and parts[-1][1] - parts[0][0] > 2:
        yield parts[0][0], parts[-1][1]


def _sides(lines: list[Line], gutter: float) -> tuple[list[Piece], list[Piece]]:
    pieces = [piece for line in lines for piece in line]
    return [p for p in pieces if p.left < gutter], [p for p in pieces if p.left >= gutter]


def _is_long(piece: Piece) -> bool:
    is_unspaced = unicodedata.east_asian_width(piece.text[0]) == "W"
    return len(piece.text) >= 10 if is_unspaced else piece.text.count(" ") >= 3


def _is_running(pieces: list[Piece]) -> bool:
    long = sum(len(piece.text) for piece in pieces if _is_long(piece))
    return len(pieces) > 1 and long >= 0.6 * sum(len(piece.text) for piece in pieces)


def _runs_on(pieces: list[Piece]) -> bool:
    """Whether lines often begin within a sentence, as the rows of a table do not."""
    within = sum(piece.text[0].isalpha() and not piece.text[0].isupper() for piece in pieces)
    # A table may be typed without capitals.
    has_sentences = within < len(pieces) or any("." in p.text or "," in p.text for p in pieces)
    return within >= len(pieces) / 4 and has_sentences


def _written(lines: list[Line]) -> Iterator[str]:
    """Spaces keep cells in their columns, so that a blank cell moves no other."""
    pieces = [piece for line in lines for piece in line]
    margin = min(line[0].left for line in [each for each in lines if each[1:]] or lines)
    end = max(piece.right for piece in pieces)
    usual = median((piece.right - piece.left) / len(piece.text) for piece in pieces)
    letter = max(0.9 * usual, (end - margin) / _WIDEST_LINE, 0.01)
    # Where a cell starts that has another before it. No other line is worth indenting.
    stops = min((piece.left for line in lines for piece in line[1:]), default=end)
    for line in lines:
        text = ""
        for piece in line:
            if text or len(line) > 1 or piece.left >= stops - letter:
                text = f"{text}{'  ' * bool(text)}".ljust(round((piece.left - margin) / letter))
            text += piece.text
        yield text
