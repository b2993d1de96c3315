"""The wording by which a reply declines to answer, or offers more than one answer."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from benchproof.reading.passages import sentence_end

T = TypeVar("T")

_SOLVE = (
    r"determin|answer|solv|calculat|comput|work(?:ed)? (?:\w+ )?out|figure|tell|say|know|help"
    r"|provid|give|decid|choose|pick|assist|classif|judg|establish|identif"
)
REFUSAL = re.compile(
    r"\b(?=[cduinmpsw])(?:"
    r"(?:can ?not|can.t|couldn.t|could not|unable to|not able to|impossible to|not possible to"
    rf"|no way (?:to|of)|won.t)(?: be| \w+ly)? (?:{_SOLVE})"
    r"|I(?: can ?not| can.t| won.t| will not| refuse| (?:must )?decline|(?: a|.)m (?:unable|not able"
    r"|sorry|afraid)| (?:do not|don.t) (?:have|see)| (?:would |still )?need (?:more|you))"
    r"|(?:do not|don.t) know|no idea|not (?:sure|certain)|unsure|unclear|unanswerable|undetermined"
    r"|(?:not|n.t|isn.t) (?:have |give |provide )?enough (?:info|data|detail|context)\w*"
    r"|insufficient (?:info|data|detail|context)\w*|more (?:information|context|details?) (?:is|are)"
    r"|(?:is|are|was|were) (?:missing(?! \d)|not (?:included|provided|given|attached|specified))"
    r"|(?:please|(?:could|can) you) (?:provide|share|send|clarify|give|paste|specify)|sorry,"
    r")",
    re.IGNORECASE,
)

# Words that may stand between "or" and the other answer.
_FILLER = (
    r"(?:[ ,:(\[\"'≈~]|\b(?:maybe|perhaps|possibly|probably|else|even|also|rather|about|around"
    r"|roughly|approximately|it's|it|is|be|could|might|may|would|well|just|the|final|correct|answer"
    r"|option|choice|letter)\b|[a-z] =|[€£¥])*+\Z"
)
_OR = re.compile(rf"(?:\b(?:or|vs\.?|versus)\b|或者?){_FILLER}", re.IGNORECASE)
_EXPLAINING = re.compile(
    r"\b(?:because|since|not|than|neither|unlike|whereas|while|as|with|for each)\b|n't|\n\n", re.I
)
_INSTEAD = re.compile(
    r"(?:[.!?\n(]\s*+or|\b(?:alternatively|otherwise|failing that|if not"
    r"|(?:could|might|may|can) (?:also|equally|just as well) be|(?:decide|choose|torn) between"
    r"|(?:another|other|second|alternative) (?:possible )?(?:possibility|answer|guess|choice)))\b"
    + _FILLER,
    re.IGNORECASE,
)
_MAYBE = re.compile(
    r"\b(?:maybe|perhaps|possibly|(?:it|answer|that|but|though|although) (?:could|might|may)"
    rf"(?: well)? be)\b{_FILLER}",
    re.IGNORECASE,
)
_AS_GOOD = re.compile(
    r"[)\]\"']* (?:(?:is|seems|would be|(?:could|might|may) be) (?:also|equally|just as)"
    r" (?:be )?(?:possible|plausible|correct|right|valid|likely|acceptable|good)"
    r"|(?:could|might|may) (?:also |equally )?(?:be (?:correct|right|the answer)|work)"
    r"|also works|(?:is possible|is correct|is right|works) (?:too|as well))\b",
    re.IGNORECASE,
)
_ON_CONDITION = re.compile(r"[)\"']*(?: \w+)? (?:if|depending)\b", re.IGNORECASE)
# How far back from an answer its introduction can start.
_REACH = 120


@dataclass(frozen=True)
class Mention(Generic[T]):
    """A possible answer, and where it stands in a passage."""

    start: int
    end: int
    value: T


@dataclass(frozen=True)
class Mentions(Generic[T]):
    passage: str
    all: Sequence[Mention[T]]
    # Whether two mentions say the same thing.
    agree: Callable[[str, Mention[T], Mention[T]], bool]
    # Whether two neighbours are items of a list, or the ends of a range.
    listed: Callable[[str, Mention[T], Mention[T]], bool]

    def between(self, start: int, end: int) -> list[Mention[T]]:
        return [mention for mention in self.all if start <= mention.start < end]

    def before(self, mention: Mention[T]) -> str:
        return self.passage[max(0, mention.start - _REACH) : mention.start]

    def is_hedged(self, chosen: Mention[T]) -> bool:
        """Whether the passage offers another answer beside `chosen`."""
        at = self.all.index(chosen)
        if at and self._follows_rival(self.all[at - 1], chosen):
            return True
        latest, end = chosen, sentence_end(self.passage, chosen.end)
        for previous, other in zip(self.all[at:], self.all[at + 1 :], strict=False):
            is_next = previous is latest
            if self.agree(self.passage, chosen, other):
                latest = other if is_next else latest
            elif (
                ((is_next or other.start < end) and self._joined(latest, other))
                or (other.start < end and _ON_CONDITION.match(self.passage, other.end))
                or _INSTEAD.search(self._gap(previous, other))
                or _MAYBE.search(self.before(other))
                or _AS_GOOD.match(self.passage, other.end)
            ):
                return True
        return False

    def _follows_rival(self, rival: Mention[T], chosen: Mention[T]) -> bool:
        return not self.agree(self.passage, rival, chosen) and bool(
            self._joined(rival, chosen)
            or _INSTEAD.search(self._gap(rival, chosen))
            or _AS_GOOD.match(self.passage, chosen.end)
            or all(_MAYBE.search(self.before(each)) for each in (rival, chosen))
            or all(_ON_CONDITION.match(self.passage, each.end) for each in (rival, chosen))
        )

    def _joined(self, first: Mention[T], second: Mention[T]) -> bool:
        if second.start - first.end > _REACH:
            return False
        gap = self._gap(first, second)
        is_or = _OR.search(gap) and not _EXPLAINING.search(gap)
        return bool(is_or) or self.listed(self.passage, first, second)

    def _gap(self, first: Mention[T], second: Mention[T]) -> str:
        return self.passage[max(first.end, second.start - _REACH) : second.start]
