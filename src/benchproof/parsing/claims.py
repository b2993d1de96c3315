"""The places where a reply marks its answer, and which of them stands at the end."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from typing import Generic, Literal, NamedTuple, TypeVar

from benchproof.parsing.hedges import CHANGE_OF_MIND, CHECKING, CUE, ENDORSED, SUMMING_UP, Mentions
from benchproof.parsing.markup import to_text
from benchproof.parsing.passages import (
    WINDOW,
    ending_at,
    pattern,
    sentence_end,
    sentences,
    starting_at,
)
from benchproof.parsing.refusals import REFUSAL

T = TypeVar("T")
Finder = Callable[[str], Mentions[T | None]]
# A label is "Answer:", and a phrase is "the answer is".
Kind = Literal["box", "final label", "label", "phrase", "correction", "retraction"]

_SECOND_THOUGHTS = ("correction", "retraction")
_MOST_MARKERS, _MOST_QUESTIONS = 50, 8
_STYLE = r"[ \t*_`\"'}$]{0,12}+"
_MARKERS = rf"""
    (?P<box>\\(?:boxed|fbox)\b|<(?:final_)?answer>|<\|begin_of_box\|>
        |^\#\#\#\#(?=[ ]?[-$\d.,/]{{1,2000}}+[ \t\r]*+$))
  | (?P<final>\bfinal[ _-]?|最[终終]的?な?|최종[ ]?|\bend(?=antwort))?
    (?:(?<![a-z])|(?(final)|(?!)))
    (?:NOUNS|(?:respuesta|r[eé]ponse|r[ie]sposta|antwort|opci[oó]n|ответ)(?P<finale>[ ]finale?)?
        (?:[ ]corre[ct]t?[ae])?|答案|答え|回答|正解|정?답)
    (?:[ ]\([^()\n]{{1,40}}\))?{_STYLE}
    (?:(?P<label>[:\uff1a=→—]|[-\u2013](?=[ ])|(?=\r?\n)|[是为は은]:?)
      |(?:(?:to|for)[ ][^.\n:]{{1,60}}?[ ]|here[ ]|,[^.\n,]{{1,60}},[ ]|(?:therefore|then)[ ])?
       (?:is|(?:should|must|would|will|could|might|may|has[ ]to|seems[ ]to|appears[ ]to)[ ]be
         |est?|ser[ií]a|ist|lautet|[èé])\b(?P<colon>{_STYLE}:)?)
  | \b(?:chang(?:e|ing)|revise|correct)[ ]my[ ]answer[ ]to\b
  | (?P<retraction>\b(?:wait|no|actually|oops|hmm|sorry)[,.!: —-]{{1,4}}(?:that|this)
        (?:.s|[ ]is|[ ]was)[ ](?:wrong|incorrect|not[ ](?:right|correct)|a[ ]mistake)
      |\bI[ ]made[ ]an?[ ](?:mistake|error)|\bI[ ]was[ ]wrong|\bscratch[ ]that
      |\bI[ ]mis(?:read|counted|calculated))
  | (?P<correction>(?:^|(?<=[.!?,—][ ])|(?<=[*(]))(?:{CUE.replace(" ", "[ ]")})\b)
"""
# A line that turns to other questions than the one that was asked.
_OTHER_QUESTION = pattern(
    r"(?:\A|\n|(?<=\. )(?=Q)|(?=<\|im_))[ #*\[<|]{0,8}+(?:(?P<heading>im_start|(?:(?:\w+ )?"
    r"(?:question|problem|exercise|human|user|pregunta|frage|问题|問題|문제|질문)|Q)(?: ?\d++)?"
    r"[ *]*+[:\uff1a\]|\n])|\(?A[).] .*+\n\(?B[).] (?!is\b)"
    r"|(?=now\b)[^\n]{0,60}?(?:\banswers\b|(?:next|another|following) (?:question|problem)|答案)"
    r"|(?:(?!\b(?:I|we|answer|right|correct|sure)\b)[^\n?]){12,2000}+\?)"
)
_DISOWNED = pattern(
    r"\b(?:wrong|incorrect|tempting|naive|common|mistaken|previous|earlier|original|initial|first"
    r"|long|whether|if the|if our|if my|suppose the|this|that|your|(?:might|may|could) think the"
    r"|(?:not|n't) (?:think|believe|say) the) \Z"
)
_ASIDE = pattern(
    r"\b(?:if|unless|otherwise|suppose|assuming|had we"
    r"|(?:earlier|previously|at first|initially|originally),? (?:I|we))\b"
)
_IN_THE_PAST = pattern(r"\b(?:at first|initially|originally|if)\b")
_AMENDS = pattern(r"\b(?:makes it|it should be|so|it is|it's) \(?\Z")
_NEXT_BOX = re.compile(r".*\}[ $,;/&\\()]*(?:and[ $\\(]*)?")
_BLANK = r"(?:(?:your|the|an?|final) )*+(?:number|option|letter|answer|value|choice)[a-z ]*+"
# The instruction's own blank, or a mark at which the reply breaks off.
_UNFILLED = pattern(
    rf"\s*+(?:<{_BLANK}>(?![^<\n]*+</)|\[{_BLANK}\]|(?:[\s*.:{{]|\b(?:the|final|answer|is)\b)*+\Z)"
)
_IN_A_PROGRAM = re.compile(r"[^`]*+```(?!\w)")
_FINAL = pattern(r"final[ _]answer|\\boxed")
_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,80})(?<=\S)\*\*")
_PROGRAM = re.compile(r"```py\w*+\n[^`]*+```")


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T | None
    is_marked: bool = True

    @property
    def reading(self) -> Literal["marked", "inferred", "unread"]:
        return "unread" if self.value is None else "marked" if self.is_marked else "inferred"


class _Claim(NamedTuple, Generic[T]):
    answer: Answer[T]
    is_second_thought: bool
    # It holds on a condition, recalls a draft, or is part of a check.
    is_aside: bool
    follows_change_of_mind: bool


def find_answer(text: str, nouns: str, find: Finder[T]) -> Answer[T]:
    """The last marked answer to the question that was asked; with none marked, the conclusion.

    `nouns` is a pattern of the words for an answer, and `find` gives a passage's mentions.
    """
    markers = _markers(nouns)
    for n, turn in enumerate(islice(_OTHER_QUESTION.finditer(text), _MOST_QUESTIONS)):
        own, rest = text[: turn.start()], text[turn.start() :]
        answer = _marked(own, markers, find) or _bare(own, find)
        is_new = turn["heading"] and not n
        if is_new and not answer and ("=" in own or SUMMING_UP.search(own)):
            answer = _inferred(own, find)
        following = markers.search(rest, 0, 200 if is_new else WINDOW)
        is_correction = following and (
            _kind(following) in _SECOND_THOUGHTS
            or (not is_new and CHANGE_OF_MIND.search(rest, 0, following.start()))
        )
        # Working may ask and answer questions of its own on the way to a final answer.
        is_step = not (is_new or _FINAL.search(own)) and _FINAL.search(rest)
        if answer and not (is_step or is_correction):
            return answer
    return _marked(text, markers, find) or _bare(text, find) or _inferred(text, find)


def _marked(text: str, markers: re.Pattern[str], find: Finder[T]) -> Answer[T] | None:
    """An aside does not replace the answer before it, and two asides that differ are a hedge."""
    spoken = []
    for claim in _claims(text, markers, find):
        spoken.append(claim)
        if not (claim.is_aside or claim.is_second_thought):
            break
    # A correction needs something to correct.
    while spoken and spoken[-1].is_second_thought:
        spoken.pop()
    for claim, earlier in pairwise(spoken):
        if not claim.is_aside or claim.follows_change_of_mind:
            return claim.answer
        if earlier.is_aside and claim.answer != earlier.answer and spoken[-1].is_aside:
            return Answer(None)
    return spoken[-1].answer if spoken else None


def _read(kind: Kind, found: Mentions[T | None], at: int) -> Answer[T] | Literal["working"] | None:
    """What a marker introduces. None if that is nothing, as in "the answer is consistent"."""
    passage, first = found.passage, found.leading(at)
    start = min(found.introduced(at), first.start if first else len(passage))
    end = sentence_end(passage, first.end if first else start)
    is_alone = first and first.start == start and found.is_last(first)
    if kind == "correction" and not is_alone:
        amended = [
            each
            for each in found.between(start, end)
            if ENDORSED.match(passage, each.end)
            or (_AMENDS.search(found.before(each)) and found.is_last(each))
        ]
        return Answer(found.committed(amended[-1])) if amended else None
    is_heading = "\n" in passage[at:start] and found.between(start, len(passage))
    if kind == "retraction" or (is_heading and not (is_alone if kind == "label" else first)):
        return "working"
    if not first and REFUSAL.search(passage, at, end):
        return Answer(None)
    if chosen := first or (kind.endswith("label") and found.conclusion(start, end)):
        return Answer(found.committed(chosen))
    return Answer(None) if kind == "final label" or (kind == "box" and found.is_boxed) else None


def _bare(text: str, find: Finder[T]) -> Answer[T] | None:
    """A reply that is an answer and nothing else needs no mark."""
    if len(text) < 400 and "\n" not in text.strip():
        found = find(to_text(text).strip())
        first = found.leading(0)
        if first and first.start < 2 and found.last_words.fullmatch(found.passage, first.end):
            return Answer(found.committed(first))
    return None


def _inferred(text: str, find: Finder[T]) -> Answer[T]:
    text = _PROGRAM.sub("", text).strip()
    opening, written = find(to_text(starting_at(text, 0))), ending_at(text, len(text))
    if first := opening.opening():
        return Answer(opening.committed(first), is_marked=False)
    ending = opening if written == text else find(to_text(written))
    bold = [bare.value for words in _BOLD.findall(written) if (bare := _bare(words, find))]
    return Answer((ending if ending.all else opening).inferred(bold), is_marked=False)


def _claims(text: str, markers: re.Pattern[str], find: Finder[T]) -> Iterator[_Claim[T]]:
    """From the last to the first."""
    found = deque(markers.finditer(text), maxlen=_MOST_MARKERS)
    while found:
        marker = found.pop()
        if marker["box"] and found and found[-1]["box"]:
            gap = text[found[-1].end() : marker.start()]
            if len(gap) < 60 and _NEXT_BOX.fullmatch(gap):
                continue  # A row of boxes is read from its first, as a list.
        before = to_text(ending_at(text, marker.start(), 400))
        after = starting_at(text, marker.end())
        kind = _kind(marker)
        sentence = before[sentences(before)[-1][0] :]
        if kind in ("label", "phrase") and _DISOWNED.search(before):
            continue
        if kind != "retraction" and _UNFILLED.match(after):
            continue
        if marker["label"] == "" and sentence.strip().lower() not in ("", "the", "my", "correct"):
            continue  # A line that merely ends in the word is no heading.
        if "print(" in sentence or (marker["label"] == "=" and _IN_A_PROGRAM.match(after)):
            continue
        if kind == "retraction" and _IN_THE_PAST.search(sentence + after[: sentence_end(after)]):
            continue
        after = after.replace("\\\\", "\\") if marker[0].endswith('":') else after
        # A dash right after the marker is a minus, so it must not look like a bullet.
        after = ":" + after if re.match(r" ?[->] ", after) else after
        lead = before + ("" if kind == "box" else to_text(marker[0]))
        if read := _read(kind, find(lead + to_text(after)), len(lead)):
            is_aside = _ASIDE.search(sentence) or CHECKING.match(sentence)
            yield _Claim(
                _inferred(text[marker.end() :], find) if read == "working" else read,
                is_second_thought=kind in _SECOND_THOUGHTS,
                is_aside=bool(is_aside) and kind != "final label" and not marker["final"],
                follows_change_of_mind=bool(CHANGE_OF_MIND.search(before[-200:])),
            )


def _kind(marker: re.Match[str]) -> Kind:
    if marker["box"]:
        return "box"
    if marker["retraction"] or marker["correction"]:
        return "retraction" if marker["retraction"] else "correction"
    if marker["label"] is None and not marker["colon"]:
        return "phrase"
    is_final = marker["final"] or marker["finale"] or marker[0].endswith('":')
    return "final label" if is_final else "label"


@cache
def _markers(nouns: str) -> re.Pattern[str]:
    return re.compile(_MARKERS.replace("NOUNS", nouns), re.IGNORECASE | re.MULTILINE | re.VERBOSE)
