"""Chinese, Thai and Arabic, whose words are not simply what stands between spaces."""

import re
import unicodedata

_THAI = "\u0e01-\u0e4e"
_THAI_GAP = re.compile(rf"(?<=[{_THAI}]) +(?=[{_THAI}])")
# A vowel or tone that belongs to the letter before it, or to the one after it.
_ENDS_A_SYLLABLE, _OPENS_A_SYLLABLE = "\u0e30-\u0e3a\u0e45-\u0e4e", "\u0e40-\u0e44"
# Vowel signs, the hamza on a letter, and the stroke that only stretches a word.
_ARABIC_MARKS = re.compile("[\u064b-\u0655\u0670\u0640]")
# "The", perhaps after "and", "in" or "for", is written as part of its word.
_ARABIC_ARTICLE = re.compile(
    r"\b[\u0648\u0641]?(?:[\u0628\u0643]?\u0627\u0644|\u0644\u0644)(?=\w\w)"
)
_HAN_NUMBER = re.compile("[\u3007零一二两三四五六七八九十百千万亿]+")


def in_words(given: str, gold: str) -> tuple[str, str]:
    """Both, so that the same word is the same token in each. Other scripts stay as they are."""
    if given.isascii() or gold.isascii():
        return given, gold
    given, gold = (_THAI_GAP.sub("", _plain_arabic(text)) for text in (given, gold))
    if re.search(f"[{_THAI}]", gold):
        inside = rf"(?<![\d{_OPENS_A_SYLLABLE}]){re.escape(gold)}(?![\d{_ENDS_A_SYLLABLE}])"
        given = re.sub(inside, r" \g<0> ", given)
    return given, gold


def has_another_han_number(given: str, gold: str) -> bool:
    """十四 holds the token 四, and is fourteen."""
    said, wanted = (set(_HAN_NUMBER.findall(text)) for text in (given, gold))
    return bool(said - wanted and wanted - said)


def _plain_arabic(text: str) -> str:
    bare = _ARABIC_MARKS.sub("", unicodedata.normalize("NFD", text))
    return _ARABIC_ARTICLE.sub("", unicodedata.normalize("NFC", bare))
