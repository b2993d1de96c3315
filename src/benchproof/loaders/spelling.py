"""Names as people type them in cells: which spellings are one name, and which one to show."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_WHOLE_WITH_DECIMALS = re.compile(r"(-?\d+)[.,]00?")
_WORD_GAP = re.compile(r"(?<=\w)[ _-](?=\w)")


def tidy(cell: str) -> str:
    """A name without stray spaces, and 1 where a spreadsheet wrote 1.0."""
    name = " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())
    whole = _WHOLE_WITH_DECIMALS.fullmatch(name)
    return whole[1] if whole else name


def fold(cell: str) -> str:
    """What `Tech support.` and `tech_support` have in common. `A-` and `A` stay apart."""
    name = tidy(unicodedata.normalize("NFKC", cell)).casefold()
    return _WORD_GAP.sub(" ", name.removesuffix(".") or name)


def usual_spellings(cells: Iterable[str]) -> dict[str, str]:
    """Each cell's name as most cells spell it; on a tie, the plainest. Order has no say."""
    written = Counter(cells)
    counts: Counter[str] = Counter()
    for cell, count in written.items():
        counts[tidy(cell)] += count
    ranked = sorted(counts, key=lambda name: (counts[name], name.isascii(), -len(name), name))
    usual = {fold(name): name for name in ranked}
    return {cell: usual[fold(tidy(cell))] for cell in written}
