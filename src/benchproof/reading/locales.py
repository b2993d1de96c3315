"""What Babel knows of the supported languages. A script's data is loaded when a text needs it."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from benchproof.reading.words import folded

if TYPE_CHECKING:
    from babel import Locale

LANGUAGES = {
    "LATIN": "en en_IN cs da de es fi fr hu id it ms nb nl pl pt pt_PT ro sv tr vi",
    "CYRILLIC": "bg ru uk", "GREEK": "el", "ARABIC": "ar fa ur", "HEBREW": "he", "THAI": "th",
    "DEVANAGARI": "hi mr", "BENGALI": "bn", "TAMIL": "ta", "TELUGU": "te", "HANGUL": "ko",
    "CJK": "ja zh zh_Hant", "HIRAGANA": "ja", "KATAKANA": "ja",
}  # fmt: skip


def script_of(word: str) -> str:
    return unicodedata.name(word[0], "?").split()[0]


def locales(script: str) -> list["Locale"]:
    from babel import Locale

    return [Locale.parse(name) for name in LANGUAGES.get(script, "").split()]


@cache
def scale_words(script: str) -> dict[str, int | None]:
    """None for a word that languages disagree on, and for an abbreviation too short to trust."""
    sizes: dict[str, int | None] = {}
    for locale in locales(script):
        for length, plurals in locale.compact_decimal_formats.items():
            for size, form in (each for forms in plurals.values() for each in forms.items()):
                if found := re.fullmatch(r"(0+) ?([^ ]+)", folded(form.pattern).replace("'", "")):
                    word, scale = found[2], int(size) // 10 ** (len(found[1]) - 1)
                    if length == "long" or len(word.rstrip(".")) > 2:
                        sizes[word] = scale if sizes.get(word, scale) == scale else None
                    else:
                        sizes.setdefault(word, None)
    return sizes
