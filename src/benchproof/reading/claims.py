"""The places where a reply marks its answer, and which of them stands at the end."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from itertools import pairwise
from typing import Literal, TypeVar

from benchproof.reading.markup import plain
from benchproof.reading.passages import ending_at, sentence_end, sentences, starting_at

T = TypeVar("T")
# A label is "Answer:", and a phrase is "the answer is".
Kind = Literal["box", "final label", "label", "phrase", "correction", "retraction"]


class Silent(Enum):
    """A marker that turns out to state nothing, as in "the answer is consistent"."""

    SILENT = "silent"


SILENT = Silent.SILENT
_SECOND_THOUGHTS = ("correction", "retraction")
_MOST_MARKERS = 50
_STYLE = r"[ \t*_`\"'}$]{0,12}+"
_CUE = (
    r"wait|actually|correction|sorry|oops|hmm|on reflection|on second thoughts?|I meant?"
    r"|make that|no wait|no(?=[,!] )"
)
_MARKERS = rf"""
    (?P<box>\\(?:boxed|fbox)\b|<(?:final_)?answer>|<\|begin_of_box\|>
        |^\#\#\#\#(?=[ ]?[-$\d.,/]{{1,2000}}+[ \t\r]*+$))
  | (?P<final>\bfinal[ _-]?|最终)?(?:(?<![a-z])|(?(final)|(?!)))(?:NOUNS|答案)
    (?:[ ]\([^()\n]{{1,40}}\))?{_STYLE}
    (?:(?P<label>[:\uff1a=→—]|[-\u2013](?=[ ])|(?=\r?\n)|[是为]:?)
      |(?:(?:to|for)[ ][^.\n:]{{1,60}}?[ ]|here[ ]|,?[ ]?(?:therefore|then),?[ ])?
       (?:is|(?:should|must|would|will|could|might|may|has[ ]to|seems[ ]to|appears[ ]to)[ ]be)\b
       (?P<colon>{_STYLE}:)?)
  | \b(?:chang(?:e|ing)|revise|correct)[ ]my[ ]answer[ ]to\b
  | (?P<retraction>\b(?:wait|no|actually|oops|hmm|sorry)[,.!: —-]{{1,4}}(?:that|this)
        (?:.s|[ ]is|[ ]was)[ ](?:wrong|incorrect|not[ ](?:right|correct)|a[ ]mistake)
      |\bI[ ]made[ ]an?[ ](?:mistake|error)|\bI[ ]was[ ]wrong|\bscratch[ ]that
      |\bI[ ]mis(?:read|counted|calculated))
  | (?P<correction>(?:^|(?<=[.!?,—][ ])|(?<=[*(]))(?:{_CUE.replace(" ", "[ ]")})\b)
"""
_DISOWNED = re.compile(
    r"\b(?:wrong|incorrect|tempting|naive|common|mistaken|previous|earlier|original|initial|first"
    r"|long|whether|if the|if our|if my|suppose the|this|that|your|(?:might|may|could) think the"
    r"|(?:not|n't) (?:think|believe|say) the) \Z",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\b(?:if|unless|otherwise|suppose|assuming|had we"
    r"|(?:earlier|previously|at first|initially|originally),? (?:I|we))\b",
    re.IGNORECASE,
)
CHECKING = re.compile(
    r"\W*+(?:(?:to|let me|let's|let us|we can|I can|as a|a|quick|sanity|double)[ -])*+"
    r"(?:check|verif|confirm|proof|indeed|plugging|substituting back|for (?:comparison|ref))",
    re.IGNORECASE,
)
CHANGE_OF_MIND = re.compile(rf"\b(?:{_CUE}|mistake|misread|error|wrong)\b", re.IGNORECASE)
_IN_THE_PAST = re.compile(r"\b(?:at first|initially|originally|if)\b", re.IGNORECASE)
_NEXT_BOX = re.compile(r".*\}[ $,;/&\\()]*(?:and[ $\\(]*)?")
_BLANK = r"(?:(?:your|the|an?|final) )*+(?:number|option|letter|answer|value|choice)[a-z ]*+"
_TEMPLATE = re.compile(rf"\s*+(?:<{_BLANK}>(?![^<\n]*+</)|\[{_BLANK}\])", re.IGNORECASE)
_CLOSES_A_FENCE = re.compile(r"[^`]*+```(?!\w)")


@dataclass(frozen=True)
class Claim:
    """A marker with the plain text around it; what it introduces starts at `at`."""

    kind: Kind
    passage: str
    at: int
    # Where the marker ends in the whole reply.
    offset: int
    # It holds on a condition, recalls a draft, or is part of a check.
    is_aside: bool
    follows_change_of_mind: bool

    @property
    def is_firm(self) -> bool:
        """Whether nothing earlier may stand in for it if it names no answer."""
        return self.kind in ("box", "final label", "retraction")


def settle(text: str, nouns: str, read: Callable[[Claim], T | Silent | None]) -> T | Silent | None:
    """The last marked answer; None if that is a hedge or a refusal; SILENT if none is marked.

    `nouns` is a pattern of the words for an answer. An aside does not replace the answer before
    it, two asides that differ are a hedge, and a correction needs something to correct.
    """
    spoken = []
    for claim in _claims(text, nouns):
        if (value := read(claim)) is not SILENT:
            spoken.append((claim, value))
            if not claim.is_aside and claim.kind not in _SECOND_THOUGHTS:
                break
    while spoken and spoken[-1][0].kind in _SECOND_THOUGHTS:
        spoken.pop()
    for (claim, value), (earlier, earlier_value) in pairwise(spoken):
        if not claim.is_aside or claim.follows_change_of_mind:
            return value
        if earlier.is_aside and value != earlier_value and spoken[-1][0].is_aside:
            return None
    return spoken[-1][1] if spoken else SILENT


def _claims(text: str, nouns: str) -> Iterator[Claim]:
    """From the last to the first."""
    markers = deque(_markers(nouns).finditer(text), maxlen=_MOST_MARKERS)
    while markers:
        marker = markers.pop()
        if marker["box"] and markers and markers[-1]["box"]:
            gap = text[markers[-1].end() : marker.start()]
            if len(gap) < 60 and _NEXT_BOX.fullmatch(gap):
                continue  # A row of boxes is read from its first, as a list.
        before = plain(ending_at(text, marker.start(), 400))
        after = starting_at(text, marker.end())
        kind = _kind(marker)
        sentence = before[sentences(before)[-1][0] :]
        if (kind in ("label", "phrase") and _DISOWNED.search(before)) or _TEMPLATE.match(after):
            continue
        if marker["label"] == "" and sentence.strip().lower() not in ("", "the", "my", "correct"):
            continue  # A line that merely ends in the word is no heading.
        if "print(" in sentence or (marker["label"] == "=" and _CLOSES_A_FENCE.match(after)):
            continue  # A program's `answer = 0`.
        if kind == "retraction" and _IN_THE_PAST.search(sentence + after[: sentence_end(after)]):
            continue
        lead = before + ("" if kind == "box" else plain(marker[0]))
        is_aside = _ASIDE.search(sentence) or CHECKING.match(sentence)
        yield Claim(
            kind,
            passage=lead + plain(_unbulleted(after)),
            at=len(lead),
            offset=marker.end(),
            is_aside=bool(is_aside) and not marker["final"],
            follows_change_of_mind=bool(CHANGE_OF_MIND.search(before[-200:])),
        )


def _unbulleted(after: str) -> str:
    """A dash right after the marker is a minus, so it must not look like a bullet."""
    return ":" + after if re.match(r" ?[->] ", after) else after


def _kind(marker: re.Match[str]) -> Kind:
    if marker["box"]:
        return "box"
    if marker["retraction"]:
        return "retraction"
    if marker["correction"]:
        return "correction"
    if marker["label"] is None and not marker["colon"]:
        return "phrase"
    return "final label" if marker["final"] else "label"


@cache
def _markers(nouns: str) -> re.Pattern[str]:
    return re.compile(_MARKERS.replace("NOUNS", nouns), re.IGNORECASE | re.MULTILINE | re.VERBOSE)
