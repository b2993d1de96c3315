"""A printed table. In every style, the rules show how far a merged cell reaches."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from random import Random

import PIL.Image
from PIL import ImageDraw

from benchproof.core.images import Image
from benchproof.suites.documents.pictures.fonts import FAMILIES, font
from benchproof.suites.documents.pictures.wear import random_wear, worn
from benchproof.suites.documents.tables.content import Table

STYLES = ("grid", "dark header", "rules")
_HEADER_ROWS, _MARGIN, _INK = 2, 26, 20


@dataclass(frozen=True)
class _Cell:
    text: str
    column: int
    row: int
    columns: int = 1
    rows: int = 1

    @property
    def is_heading(self) -> bool:
        return self.row < _HEADER_ROWS


def draw_table(table: Table, style: str, rng: Random) -> Image:
    family = rng.choice(FAMILIES)
    size = rng.randint(17, 19) + {"times": 4, "mono": 1}.get(family, 0)
    cells, labels = list(_cells(table)), 1 + table.merges_rows
    padding, pitch = rng.randint(10, 16), size + rng.randint(14, 20)
    widths = [0] * len(table.rows[0])
    for cell in cells:
        needed = font(family, size, cell.is_heading).getlength(cell.text) + 2 * padding
        for column in range(cell.column, cell.column + cell.columns):
            widths[column] = max(widths[column], round(needed / cell.columns))
    edges, top = list(accumulate(widths, initial=_MARGIN)), _MARGIN + 2 * size
    bottom = top + pitch * (_HEADER_ROWS + len(table.rows))

    page = PIL.Image.new("L", (edges[-1] + _MARGIN, bottom + size + _MARGIN), 252)
    pen = ImageDraw.Draw(page)
    pen.text((_MARGIN, _MARGIN - 4), table.title, _INK, font(family, size + 3, bold=True))
    pen.text((_MARGIN, bottom + 10), table.footnote, 70, font(family, size - 3, italic=True))
    is_striped, is_centred = rng.random() < 0.4, rng.random() < 0.35
    for cell in cells:
        left, right = edges[cell.column], edges[cell.column + cell.columns]
        upper, lower = top + pitch * cell.row, top + pitch * (cell.row + cell.rows)
        is_dark = cell.is_heading and style == "dark header"
        if is_dark:
            pen.rectangle((left, upper, right, lower), 60, 235)
        elif style == "rules":
            # The gaps between the rules under headings tell one span from the next.
            inset = 6 * (cell.row + cell.rows == 1)
            weight = 2 if cell.is_heading else 1
            pen.line(
                (left + inset, lower, right - inset, lower), 60 if weight == 2 else 130, weight
            )
        else:
            is_shaded = is_striped and cell.row % 2 and cell.column >= labels - 1
            fill = 222 if cell.is_heading else 236 if is_shaded else None
            pen.rectangle((left, upper, right, lower), fill, 90)
        if cell.column < labels:
            x, anchor = left + padding, "lm"
        elif is_centred or cell.columns > 1:
            x, anchor = (left + right) // 2, "mm"
        else:
            x, anchor = right - padding, "rm"
        face = font(family, size, cell.is_heading)
        pen.text((x, (upper + lower) // 2), cell.text, 255 if is_dark else _INK, face, anchor)
    if style == "rules":
        pen.line((_MARGIN, top, edges[-1], top), 60, 2)
    return worn(page, random_wear(rng, 0.85))


def _cells(table: Table) -> Iterator[_Cell]:
    column = 0
    for heading, subs in table.headings:
        yield _Cell(heading, column, 0, len(subs) or 1, 1 if subs else _HEADER_ROWS)
        yield from (_Cell(sub, column + n, 1) for n, sub in enumerate(subs))
        column += len(subs) or 1
    for column, texts in enumerate(zip(*table.rows, strict=True)):
        is_merged = table.merges_rows and column == 0
        runs = [list(run) for _, run in groupby(texts)] if is_merged else [[t] for t in texts]
        row = _HEADER_ROWS
        for run in runs:
            yield _Cell(run[0] or "", column, row, rows=len(run))
            row += len(run)
