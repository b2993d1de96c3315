"""A page as an OCR engine gives it: in one of many reading orders, and with misread letters."""

import random
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest

from benchproof.suites.documents.invoices.page import Page, Row
from benchproof.suites.documents.local_forms import MONTHS

_Lines = list[str]
_Style = Callable[[Sequence[Row]], _Lines]
_MISREAD = {
    **{"l": "1", "o": "0", "m": "rn", "e": "c", "i": "l", "t": "f", "S": "5", "I": "l", "O": "0"},
    **{"é": "e", "ä": "a", "ü": "ii", "ó": "o", "í": "i"},
}
# Codes have no run of five letters, and a shorter word might not survive the loss of one.
_LONG_WORD = re.compile(r"[^\W\d_]{5,}")
_SPECKS = ("~", ". ,", "'", "_ __", "|", ":: .", "*")


def as_ocr_text(rng: random.Random, page: Page, names: Iterable[str]) -> str:
    """No figure, code or month is ever misread, nor any word of the `names`."""
    with_colons, run_on = partial(_with_colons, page.colon), partial(_run_on, page.colon)
    orders: tuple[_Style, ...] = (_aligned, with_colons, run_on, _under_headings)
    details = rng.choice(orders)(page.details)
    recipients = [list(block) for block in page.recipients]
    vendor, title = list(page.vendor), [page.title]
    head = rng.choice(
        (
            [vendor, title, *recipients, details],
            [title, vendor, details, _side_by_side(recipients)],
            [_side_by_side([vendor, title]), _side_by_side(recipients), details],
            [_side_by_side([vendor, [*title, *with_colons(page.details)]]), *recipients],
            [[" · ".join(vendor)], *recipients, title, details],
            [*recipients, vendor, title, details],
        )
    )
    styles: list[tuple[_Style, _Style]] = [
        (_aligned, _aligned),
        (_aligned, _under_headings),
        (_piped, _piped),
        (_piped, with_colons),
        (_spaced, _spaced),
        (_spaced, _column_by_column),
    ]
    table, totals = rng.choice(styles)
    footer = rng.choice((page.footer, [" | ".join(page.footer[:3]), *page.footer[3:]]))
    blocks = [*head, table(page.table), totals(page.totals), page.notes, footer]
    gaps = [f"\n{rng.choice(_SPECKS)}\n" if rng.random() < 0.15 else "\n\n" for _ in blocks]
    text = "".join("\n".join(block) + gap for block, gap in zip(blocks, gaps, strict=True))
    return _misread(rng, text.strip(), [*names, *MONTHS.values()])


def _misread(rng: random.Random, text: str, spared: Sequence[str]) -> str:
    kept = set(_LONG_WORD.findall(" ".join(spared).lower()))
    rate = rng.choice((0.04, 0.1, 0.2, 0.3))

    def misread(found: re.Match[str]) -> str:
        word = found[0]
        places = [n for n, letter in enumerate(word) if letter in _MISREAD]
        if not places or word.lower() in kept or rng.random() >= rate:
            return word
        n = rng.choice(places)
        return word[:n] + _MISREAD[word[n]] + word[n + 1 :]

    return _LONG_WORD.sub(misread, text)


def _aligned(rows: Sequence[Row]) -> _Lines:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["    ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _side_by_side(blocks: Sequence[_Lines]) -> _Lines:
    return _aligned(list(zip_longest(*blocks, fillvalue="")))


def _with_colons(colon: str, rows: Sequence[Row]) -> _Lines:
    return [f"{label}{colon} {' / '.join(values)}" for label, *values in rows]


def _run_on(colon: str, rows: Sequence[Row]) -> _Lines:
    pairs = _with_colons(colon, rows)
    return ["   ".join(pairs[n : n + 3]) for n in range(0, len(pairs), 3)]


def _under_headings(rows: Sequence[Row]) -> _Lines:
    bands = (list(zip(*rows[n : n + 4], strict=True)) for n in range(0, len(rows), 4))
    return [line for band in bands for line in _aligned(band)]


def _piped(rows: Sequence[Row]) -> _Lines:
    return [f"| {' | '.join(row)} |" for row in rows]


def _spaced(rows: Sequence[Row]) -> _Lines:
    return [" ".join(row) for row in rows]


def _column_by_column(rows: Sequence[Row]) -> _Lines:
    return [cell for column in zip(*rows, strict=True) for cell in column]
