"""Finds the number that a reply gives as its answer."""

import re
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import partial

from benchproof.parsing.claims import Answer, find_answer
from benchproof.parsing.hedges import Mention, Mentions
from benchproof.parsing.numerals import find_numerals
from benchproof.parsing.passages import pattern

_Numeral = Mention[Fraction | None]

_UNIT = r"(?: ?[%°]| ?[^\W\d][\w/^]*+){0,2}?"
# What makes a number part of something else: a sum, a bound, a time of day, a multiple of π.
_JOINED_AFTER = pattern(
    r" ?[a-z] ?[-+] ?(?:\d|[a-z]\b)|\)? ?(?:[*^÷±√π]|[-+/x] ?[\d(√π]|\+|- [a-z]\b|\\[a-z]"
    r"|(?:pi|sqrt|log|ln|sin|cos)\b)|:(?!00)\d|\.\\|\(\w|h\d"
    r"|(?<=\.\d\d\d)\.\.\.|% of \d| ?e\^|(?-i: ?[\u03b1-\u03bb\u03c1-\u03c9]| [nx](?! \w)\b)"
    r"|[inxy]\b(?! (?:\w+er|as|more|the)\b)"
    r"| (?:or (?:more|less|fewer|higher|lower)|(?:plus|minus) \d+|squared|cubed|factorial"
    r"|grand|\w*(?:ten|dred|sand)ths|point \w+|divided|and an? (?:half|third|quarter))\b"
    r"|(?<=[a-z])[ -](?:half|halves|(?:third|quarter|fourth|fifth|sixth|[a-z]*[ne]nth|eighth)s?)\b"
)
_JOINED_BEFORE = pattern(
    r"(?:[*^÷±√<≤≥≠+/]|(?<![-=])>|(?:[\d)]|\b[a-z]) ?-|[\d)] ?x|\d[:\]](?! )|[a-z\d](?=\()"
    r"|\b(?:sqrt|log|ln|sin|cos|tan|root of|plus|minus|menos|moins|not|nicht|pas|no es"
    r"|(?:more|less|fewer|greater) than|at (?:least|most))|n't|\\[a-z]+(?:\d+ )?"
    r"|(?:\bis|\bbe|:) (?:up to|under|below|above|over)) ?\(?\Z"
)
_LISTED = pattern(
    rf"{_UNIT}\)?(?: ?[,;/&|-] ?(?:and )?| (?:and|to|y|et|und|bis|à) )\(?(?:[a-z] ?= ?)?|\)? \(?"
)
_NO_RIVAL = pattern(
    r" ?(?:decimal|d\.? ?p\b|sig|s\.? ?f\b|places)"
    r"|(?: \w++){0,2}? (?:left ?over|left|remaining|spare|of (?:which|them)|(?:more|fewer) than)\b"
)
_MEASURE = pattern(
    r" ?(%|°[CF]|(?:percent|sec|second|min|minute|hour|day|week|month|year|cent|dollar|[kcm]?m"
    r"|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))|[km]?g|ml|mile|feet|inch|inche"
    r"|pound|ounce|foot|ft|lb|hr?)(?=s?\b))"
)
_REFERENCE = pattern(
    r"(?:\b(?:table|figure|fig\.|step|question|problem|page|part|section|line|equation|item|chapter"
    r"|appendix|exhibit|version|rule|option|method|case|row|column|image|mod|modulo)"
    r" \(?|#|\w ?\[)\Z"
)
# The number of a step, an ordinal, a pronoun or half an adjective.
_NO_QUANTITY = pattern(
    r"(?m)^\d\. \w(?=.*\n+\d\. )|(?<=\n)[2-9]\. \w|one (?:of|that|can|must)\b|[a-z]++-digit"
)
_CIRCUMSTANCE = pattern(
    r"\b(?:in|for|after|per|every|each|over|on|from|across|among|within|during|out of|the|all"
    r"|these|those|than|at|with|to|below|above|under|least|most|(?:has|have) exactly) \Z"
)
_SUM = pattern(r"(?<![\d.,])[\d.,]++(?: ?[-+*/÷] ?[\d.,]++)++ ?= ?\Z")
_FORMULA = pattern(r"(?:[^a-z\n=]|\b[a-z]{1,2}\b)*+=")
_REASON = pattern(r"(?<=[\w,]) (?:because|since|given that|which is|as there)\b")
_THEN_WORKING = pattern(r"\.?\s*+\(?(?:explanation|reasoning|working|here is|here's)")


def find_number(text: str) -> Answer[Fraction]:
    """The last marked answer, exactly; with none marked, the number that the reply ends on.

    A unit is left off, so `60%` is 60. A hedge, a range, a refusal or a sum that was not worked
    out is unread.
    """
    return find_answer(text, r"answer|^A(?=:[ ]?[-$]?\d)", partial(_Numerals, text))


def read_number(text: str) -> Fraction | None:
    return find_number(text).value


class _Numerals(Mentions[Fraction | None]):
    last_words = pattern(rf"{_UNIT}[)\]\"']*+ ?(?:[.!]++(?:\s|$)|\n|$)")

    def __init__(self, reply: str, passage: str) -> None:
        found = find_numerals(passage, reply)
        super().__init__(passage, [m for m in found if not _NO_QUANTITY.match(passage, m.start)])

    def opening(self) -> _Numeral | None:
        return next(
            (m for m in self.between(0, 1) if _THEN_WORKING.match(self.passage, m.end)), None
        )

    def leading(self, at: int) -> _Numeral | None:
        """Where a mark is followed by working, its last result on that line."""
        first, start = super().leading(at), self.introduced(at)
        is_whole = first and self._is_whole(first)
        if first and is_whole and not self.passage.startswith(" =", first.end):
            return first
        line_end = f"{self.passage}\n".index("\n", start)
        results = [
            each
            for begins, ends in self.statements()
            for each in self.between(max(start, begins), min(ends, line_end))
            if self.before(each).endswith(("=", "= ", "≈ ")) and not self._is_bracketed(start, each)
        ]
        if not results or not (first or _FORMULA.match(self.passage, start)):
            return first
        last = results[-1]
        is_restated = first and is_whole and (self.agree(first, last) or not self._is_whole(last))
        return first if is_restated else last

    def conclusion(
        self, start: int, end: int, bold: Collection[Fraction | None] = ()
    ) -> _Numeral | None:
        """The number that a sentence is about: its last, but for those that only set the scene."""
        found = [
            each
            for each in self.between(start, end)
            if not _REFERENCE.search(self.before(each))
            and not re.match(r"(?i)one\b|\d+(?:st|nd|rd|th)\b", self.passage[each.start :][:12])
        ]
        reason = _REASON.search(self.passage, start, end)
        preferences: tuple[Callable[[_Numeral], object], ...] = (
            lambda each: each.value in bold and self._is_whole(each),
            lambda each: not self._is_bracketed(start, each),
            lambda each: reason and each.start < reason.start() and self._is_whole(each),
            lambda each: not _CIRCUMSTANCE.search(self.before(each)),
            self._has_digit,
        )
        for is_preferred in preferences:
            found = [each for each in found if is_preferred(each)] or found
        # A number in words is as often a part of the story, so it must be what the sentence states.
        is_stated = found and (self._has_digit(found[-1]) or self.is_stated(found[-1]))
        return found[-1] if is_stated else None

    def committed(self, chosen: _Numeral) -> Fraction | None:
        # The terms of another sum that gives the same result are no rivals.
        for each in self.all:
            if each.value == chosen.value and (sum_ := _SUM.search(self.before(each))):
                terms = self.between(each.start - len(sum_[0]), each.start)
                self.all = [m for m in self.all if m is chosen or m not in terms]
        return super().committed(chosen) if self._is_whole(chosen) else None

    def agree(self, first: _Numeral, second: _Numeral) -> bool:
        """One value in two forms: 3/8 or 37.5%, 1/3 or 0.33, 90 minutes or 1.5 hours."""
        if first.value is None or second.value is None or first.value == second.value:
            return first.value == second.value
        pair = (first, second)
        units = [_MEASURE.match(self.passage, each.end) for each in pair]
        names = [unit[1].lower().replace("percent", "%") if unit else "" for unit in units]
        if all(names):
            gap = self.passage[first.end : second.start]
            return names[0] != names[1] and bool(re.search(r"\bor\b|\(", gap))
        forms = [
            (self.written(each), value / (100 if name == "%" else 1), name == "%")
            for each, value, name in zip(pair, (first.value, second.value), names, strict=True)
        ]
        for (fraction, exact, _), (decimal, rounded, is_percent) in (forms, forms[::-1]):
            places = len(decimal.partition(".")[2]) + 2 * is_percent
            if exact == rounded or ("/" in fraction and places and round(exact, places) == rounded):
                return True
        return False

    def listed(self, first: _Numeral, second: _Numeral) -> bool:
        gap, after = self.passage[first.end : second.start], self.passage[second.end :]
        is_remark = gap.endswith("(") and not after.startswith(")")
        if is_remark or _NO_RIVAL.match(after) or not self._has_digit(second):
            return False
        if gap.strip(" .") in ("?", "\n") and not re.search(r"[^\d\s.?]", after):
            return True
        unit = _MEASURE.match(gap)
        return bool((unit and gap[unit.end() :] in (" ", "s ")) or _LISTED.fullmatch(gap))

    def _is_whole(self, numeral: _Numeral) -> bool:
        is_joined = _JOINED_AFTER.match(self.passage, numeral.end)
        return not (is_joined or _JOINED_BEFORE.search(self.before(numeral)))

    def _is_bracketed(self, start: int, numeral: _Numeral) -> bool:
        before = self.passage[start : numeral.start]
        return before.count("(") > before.count(")")

    def _has_digit(self, numeral: _Numeral) -> bool:
        return any(map(str.isdigit, self.written(numeral)))
