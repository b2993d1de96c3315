"""A short text's words, however they were typed."""

import re
import unicodedata

# Invisible marks, and the quotes and dashes that a keyboard lacks.
TYPOGRAPHY = {
    **dict.fromkeys(map(ord, "\u00ad\u061c\u200b\u200e\u200f\u2060\ufeff")),
    **dict.fromkeys(map(ord, "\u2018\u2019\u201a\u02bc\u00b4"), "'"),
    **dict.fromkeys(map(ord, "\u201c\u201d\u201e\u00ab\u00bb"), '"'),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), "-"),
}
# In running text these two are markup and punctuation. In a value they are slips of typing.
_PLAIN = TYPOGRAPHY | str.maketrans("`—", "'-")
# Chinese and Japanese have no spaces, so each character is a token. 1.50 is one, and so is 1,50.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0e4e]"
    r"|(?<=\d)[.,](?=\d))++"
)


def tidied(text: str) -> str:
    """With single spaces and plain quotes and dashes."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN)).split())


def normalised(text: str) -> str:
    """Tidied, and in one case. Accents are kept."""
    return tidied(text).casefold()


def folded(text: str) -> str:
    """Normalised, and without the accents of Latin letters."""
    letters = unicodedata.normalize("NFD", normalised(text))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", letters))


def tokens(text: str) -> list[str]:
    """Its words and numbers, without punctuation."""
    return _TOKEN.findall(normalised(text))
