"""The possible answers in a passage, and whether it stands by one of them."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from benchproof.parsing.passages import pattern, sentence_end, sentences, skip
from benchproof.parsing.refusals import REFUSAL

T = TypeVar("T")

CUE = (
    r"wait|actually|correction|sorry|oops|hmm|on reflection|on second thoughts?|I meant?"
    r"|make that|no wait|no(?=[,!] )"
)
CHANGE_OF_MIND = pattern(rf"\b(?:{CUE}|mistake|misread|error|wrong|hold on|reconsider)\b")
CHECKING = pattern(
    r"\W*+(?:(?:to|let me|let's|let us|we can|I can|as a|a|quick|sanity|double)[ -])*+"
    r"(?:check|v[eé]rif|confirm|proof|indeed|plugging|substituting back|for (?:comparison|ref)"
    r"|comproba|probe\b|проверка|[验検][算证]|검산)"
)
SUMMING_UP = pattern(r"\b(?:so|therefore|thus|hence)\b")
_REMARK = pattern(r"\s*+(?:\([^()]*+\)\W*+|note\b.*\s*+)")
# What stands before a result, and not before a figure of the question.
_STATED = pattern(
    r"(?:[=≈:]|\b(?:is|are|was|were|be|it's|get|gives|need|has|leaves|so|makes it"
    r"|about|approximately)) ?[(\[\"']?\Z"
)
# Words that may stand between a mark, or "or", and the answer.
_FILLER = (
    r"(?:[\s,:=(\[\"'≈~]|\b(?:about|approx\w*|around|roughly|exactly|just|simply|therefore|thus"
    r"|then|indeed|still|clearly|probably|most|likely|definitely|actually|equal to|either|it's|it"
    r"|is|that's|that|be|should|option|opci[oó]n|choice|letter|number|I meant?|the|la|MORE)\b"
    r"|[a-z]\w{0,20} ?[=≈])"
)
_INTRODUCTION = pattern(rf"(?:{_FILLER.replace('MORE', 'no(?=, )')}|[.—!]|-(?![\d.]))*+")
_LEAD_IN = (
    _FILLER.replace("\\s", " ").replace(
        "MORE",
        "maybe|perhaps|possibly|else|even|also|rather|could|might|may|would|well|final|correct"
        "|answer|depending on [a-z ]{1,40}",
    )
    + r"*+\Z"
)
_OR = pattern(rf"(?:\b(?:or|vs\.?|versus|oder|ou|(?-i:o)|или)\b|或者?|または|か|또는){_LEAD_IN}")
_EXPLAINING = pattern(
    r"\b(?:because|since|not|than|neither|unlike|whereas|while|as|with|for each)\b|n't|\n\n"
)
_INSTEAD = pattern(
    r"(?:[.!?\n(]\s*+or|\b(?:alternatively|otherwise|failing that|if not|in which case"
    r"|(?:could|might|may|can) (?:also|equally|just as well) be|(?:decide|choose|torn) between"
    r"|(?:another|other|second|alternative) (?:possible )?(?:possibility|answer|guess|choice)))\b"
    + _LEAD_IN
)
_MAYBE = pattern(
    r"\b(?:maybe|perhaps|possibly|(?:it|answer|that|but|though|although) (?:could|might|may)"
    rf"(?: well)? be)\b{_LEAD_IN}"
)
_AS_GOOD = pattern(
    r"[)\]\"']* (?:(?:is|seems|would be|(?:could|might|may) be) (?:also|equally|just as)"
    r" (?:be )?(?:possible|plausible|correct|right|valid|likely|acceptable|good)"
    r"|(?:could|might|may) (?:also |equally )?(?:be (?:correct|right|the answer)|work)"
    r"|(?:is|seems) (?:possible|plausible)"
    r"|also works|(?:is possible|is correct|is right|works) (?:too|as well))\b"
)
_ON_CONDITION = pattern(r"[)\"']*(?: \w+)? (?:if|depending)\b")
ENDORSED = pattern(
    r"[)\]\"']*+(?: \([^()]{1,80}\))? (?:(?:is|seems|must be|would be) (?:the |my )?"
    r"(?:only |most )?(?:correct|right|best|answer|choice|one)|fits|wins|satisfies (?:both|all))\b"
    r"|(?:[:)]| [-—]) correct(?=[.!,\n]|$)|\)? ?(?:是|が|가|이)? ?(?:正确|正解|정답)"
)
_IS_WRONG = pattern(
    r"[)\]\"']*+(?:\? No\b| (?:is|was) (?:wrong|incorrect|tempting)|では|[가이] 아)"
)
_BREAKS_OFF = pattern(r"(?:[=:]|\b(?:gives|equals|we get))\s*+\Z")
# How far back from an answer its introduction can start.
_REACH = 120


@dataclass(frozen=True)
class Mention(Generic[T]):
    """A possible answer, and where it stands in a passage."""

    start: int
    end: int
    value: T


class Mentions(Generic[T]):
    """A kind of answer says how it is found, listed and concluded; the rest is the same for all."""

    # What may follow an answer at the end of its sentence.
    last_words = re.compile(
        r"[)\]\"']*+(?: \([^()]{1,80}\)|입니다|이다|です)? ?(?:[.!;}]++(?:\s|$)|:?\n|$|, not )"
    )

    # Whether a box holds the answer even if it names none. A choice's may hold its working.
    is_boxed = True

    def __init__(self, passage: str, found: list[Mention[T]]) -> None:
        self.passage, self.all = passage, found

    def agree(self, first: Mention[T], second: Mention[T]) -> bool:
        return first.value == second.value

    def listed(self, first: Mention[T], second: Mention[T]) -> bool:
        """Whether two neighbours are items of a list, or the ends of a range."""
        raise NotImplementedError

    def conclusion(self, start: int, end: int, bold: Collection[T] = ()) -> Mention[T] | None:
        """The answer that a sentence arrives at."""
        return None

    def opening(self) -> Mention[T] | None:
        """The answer, if the passage gives it first and explains it afterwards."""
        return None

    def leading(self, at: int) -> Mention[T] | None:
        """The answer that comes straight after a mark."""
        found = self.between(at, self.introduced(at) + 1)
        return found[-1] if found and not _IS_WRONG.match(self.passage, found[-1].end) else None

    def committed(self, chosen: Mention[T]) -> T | None:
        return None if self.is_hedged(chosen) else chosen.value

    def inferred(self, bold: Collection[T]) -> T | None:
        """What the last statement concludes, unless it asks, declines or breaks off."""
        passage = self.passage.rstrip()
        for start, end in reversed(list(self.statements())):
            if chosen := self.conclusion(start, end, bold):
                trails_off = (
                    passage[max(end, chosen.end) :]
                    and passage[-1].isalnum()
                    and "." in passage[:end]
                )
                is_open = trails_off or passage[:end].endswith("?") or _BREAKS_OFF.search(passage)
                is_declined = any(
                    refusal.end() > chosen.start or not self.is_stated(chosen)
                    for refusal in REFUSAL.finditer(passage)
                    if not chosen.start <= refusal.start() < chosen.end
                )
                is_outshone = bold and chosen.value not in bold and not self.is_stated(chosen)
                return None if is_open or is_declined or is_outshone else self.committed(chosen)
        return None

    def is_last(self, mention: Mention[T]) -> bool:
        return bool(self.last_words.match(self.passage, mention.end))

    def is_stated(self, mention: Mention[T]) -> bool:
        return bool(_STATED.search(self.before(mention)))

    def introduced(self, at: int) -> int:
        return skip(_INTRODUCTION, self.passage, at)

    def statements(self) -> Iterator[tuple[int, int]]:
        """The sentences with a mention, apart from the checks and remarks that follow a result."""
        has_result = in_check = False
        for start, end in sentences(self.passage):
            sentence = self.passage[start:end]
            if has_result and CHECKING.match(sentence):
                in_check = True
            elif in_check and (SUMMING_UP.search(sentence[:16]) or CHANGE_OF_MIND.search(sentence)):
                in_check = False
            is_aside = in_check or (has_result and _REMARK.fullmatch(sentence))
            if not is_aside and self.between(start, end):
                has_result = True
                yield start, end

    def between(self, start: int, end: int) -> list[Mention[T]]:
        first, last = (bisect_left(self.all, at, key=lambda m: m.start) for at in (start, end))
        return self.all[first:last]

    def before(self, mention: Mention[T]) -> str:
        return self.passage[max(0, mention.start - _REACH) : mention.start]

    def written(self, mention: Mention[T]) -> str:
        return self.passage[mention.start : mention.end]

    def is_hedged(self, chosen: Mention[T]) -> bool:
        """Whether the passage offers another answer beside `chosen`."""
        at = self.all.index(chosen)
        if at and self._follows_rival(self.all[at - 1], chosen):
            return True
        latest, end = chosen, sentence_end(self.passage, chosen.end)
        for previous, other in zip(self.all[at:], self.all[at + 1 :], strict=False):
            is_next = previous is latest
            if self.agree(chosen, other):
                latest = other if is_next and self._joined(latest, other) else latest
            elif (
                ((is_next or other.start < end) and self._joined(latest, other))
                or self._reopens(chosen, previous, other)
                or (other.start < end and _ON_CONDITION.match(self.passage, other.end))
                or _INSTEAD.search(self._gap(previous, other))
                or _MAYBE.search(self.before(other))
                or _AS_GOOD.match(self.passage, other.end)
            ):
                return True
        return False

    def _follows_rival(self, rival: Mention[T], chosen: Mention[T]) -> bool:
        return not self.agree(rival, chosen) and bool(
            self._joined(rival, chosen)
            or _INSTEAD.search(self._gap(rival, chosen))
            or _AS_GOOD.match(self.passage, chosen.end)
            or all(_MAYBE.search(self.before(each)) for each in (rival, chosen))
            or all(_ON_CONDITION.match(self.passage, each.end) for each in (rival, chosen))
        )

    def _reopens(self, chosen: Mention[T], previous: Mention[T], other: Mention[T]) -> bool:
        """The answer comes up again, now as one of two."""
        gap = self._gap(previous, other)
        is_pair = _OR.fullmatch(gap.lstrip(", ")) or (
            gap == " and " and self.before(previous).endswith("between ")
        )
        return bool(is_pair) and self.agree(chosen, previous)

    def _joined(self, first: Mention[T], second: Mention[T]) -> bool:
        if second.start - first.end > _REACH:
            return False
        gap = self._gap(first, second)
        is_or = _OR.search(gap) and not _EXPLAINING.search(gap)
        return bool(is_or) or self.listed(first, second)

    def _gap(self, first: Mention[T], second: Mention[T]) -> str:
        return self.passage[max(first.end, second.start - _REACH) : second.start]
