"""Finds the number that a reply gives as its answer."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from benchproof.reading.claims import CHANGE_OF_MIND, CHECKING, SILENT, Claim, Silent, settle
from benchproof.reading.hedges import REFUSAL, Mention, Mentions
from benchproof.reading.markup import plain
from benchproof.reading.numerals import find_numerals
from benchproof.reading.passages import ending_at, sentence_end, sentences, skip, starting_at

_Numeral = Mention[Fraction | None]
_Numerals = Mentions[Fraction | None]


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_INTRODUCTION = _pattern(
    r"(?:[\s:=≈~(\[\"',.—!]|\b(?:about|approx\w*|around|roughly|exactly|just|simply|therefore|thus"
    r"|then|indeed|still|clearly|probably|likely|actually|equal to|either|no|it's|it|that's|that|is"
    r"|should|be|I meant?|the(?= \d++(?:st|nd|rd|th)(?: \w++)?\.? ?(?:\n|$)))\b"
    r"|[a-z]\w{0,20} ?[=≈])*+"
)
_UNIT = r"(?: ?[%°]| ?[^\W\d][\w/^]*+){0,2}?"
# What makes a number part of something else: a sum, a bound, a time of day, a multiple of π.
_JOINED_AFTER = _pattern(
    r"\)? ?(?:[*^÷±√π]|[-+/x] ?[\d(√π]|\+ ?\w|\\[a-z]|pi\b|sqrt)|:\d|\.\\|\(\d|i\b|\+|\^"
    r"|h\d|(?<=\d)[xyn]\b(?! (?:\w+er|as|more|the)\b)"
    r"| (?:or (?:more|less|fewer|higher|lower)|(?:plus|minus) \d+|squared|cubed|factorial"
    r"|point \w+|divided|and an? (?:half|third|quarter))\b"
    r"|(?<=[a-z])[ -](?:half|halves|(?:third|quarter|fourth|fifth|sixth|[a-z]*[ne]nth|eighth)s?)\b"
)
_JOINED_BEFORE = _pattern(
    r"(?:[*^÷±√<≤≥≠+/]|(?<![-=])>|[\d)] ?[-x]|\d:(?! )|\b(?:sqrt|log|ln|sin|cos|tan|root of|plus"
    r"|minus|not|(?:more|less|fewer|greater) than|at (?:least|most))|n't|\\[a-z]+"
    r"|(?:\bis|\bbe|:) (?:up to|under|below|above|over)) ?\(?\Z"
)
_LISTED = _pattern(rf"(?:{_UNIT}\)?(?: ?[,;/&|-] ?(?:and )?| and | to )|\)? )\(?(?:[a-z] ?= ?)?")
_PRECISION = _pattern(r" ?(?:decimal|d\.? ?p\b|sig|s\.? ?f\b|places)")
_REMAINDER = _pattern(
    r"(?: \w++){0,2}? (?:left ?over|left|remaining|spare|of (?:which|them)|(?:more|fewer) than)\b"
)
_AMENDED = _pattern(r"[^.\n]*\b(?:makes it|it should be)(?= )")
_MEASURE = _pattern(
    r" ?(%|°[CF]|(?:percent|sec|second|min|minute|hour|day|week|month|year|cent|dollar|[kcm]?m"
    r"|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))|[km]?g|ml|mile|feet|inch|inche"
    r"|pound|ounce|foot|ft|lb|hr?)(?=s?\b))"
)
_REFERENCE = _pattern(
    r"(?:\b(?:table|figure|fig\.|step|question|problem|page|part|section|line|equation|item|chapter"
    r"|appendix|exhibit|version|rule|option|method|case|row|column|image|mod|modulo)"
    r" \(?|#|\w ?\[)\Z"
)
_CIRCUMSTANCE = _pattern(
    r"\b(?:in|for|after|per|every|each|over|on|from|across|among|within|during|out of|the|all"
    r"|these|those|than|at|with|to) \Z"
)
_SUM = _pattern(r"(?<![\d.,])[\d.,]++(?: ?[-+*/÷] ?[\d.,]++)++ ?= ?\Z")
_REASON = _pattern(r"(?<=[\w,]) (?:because|since|given that|which is|as there)\b")
_DESPITE = _pattern(r"\b(?:but|however|therefore|thus|so)\b")
_SUMMING_UP = _pattern(r"\W*+(?:so|therefore|thus|hence)\b")
_ALONE = _pattern(rf"{_UNIT}\W*+")
_THEN_WORKING = _pattern(r"\.?\s*+(?:\Z|\(?(?:explanation|reasoning|working|here is|here's))")
_NUMBERED_STEPS = _pattern(r"1\. \w.*+\n++2\. ")
_BREAKS_OFF = _pattern(r"(?:=|\b(?:gives|equals|we get))[\s:]*+\Z")
_PROGRAM = re.compile(r"```py\w*+\n[^`]*+```")
_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,80})(?<=\S)\*\*")
_LAST_DIGIT = re.compile(r"(?s:.*)[\d¼-¾⅐-⅞]")


def read_number(text: str) -> Fraction | None:
    """The last marked answer, exactly; with none marked, the number that the reply ends on.

    A unit is left off, so `60%` is 60. A hedge, a range, a refusal or a sum that was not worked
    out is None.
    """
    marked = settle(text, "answer", partial(_read_claim, text))
    return _read_unmarked(text) if marked is SILENT else marked


def _read_claim(text: str, claim: Claim) -> Fraction | Silent | None:
    if claim.kind == "retraction":
        return _read_unmarked(text[claim.offset :])
    numerals, passage = _numerals(claim.passage), claim.passage
    at = skip(_AMENDED, passage, claim.at) if claim.kind == "correction" else claim.at
    start = skip(_INTRODUCTION, passage, at)
    end = sentence_end(passage, start)
    stated = numerals.between(at, end)
    first = stated[0] if stated and stated[0].start <= start else None
    if first and re.match(r"(?i)one (?:of|that|can|must)\b", passage[first.start :]):
        first = None
    is_alone = first and _ALONE.fullmatch(passage, first.end, end)
    is_denied = first and re.match(r"\? No\b", passage[first.end :])
    if is_denied or (claim.kind == "correction" and not is_alone):
        return SILENT
    # "Answer:" may head the whole working.
    is_heading = claim.kind == "label" and "\n" in passage[claim.at : start]
    is_working = is_heading and (not is_alone or re.match(r"\d\. \w", passage[end - 2 :]))
    if is_working or _NUMBERED_STEPS.match(passage, start):
        return _read_unmarked(text[claim.offset :]) if _has_digit(passage[start:]) else SILENT
    if first and _is_whole(numerals, first):
        return _committed(numerals, first)
    if REFUSAL.search(passage, claim.at, end):
        return None
    if claim.kind == "phrase" and not first:
        return SILENT
    if claim.kind == "label" and _has_digit(passage[start:end]):
        return _read_unmarked(":" + text[claim.offset :])
    if claim.kind == "box" and not re.search("[=≈]", passage[start:end]):
        return None
    if chosen := _conclusion(numerals, start, end):
        return _committed(numerals, chosen)
    return None if claim.is_firm else SILENT


def _read_unmarked(text: str) -> Fraction | None:
    text = _PROGRAM.sub("", text)
    opening = _numerals(plain(starting_at(text, 0)).strip())
    for first in opening.between(0, 1):
        if _THEN_WORKING.match(opening.passage, first.end):
            return _committed(opening, first)
    if not (last_digit := _LAST_DIGIT.match(text)):
        return None
    written = ending_at(text, last_digit.end()) + starting_at(text, last_digit.end())
    numerals = _numerals(plain(written))
    if _BREAKS_OFF.search(numerals.passage):
        return None
    bold = [
        numeral.value for words in _BOLD.findall(written) for numeral in find_numerals(plain(words))
    ]
    for start, end in reversed(list(_statements(numerals.passage))):
        if chosen := _conclusion(numerals, start, end, bold):
            is_question = numerals.passage[start:end].endswith("?")
            is_open = is_question or _declines(numerals, chosen)
            return None if is_open else _committed(numerals, chosen)
    return None


def _statements(passage: str) -> Iterator[tuple[int, int]]:
    """The sentences with digits, apart from the checks and remarks that follow a result."""
    has_result = in_check = False
    for start, end in sentences(passage):
        sentence = passage[start:end]
        if has_result and CHECKING.match(sentence):
            in_check = True
        elif _SUMMING_UP.match(sentence) or CHANGE_OF_MIND.search(sentence):
            in_check = False
        is_remark = has_result and re.fullmatch(r"(?i)\s*+(?:\(.*\)\W*|note\b.*\s*)", sentence)
        if _has_digit(sentence) and not (in_check or is_remark):
            has_result = True
            yield start, end


def _conclusion(
    numerals: _Numerals, start: int, end: int, bold: Sequence[Fraction | None] = ()
) -> _Numeral | None:
    """The number that a sentence is about: its last, but for those that only set the scene."""
    passage = numerals.passage
    found = [
        each
        for each in numerals.between(start, end)
        if not _REFERENCE.search(numerals.before(each))
        and not re.match(r"(?i)one\b|\d+(?:st|nd|rd|th)\b", passage[each.start : each.end + 3])
    ]
    reason = _REASON.search(passage, start, end)
    preferences: tuple[Callable[[_Numeral], object], ...] = (
        lambda each: _has_digit(passage[each.start : each.end]),
        lambda each: each.value in bold and _is_whole(numerals, each),
        lambda each: passage.count("(", start, each.start) <= passage.count(")", start, each.start),
        lambda each: reason and each.start < reason.start() and _is_whole(numerals, each),
        lambda each: not _CIRCUMSTANCE.search(numerals.before(each)),
    )
    for is_preferred in preferences:
        found = [each for each in found if is_preferred(each)] or found
    return found[-1] if found else None


def _declines(numerals: _Numerals, chosen: _Numeral) -> bool:
    """A refusal holds unless a result is stated in spite of it."""
    refusals = list(REFUSAL.finditer(numerals.passage))
    if not refusals or refusals[-1].end() > chosen.start:
        return bool(refusals)
    before = numerals.before(chosen)
    is_despite = _DESPITE.search(numerals.passage, refusals[-1].end(), chosen.start)
    return not (re.search(r"= ?\Z", before) or (is_despite and not _CIRCUMSTANCE.search(before)))


def _committed(numerals: _Numerals, chosen: _Numeral) -> Fraction | None:
    if not _is_whole(numerals, chosen):
        return None
    # The terms of another sum that gives the same result are no rivals.
    terms = set()
    for each in numerals.all:
        if each.value == chosen.value and (sum_ := _SUM.search(numerals.before(each))):
            terms |= set(numerals.between(each.start - len(sum_[0]), each.start))
    rivals = [each for each in numerals.all if each is chosen or each not in terms]
    return None if replace(numerals, all=rivals).is_hedged(chosen) else chosen.value


def _is_whole(numerals: _Numerals, numeral: _Numeral) -> bool:
    return not (
        _JOINED_AFTER.match(numerals.passage, numeral.end)
        or _JOINED_BEFORE.search(numerals.before(numeral))
    )


def _has_digit(passage: str) -> bool:
    return bool(re.search(r"\d", passage))


def _numerals(passage: str) -> _Numerals:
    return Mentions(passage, find_numerals(passage), _agree, _listed)


def _agree(passage: str, first: _Numeral, second: _Numeral) -> bool:
    """One value in two forms is no hedge: 3/8 or 37.5%, 1/3 or 0.33, 90 minutes or 1.5 hours."""
    if first.value is None or second.value is None or first.value == second.value:
        return first.value == second.value
    units = [_MEASURE.match(passage, each.end) for each in (first, second)]
    names = [unit[1].lower().replace("percent", "%") if unit else "" for unit in units]
    if all(names):
        gap = passage[first.end : second.start]
        return names[0] != names[1] and bool(re.search(r"\bor\b|\(", gap))
    forms = [
        (passage[each.start : each.end], value / 100 if name == "%" else value, name == "%")
        for each, value, name in zip(
            (first, second), (first.value, second.value), names, strict=True
        )
    ]
    for (fraction, exact, _), (decimal, rounded, is_percent) in (forms, forms[::-1]):
        places = len(decimal.partition(".")[2]) + 2 * is_percent
        if exact == rounded or ("/" in fraction and places and round(exact, places) == rounded):
            return True
    return False


def _listed(passage: str, first: _Numeral, second: _Numeral) -> bool:
    gap = passage[first.end : second.start]
    if _PRECISION.match(passage, second.end) or not _has_digit(passage[second.start : second.end]):
        return False
    if gap.endswith((" and ", ", ")) and _REMAINDER.match(passage, second.end):
        return False
    if gap.endswith("(") and not passage.startswith(")", second.end):
        return False
    if gap.strip(" .") in ("?", "\n") and not re.search(r"[^\d\s.?]", passage[second.end :]):
        return True
    unit = _MEASURE.match(gap)
    is_compound = unit and gap[unit.end() :] in (" ", "s ")
    return bool(is_compound or _LISTED.fullmatch(gap))
