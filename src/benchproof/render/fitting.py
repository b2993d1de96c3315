"""Lays a table out within a width. No word is broken, and no figure is cut or left out.

It gives up as little as it can: first a title's single line, then the last column's place beside
its row, and at last the single table, which is divided with the rows' names in each part.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile, zip_longest
from typing import NamedTuple

from benchproof.core.terminal import broken, defused, width_of, words_in

_GAP = "  "
_INDENT = "    "
# In a narrower column, text that wraps is hard to read.
_PROSE = 22


class Column(NamedTuple):
    # The first is its title.
    cells: Sequence[str]
    is_figures: bool
    # What it is given, where that is not the width of its widest cell.
    room: int = 0

    @property
    def width(self) -> int:
        return self.room or max(map(width_of, self.cells))

    @property
    def longest_word(self) -> int:
        words = (word.strip() for cell in self.cells for word in words_in(cell))
        return max(map(width_of, words), default=0)

    def with_folded_title(self) -> "Column":
        return self._replace(room=max([self.longest_word, *map(width_of, self.cells[1:])]))

    def narrowed(self, by: int) -> "Column":
        least = max(self.longest_word, _PROSE)
        if self.is_figures or by <= 0 or self.width <= least:
            return self
        return self._replace(room=max(self.width - by, least))


def fitted(columns: list[Column], width: int) -> list[str]:
    return [defused(line.rstrip()) for line in _lines(columns, width)]


def _lines(columns: list[Column], width: int) -> Iterator[str]:
    if _total(columns) <= width:
        return _laid_out(columns, width)
    first, *rest = columns
    columns = [first, *(each for each in rest if set(each.cells[1:]) - {"", "-"})]
    folded = [each.with_folded_title() for each in columns]
    for *body, last in (columns, folded):
        beside = [*body, last.narrowed(_total([*body, last]) - width)]
        if _total(beside) <= width:
            return _laid_out(beside, width)
    has_prose = len(columns) > 1 and not columns[-1].is_figures
    # Titled text is parted from its title only if it is too long to stand in a column.
    if has_prose and (not columns[-1].cells[0] or columns[-1].width > width // 2):
        under, columns, folded = columns[-1], columns[:-1], folded[:-1]
    else:
        under = None
    for each in (columns, _squeezed(folded, width)):
        if _total(each) <= width:
            return _laid_out(each, width, under=under)
    room = width - _total(folded[1:]) - len(_GAP)
    if room >= _PROSE:
        return _laid_out([folded[0]._replace(room=room), *folded[1:]], width, under=under)
    return _divided(_squeezed(folded, width), width, under)


def _total(columns: Sequence[Column]) -> int:
    return sum(each.width + len(_GAP) for each in columns) - len(_GAP)


def _squeezed(columns: list[Column], width: int) -> list[Column]:
    """The widest text gives way first."""
    columns = list(columns)
    for place in sorted(range(len(columns)), key=lambda n: -columns[n].width):
        columns[place] = columns[place].narrowed(_total(columns) - width)
    return columns


def _divided(columns: list[Column], width: int, under: Column | None) -> Iterator[str]:
    has_figures = any(each.is_figures for each in columns)
    names = list(takewhile(lambda each: not each.is_figures, columns)) if has_figures else []
    names = names or columns[:1]
    rest, above = columns[len(names) :], []
    widest = max((each.width for each in rest), default=0)
    if _total(names) > min(width // 2, width - widest - len(_GAP)):
        above, names = names, [Column([""] * len(names[0].cells), False)]
    parts = [list(names)]
    for column in rest:
        if len(parts[-1]) > len(names) and _total([*parts[-1], column]) > width:
            parts.append(list(names))
        parts[-1].append(column)
    for number, part in enumerate(parts, 1):
        yield from [""] * (number > 1)
        yield from _laid_out(part, width, above, under if number == len(parts) else None)


def _laid_out(
    columns: list[Column], width: int, above: Sequence[Column] = (), under: Column | None = None
) -> Iterator[str]:
    widths = _with_room_for_titles(columns, width)
    for row, cells in enumerate(zip(*(each.cells for each in columns), strict=True)):
        if above:
            yield from broken(_GAP.join(each.cells[row] for each in above), width, _INDENT)
        stacks = [list(broken(cell, room)) for cell, room in zip(cells, widths, strict=True)]
        if max(map(width_of, stacks[0])) > widths[0]:
            # A long name, which would push its figures off the screen.
            yield from broken(cells[0], width)
            stacks[0] = []
        if not row:
            # Titles end on the line above their figures.
            height = max(map(len, stacks))
            stacks = [[""] * (height - len(stack)) + stack for stack in stacks]
        for texts in zip_longest(*stacks, fillvalue=""):
            if any(texts):
                yield _GAP.join(map(_padded, texts, widths, columns))
        if under and row and (text := under.cells[row]):
            titled = f"{under.cells[0]}: {text}" if under.cells[0] else text
            yield from broken(_INDENT + titled, width, _INDENT)


def _with_room_for_titles(columns: list[Column], width: int) -> list[int]:
    """What is left over goes to folded titles: first so that none needs three lines, then two."""
    widths = [each.width for each in columns]
    spare = width - _total(columns)
    for most_lines in (2, 1):
        for place, column in enumerate(columns):
            for more in range(spare + 1):
                if len([*broken(column.cells[0], widths[place] + more)]) <= most_lines:
                    widths[place] += more
                    spare -= more
                    break
    return widths


def _padded(text: str, width: int, column: Column) -> str:
    padding = " " * (width - width_of(text))
    return padding + text if column.is_figures else text + padding
