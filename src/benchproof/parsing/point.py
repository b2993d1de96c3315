"""Finds the one point that a reply commits to, in whatever units it was written."""

import re
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import NamedTuple

from benchproof.parsing.claims import find_answer
from benchproof.parsing.hedges import CHANGE_OF_MIND, Mention, Mentions
from benchproof.parsing.passages import sentences
from benchproof.parsing.refusals import REFUSAL

Point = tuple[Fraction, Fraction]

_NUMBER = r"-?(?:\d{1,9}+(?:\.\d{1,20}+)?+|\.\d{1,20}+)(?!\d)"
_VALUE = rf"[\"']?{_NUMBER}(?: ?(?:px|pixels)\b)?+[\"']?+"
# One separator throughout, so that (1,024, 2,300) is not read as a box.
_ROW = (
    rf"{_VALUE}(?:(?P<gap>, ?| ){_VALUE}(?:(?P=gap){_VALUE}(?P=gap){_VALUE})?"
    rf"|(?:,\s++{_VALUE}){{3}}|,\s++{_VALUE})"
)
_KEY = r"[xy](?:_?(?:[12]|min|max))?|left|top|right|bottom|width|height"
_KEYED = rf"\b({_KEY})(?:[ -]coordinate)?[\"']? ?(?:[:=]|is\b) ?({_VALUE})"
_PAIR = rf"\( ?{_VALUE}, ?{_VALUE} ?\)"
_SHAPE = re.compile(
    rf"(?P<corners>\({_NUMBER},{_NUMBER}\),\({_NUMBER},{_NUMBER}\)|{_PAIR} to {_PAIR})"
    rf"|[(\[]\s*+{_ROW}\s*+[)\]]"
    # Numbers with no brackets must have their line to themselves, but for a label.
    rf"|(?:^|\b(?:coordinates?|point|position)(?::| is| are))[ :]*+"
    rf"{_ROW.replace('gap', 'bare_gap')}(?=\.? *+$)"
    rf"|(?P<keyed>(?:{_KEYED}(?:[\s,;\"']|(?:and|the)\b)*+)++)"
    r"(?P<unsettled>[%/\d]|(?:or|to|-) ?\d)?",
    re.IGNORECASE | re.MULTILINE,
)
_TAGGED = re.compile(r"<(point|click|b?box)>([^<>]{1,200}+)</\1>", re.IGNORECASE)
_KEY_SETS = (
    *("x y", "x1 y1", "x1 y1 x2 y2", "xmin ymin xmax ymax", "left top right bottom"),
    *("x y width height", "left top width height"),
)
_DENIED = re.compile(r"(?:\bnot|n't|\bnever)(?: (?:click|tap|be|at|on))*+ ?\Z", re.IGNORECASE)
_CONCLUDING = re.compile(r"\b(?:so|therefore|thus|hence|cent(?:er|re)|click|tap)\b", re.IGNORECASE)
_LIST_FILLER = re.compile(
    r"\"[^\"]*+\"|\b(?:and|then|also|pyautogui|click|tap|point|b?box)\b", re.I
)
_OTHERWISE = re.compile(r"\b(?:or|maybe|perhaps|possibly|alternatively|otherwise|else)\b", re.I)
# How far after its marker an answer can start: JSON may put a label first.
_REACH = 200


class _Place(NamedTuple):
    """A box by its corners. A point is a box with no size."""

    left: Fraction
    top: Fraction
    right: Fraction
    bottom: Fraction

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, other: "_Place") -> bool:
        x, y = other.centre
        is_point = other.left == other.right
        return is_point and self.left <= x <= self.right and self.top <= y <= self.bottom


# None stands for numbers that look like a place and are none, such as a box turned inside out.
_Found = Mention[_Place | None]


def read_point(text: str) -> Point | None:
    """The last marked point, else the one on a line of its own, the only one, or the conclusion.

    A box gives its centre. Of several points with nothing to single one out, none counts.
    """
    place = find_answer(_TAGGED.sub(_bracketed, text), "answer|action", _Places).value
    return place.centre if place else None


def _bracketed(tagged: re.Match[str]) -> str:
    """Tags would go with the rest of the markup, and with them what they say about the numbers."""
    is_box = tagged[1].lower().endswith("box")
    return "[{}]".format(re.sub(r"\),? ?\(", ") to (", tagged[2]) if is_box else tagged[2])


class _Places(Mentions[_Place | None]):
    def __init__(self, passage: str) -> None:
        super().__init__(passage, _places(passage, 0))

    def agree(self, first: _Found, second: _Found) -> bool:
        one, other = first.value, second.value
        return bool(one and other and (one == other or one.holds(other) or other.holds(one)))

    def listed(self, first: _Found, second: _Found) -> bool:
        gap = _LIST_FILLER.sub("", self.passage[first.end : second.start])
        return bool(_OTHERWISE.search(gap)) or not any(character.isalpha() for character in gap)

    def leading(self, at: int) -> _Found | None:
        self.all = _places(self.passage, at)
        first = next(iter(self.between(at, at + _REACH)), None)
        return first if first and not REFUSAL.search(self.passage, at, first.start) else None

    def committed(self, chosen: _Found) -> _Place | None:
        if (box := super().committed(chosen)) is None:
            return None
        # A point that is named in the box says more than the box's centre.
        within = {each.value for each in self.all if each.value and box.holds(each.value)}
        return None if len(within) > 1 else next(iter(within), box)

    def inferred(self, bold: Collection[_Place | None]) -> _Place | None:
        passage = self.passage
        if not (rivals := [each for each in self.all if _has_own_line(passage, each)] or self.all):
            return None
        last = rivals[-1]
        start = max(start for start, _ in sentences(passage) if start <= last.start)
        is_alone = all(self.agree(each, last) for each in rivals)
        is_concluded = _CONCLUDING.search(passage, start, last.start)
        is_withdrawn = last is not self.all[-1] and CHANGE_OF_MIND.search(passage, last.end)
        if is_withdrawn or REFUSAL.search(passage, start) or not (is_alone or is_concluded):
            return None
        return self.committed(last)


def _places(passage: str, start: int) -> list[_Found]:
    found = [
        each for each in _shapes(passage, start) if not _DENIED.search(passage[: each.start][-30:])
    ]
    # Beside another place, (0, 0) only repeats where the origin is.
    return [each for each in found if not each.value or any(each.value.centre)] or found


def _shapes(passage: str, offset: int) -> Iterator[_Found]:
    for shape in _SHAPE.finditer(passage[offset:]):
        start = offset + shape.start()
        if shape["keyed"] is None:
            yield Mention(start, offset + shape.end(), _place(_numbers(shape[0])))
            continue
        pairs = list(re.finditer(_KEYED, shape["keyed"], re.IGNORECASE))
        keyed = {pair[1].lower().replace("_", ""): _numbers(pair[2])[0] for pair in pairs}
        # One value, or a size, is part of the working and no place.
        if len(keyed.keys() - {"width", "height"}) > 1:
            is_one = len(keyed) == len(pairs) and not shape["unsettled"]
            yield Mention(start, start + pairs[-1].end(), _keyed_place(keyed) if is_one else None)


def _has_own_line(passage: str, found: _Found) -> bool:
    before, after = passage[: found.start].rpartition("\n")[2], passage[found.end :].split("\n")[0]
    return not (before + after).strip(" .")


def _keyed_place(keyed: dict[str, Fraction]) -> _Place | None:
    for keys in map(str.split, _KEY_SETS):
        if keyed.keys() == set(keys):
            values = [keyed[key] for key in keys]
            if "width" in keys:
                values[2:] = values[0] + values[2], values[1] + values[3]
            return _place(values)
    return None


def _place(values: list[Fraction]) -> _Place | None:
    if len(values) == 2:
        return _Place(*values, *values)
    box = _Place(*values)
    return box if box.left < box.right and box.top < box.bottom else None


def _numbers(text: str) -> list[Fraction]:
    return [Fraction(number) for number in re.findall(_NUMBER, text)]
