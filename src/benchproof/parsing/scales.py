"""What the word after a number does to its value."""

import re

from benchproof.parsing.locales import LANGUAGES, scale_words, script_of
from benchproof.parsing.words import folded

# English, and the steps below ten thousand that Babel leaves out.
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALES |= dict.fromkeys(("dutzend", "douzaines", "docenas"), 12)
SCALES |= {"trillion": 10**12, "bn": 10**9, "十": 10, "百": 100, "千": 1000, "십": 10, "백": 100}
_OF_MONEY = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9}
_UNSPACED = ("CJK", "HANGUL", "THAI")
_WORD = re.compile(
    r"(?: de(?= [mt]))? ?([a-zA-Z]++(?=[\u3040-\ud7a3])"
    r"|[^\W\d_][^\s\d!-@\[-`{-~।-॥€、。]{0,24})(\.?)"
)
# Only such a word in Latin letters is looked up, so English replies never wait for Babel.
_MAY_SCALE = re.compile(
    r"(?!bill$)(?:[mb]|tr|quadr)il(?:l?[ijyh]{0,2}(?:o|a[ro]|un)|[ajl]?$|le$|lier)|tau?send|duiz"
    r"|tus[ei]n|tuhat|t[iy]si[ace]|ezer|ng[ah]i?n|trieu|ribu|juta|lakh|crore|hund(?:red|ert)|thous"
    r"|(?:m[lr]?[dn]s?|mr|mi[aeio]|b(?:i[no]?|ln)|t(?:[iy]s|sd|r[in]?|[ny]|eur)|lacs?|cr|rb|jt"
    r"|cientos|centaines?)$"
)
# Attached to digits, any other letters may be a scale or a variable: 5k, 3B, 2t.
_UNIT = re.compile(
    r"[kcdmμnMG]?(?:[mgslLWVANJΩ]|Pa|Hz|Wh|eV|mol)|[kKMGT]i?[bB]|[hxp]|[ap]m|st|nd|rd|th|ft|in|oz"
    r"|hr|yd|mi|lb|KG|px|pt|cc|dB|[CF]|k?cal|[mk]ph|[rp]pm|psi|min|sec|pcs|[a-z]{2,}s|[A-Z]{3}"
)
_COUNT = re.compile(r"^\D*(?:\d{3}|.?\d0|.?\d?[.,]\d+)k|k [a-z]{3,}s\b")
# Kilometres and the like; then fractions, tenths, "or more" and words that begin like a scale.
_NO_SCALE = re.compile(r"千[米克瓦卡焦帕赫伏]|百[分帕]|조각|만큼")
_CHANGES = re.compile(r"(?:分[之の]|분의)$|多(?![いく])|[割成半余餘几打]")


def scale_at(text: str, at: int, is_money: bool) -> tuple[int, int] | None:
    """The size and end of the scale word there, if any. Raises ValueError if that is in doubt."""
    found = _WORD.match(text, at)
    if not found or _NO_SCALE.match(written := found[1]):
        return None
    word, is_attached = re.sub("(lakh|crore)s", r"\1", folded(written) or "?"), found.start(1) == at
    script, end = script_of(word), found.end(1)
    is_money = is_money or bool(re.match(" ?(?:[€£$]|EUR|USD)", text[end : end + 4]))
    # 2k may be algebra, as 2.5k, 50k and 2k users are not.
    is_count = written == "k" and _COUNT.search(text[max(0, at - 3) : end + 20])
    if size := SCALES.get(word) or ((is_money or is_count) and _OF_MONEY.get(word)):
        return size, end
    if script == "LATIN" and not _MAY_SCALE.match(word):
        is_unknown = is_attached and not _UNIT.fullmatch(written)
        is_open = is_unknown or written in ("k", "NT") or (is_money and written in "JLNT")
    else:
        sizes = scale_words(script) | SCALES
        if script in _UNSPACED:
            word = max(filter(written.startswith, sizes), key=len, default=word)
            end = found.start(1) + len(word)
        # A full stop may end the sentence or the abbreviation: 5 mil. is Spanish or Czech.
        spellings = (word, word + ".") if found[2] or word not in sizes else (word,)
        known = {sizes[each] for each in spellings if each in sizes}
        if len(known) == 1 and word != "billions" and (size := next(iter(known))):
            return size, end
        is_inflected = any(word.startswith(each[:5]) for each in sizes if len(each) > 4)
        is_open = bool(known) or is_inflected or script == "LATIN" or script not in LANGUAGES
    if is_open or written[0].isnumeric() or _CHANGES.match(written):
        raise ValueError(written)
    return None
