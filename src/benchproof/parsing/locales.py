"""What Babel knows of the supported languages. A script's data is loaded when a text needs it."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from benchproof.parsing.words import folded

if TYPE_CHECKING:
    from babel import Locale

LANGUAGES = {
    "LATIN": "en de es fr en_IN cs da fi hu id it ms nb nl pl pt pt_PT ro sv tr vi",
    "CYRILLIC": "bg ru uk", "GREEK": "el", "ARABIC": "ar fa ur", "HEBREW": "he", "THAI": "th",
    "DEVANAGARI": "hi mr", "BENGALI": "bn", "TAMIL": "ta", "TELUGU": "te", "HANGUL": "ko",
    "CJK": "ja zh zh_Hant", "HIRAGANA": "ja", "KATAKANA": "ja",
}  # fmt: skip
# Regions with a sign of their own for their money, and usual spellings that Babel lacks.
_REGIONS = ["en_KE", "en_PK", "en_NG", "en_SG", "en_ZA", "es_PE", "es_PY", "es_CR", "is", "az"]
_SPELLINGS = {
    "rs": "INR LKR NPR PKR", "fr": "CHF", "sfr": "CHF", "rmb": "CNY", "元": "CNY TWD HKD",
    "¥": "CNY JPY", "đ": "VND", "tl": "TRY", "\u0440\u0443\u0431": "RUB",
    "s$": "SGD", "c$": "CAD", "au$": "AUD",
}  # fmt: skip


def script_of(word: str) -> str:
    return unicodedata.name(word[0], "?").split()[0]


def languages_of(word: str) -> list[str]:
    return LANGUAGES.get(script_of(word), "").split()


@cache
def _locale(name: str) -> "Locale":
    from babel import Locale

    return Locale.parse(name)


@cache
def scale_words(script: str) -> dict[str, int | None]:
    """None for a word that languages disagree on, and for an abbreviation too short to trust."""
    sizes: dict[str, set[int]] = defaultdict(set)
    for name in LANGUAGES.get(script, "").split():
        for length, plurals in _locale(name).compact_decimal_formats.items():
            for size, form in (each for forms in plurals.values() for each in forms.items()):
                if found := re.fullmatch(
                    r"(0+) ?([^ ]+)(.*)", folded(form.pattern).replace("'", "")
                ):
                    word, scale = found[2], int(size) // 10 ** (len(found[1]) - 1)
                    if not found[3] and (length == "long" or len(word.rstrip(".")) > 2):
                        sizes[word].add(scale)
                    elif word != "de":
                        sizes.setdefault(word, set())
    return {word: each.pop() if len(each) == 1 else None for word, each in sizes.items()}


@cache
def calendar(language: str, names: str) -> dict[str, int]:
    """The numbers of its "months" or "days", by each name, folded and without full stops."""
    return {
        folded(name).replace(".", ""): number
        for widths in getattr(_locale(language), names).values()
        for width in ("wide", "abbreviated")
        for number, name in widths[width].items()
    }


@cache
def date_fillers(language: str) -> set[str]:
    """Its weekdays, and the other words of its written dates."""
    forms = " ".join(each.format for each in _locale(language).date_formats.values())
    words = [*calendar(language, "days"), folded(re.sub(r"%\(\w+\)s|\.", " ", forms))]
    return set(re.split("[ ,-]", " ".join(words)))


def decimal_places(codes: set[str]) -> set[int]:
    from babel.numbers import get_currency_precision

    return set(map(get_currency_precision, codes))


def currencies(written: str) -> set[str]:
    """The ISO codes that a sign, a code or a name can stand for."""
    sign = written.replace(" ", "").rstrip(".")
    table = _currencies(script_of(sign) if sign[:1].isalpha() else "LATIN") if sign else {}
    return table.get(sign) or table.get(folded(sign), set())


@cache
def _currencies(script: str) -> dict[str, set[str]]:
    from babel.core import get_global

    regions = get_global("territory_currencies").values()
    in_use = {code for each in regions for code, _, end, tender in each if tender and not end}
    table = defaultdict(set, {word: set(codes.split()) for word, codes in _SPELLINGS.items()})
    for name in LANGUAGES.get(script, "").split() + _REGIONS:
        locale = _locale(name)
        for code in in_use | {"BGN"}:
            sign = locale.currency_symbols.get(code, code).replace(" ", "").rstrip(".")
            plurals = locale._data["currency_names_plural"].get(code, {}).values()
            names = [folded(each).split() for each in (locale.currencies.get(code, code), *plurals)]
            # "Canadian dollars" and "dólares canadienses" have their noun at opposite ends.
            nouns = {each[0 if name[:2] in "es fr it pt ro" else -1] for each in names}
            signs = [code, sign, sign.upper(), *["$"] * bool({"dollar", "peso"} & nouns)]
            for key in (*signs, *nouns, *map("".join, names)):
                if len(key) > 1 or not key.isascii() or key in "$R":
                    table[key].add(code)
    return table
