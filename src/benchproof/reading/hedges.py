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
_FACTS = r"(?:info|data|detail|context|value|number|figure)\w*"
_REFUSALS = (
    r"(?:can ?not|can.t|couldn.t|could not|unable to|not able to|impossible to|not possible to"
    rf"|no way (?:to|of)|won.t)(?: be| \w+ly)? (?:{_SOLVE})",
    r"I(?: can ?not| can.t| won.t| will not| refuse| (?:must )?decline)",
    r"I(?: a|.)m (?:unable|not able|sorry|afraid)|I (?:do not|don.t) (?:have|see)|sorry,",
    r"I(?:.d| would| still)? need (?:more|you|the|to (?:know|see))\b",
    r"(?:do not|don.t) know|no (?:idea|answer|solution)|undefined \(|not (?:sure|certain)"
    r"|unsure|depends on",
    rf"(?:(?:not|\w+n.t) (?:have |give |provide )?enough|insufficient|missing) {_FACTS}(?! is)",
    rf"more {_FACTS} (?:is|are)|(?:does not|doesn.t|never) (?:say|give|state|specif)",
    r"(?:is|are|was|were) (?:missing(?! \d)|unknown|unavailable|unclear|unanswerable|undetermined"
    r"|unreadable|illegible|incomplete|ambiguous|not (?:included|provided|given|attached|known))",
    r"(?:please|(?:could|can) you) (?:provide|share|send|clarify|give|paste|specify)",
)
REFUSAL = re.compile(rf"\b(?:{'|'.join(_REFUSALS)})", re.IGNORECASE)

# Words that may stand between "or" and the other answer.
_FILLER = (
    r"(?:[ ,:(\[\"'≈~]|\b(?:maybe|perhaps|possibly|probably|else|even|also|rather|about|around"
    r"|roughly|approximately|it's|it|is|be|could|might|may|would|well|just|the|final|correct|answer"
    r"|option|choice|letter|depending on [a-z ]{1,40})\b|[a-z] =|[€£¥])*+\Z"
)
_OR = re.compile(rf"(?:\b(?:or|vs\.?|versus)\b|或者?){_FILLER}", re.IGNORECASE)
_EXPLAINING = re.compile(
    r"\b(?:because|since|not|than|neither|unlike|whereas|while|as|with|for each)\b|n't|\n\n", re.I
)
_INSTEAD = re.compile(
    r"(?:[.!?\n(]\s*+or|\b(?:alternatively|otherwise|failing that|if not|in which case"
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
    r"|(?:is|seems) (?:possible|plausible)"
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
        return not self.agree(self.passage, rival, chosen) and bool(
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
        return bool(is_pair) and self.agree(self.passage, chosen, previous)

    def _joined(self, first: Mention[T], second: Mention[T]) -> bool:
        if second.start - first.end > _REACH:
            return False
        gap = self._gap(first, second)
        is_or = _OR.search(gap) and not _EXPLAINING.search(gap)
        return bool(is_or) or self.listed(self.passage, first, second)

    def _gap(self, first: Mention[T], second: Mention[T]) -> str:
        return self.passage[max(first.end, second.start - _REACH) : second.start]
