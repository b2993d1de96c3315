"""An invoice's page set in type, and then scanned."""

import random
from dataclasses import dataclass

from benchproof.core.images import Image
from benchproof.suites.documents.invoices.page import Page, Row
from benchproof.suites.documents.pictures.fonts import FAMILIES
from benchproof.suites.documents.pictures.wear import Wear, random_wear, worn
from benchproof.suites.documents.scanned_invoices.sheet import Align, Sheet, Type

_WIDTH, _HEIGHT = 900, 1000
_LEFT, _RIGHT, _MIDDLE = 50, _WIDTH - 50, _WIDTH // 2
_GAP = 22


@dataclass(frozen=True, kw_only=True)
class Style:
    family: str
    size: int
    # Where the vendor stands: "left", "right", "centre" or "banner".
    head: str
    # Otherwise the details stand in a list beside the addresses.
    has_details_in_band: bool
    # "rules", "stripes", "grid" or "bare".
    table: str
    paper: int
    wear: Wear


def random_style(rng: random.Random) -> Style:
    family = rng.choice(FAMILIES)
    return Style(
        family=family,
        size=rng.choice((18, 19) if family == "times" else (15, 16)),
        head=rng.choice(("left", "right", "centre", "banner")),
        has_details_in_band=rng.random() < 0.4,
        table=rng.choice(("rules", "stripes", "grid", "bare")),
        paper=rng.randint(238, 255),
        wear=random_wear(rng),
    )


def draw_scan(page: Page, style: Style) -> Image:
    sheet, height = set_page(page, style)
    return worn(sheet.picture(height, style.paper), style.wear, behind="#b4b4b4")


def set_page(page: Page, style: Style) -> tuple[Sheet, int]:
    """The sheet, and its height."""
    setter = _Setter(Sheet(_WIDTH), page, style)
    y = 40
    for part in (setter.head, setter.parties, setter.table, setter.totals, setter.notes):
        y = part(y) + _GAP
    return setter.sheet, setter.footer(y)


class _Setter:
    """Each part is given its top, and gives back its bottom."""

    def __init__(self, sheet: Sheet, page: Page, style: Style) -> None:
        self.sheet, self.page, self.style = sheet, page, style
        self.plain = Type(style.family, style.size)
        self.bold = self.plain._replace(bold=True)

    def head(self, y: int) -> int:
        sheet, head, (name, *address) = self.sheet, self.style.head, self.page.vendor
        large = self.bold._replace(size=22)
        if head == "banner":
            sheet.bands.append(((_LEFT - 14, y, _RIGHT + 14, y + 52), 55))
            sheet.put(_LEFT, y + 10, name, large, ink=255)
            sheet.put(_RIGHT, y + 64, self.page.title, large, "right")
            return sheet.put_lines(_LEFT, y + 64, address, self.plain)
        if head == "centre":
            y = sheet.put(_MIDDLE, y, name, large, "centre")
            lines = [" · ".join(address[n : n + 2]) for n in range(0, len(address), 2)]
            y = sheet.put_lines(_MIDDLE, y, lines, self.plain, "centre") + 8
            sheet.rule(_LEFT, _RIGHT, y)
            return sheet.put(_LEFT, y + _GAP, self.page.title, large)
        sides: list[tuple[int, Align]] = [(_LEFT, "left"), (_RIGHT, "right")]
        (x, align), (title_x, title_align) = sides if head == "left" else sides[::-1]
        sheet.put(title_x, y, self.page.title, large, title_align)
        return sheet.put_lines(x, sheet.put(x, y, name, large, align), address, self.plain, align)

    def parties(self, y: int) -> int:
        recipients = self.page.recipients
        if self.style.has_details_in_band:
            places = zip((_LEFT, _MIDDLE + 10), recipients, strict=False)
            return self.details_in_band(
                max(self.address(x, y, block) for x, block in places) + _GAP
            )
        below = y
        for block in recipients:
            below = self.address(_LEFT, below, block) + 10
        widest = max(self.plain.width(f"{label}:   {value}") for label, value in self.page.details)
        for label, value in self.page.details:
            self.sheet.put(_RIGHT - max(widest, 300), y, label + self.page.colon, self.plain)
            y = self.sheet.put(_RIGHT, y, value, self.plain, "right") + 2
        return max(y, below)

    def address(self, x: int, y: int, block: Row) -> int:
        y = self.sheet.put(x, y, block[0], self.bold)
        return self.sheet.put_lines(x, y, block[1:], self.plain)

    def details_in_band(self, y: int) -> int:
        details, leading = self.page.details, self.plain.leading
        widest = max(self.plain.width(cell) for pair in details for cell in pair)
        columns = min((_RIGHT - _LEFT) // (widest + _GAP), 4)
        for start in range(0, len(details), columns):
            self.sheet.bands.append(((_LEFT - 6, y, _RIGHT + 6, y + leading), 215))
            for n, pair in enumerate(details[start : start + columns]):
                self.sheet.put_lines(_LEFT + n * (_RIGHT - _LEFT) // columns, y, pair, self.plain)
            y += 2 * leading + 8
        return y

    def table(self, y: int) -> int:
        sheet, look, rows = self.sheet, self.style.table, self.page.table
        # The right edge of each column but the first.
        edges = [_RIGHT - 130 * n for n in range(len(rows[0]) - 1)][::-1]
        left, right, top, step = _LEFT - 8, _RIGHT + 8, y, self.plain.leading + 8
        for n, (name, *figures) in enumerate(rows):
            type = self.plain if n else self.bold
            if look == "stripes" and n % 2 == 0:
                sheet.bands.append(((left, y, right, y + step), 225 if n else 195))
            if look in ("rules", "grid") or (look == "bare" and n == 1):
                sheet.rule(left, right, y)
            sheet.put(_LEFT, y + 4, name, type)
            for edge, figure in zip(edges, figures, strict=True):
                sheet.put(edge, y + 4, figure, type, "right")
            y += step
        sheet.rule(left, right, y)
        if look == "grid":
            uprights = (left, edges[0] - 100, *(edge + 8 for edge in edges))
            sheet.bands += [((x, top, x + 1, y), 90) for x in uprights]
        return y

    def totals(self, y: int) -> int:
        rows = self.page.totals
        step = max(self.bold.width(amount) for row in rows for amount in row[1:]) + 30
        left = _RIGHT - step * (len(rows[0]) - 1) - max(self.bold.width(row[0]) for row in rows)
        for row in rows:
            type = self.bold if row is rows[-1] else self.plain
            for n, amount in enumerate(reversed(row[1:])):
                self.sheet.put(_RIGHT - n * step, y, amount, type, "right")
            y = self.sheet.put(left, y, row[0], type) + 3
        return y

    def notes(self, y: int) -> int:
        for note in self.page.notes:
            y = self.sheet.put_lines(_LEFT, y, self.plain.wrapped(note, _RIGHT - _LEFT), self.plain)
        return y

    def footer(self, y: int) -> int:
        parts, lines = self.page.footer, []
        for start in range(0, len(parts), 2):
            pair = parts[start : start + 2]
            fits = self.plain.width("   •   ".join(pair)) <= _RIGHT - _LEFT
            lines += ["   •   ".join(pair)] if fits else pair
        y = max(y, _HEIGHT - 40 - len(lines) * self.plain.leading)
        self.sheet.rule(_LEFT, _RIGHT, y - 8)
        return self.sheet.put_lines(_MIDDLE, y, lines, self.plain, "centre") + 40
