"""A second opinion on a reply, where the gold is a number or an option."""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from benchproof.core.thinking import split_thinking
from benchproof.parsing.choice import read_choice
from benchproof.parsing.number import read_number

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,2}(?:,\d{3}){1,9}|[1-9]\d{0,30})(?:\.\d{1,30})?")
_LETTER = re.compile(r"\(?([A-Z])\)?")
_LISTED = re.compile(r"(?m)^ *\(?([A-Z])[).:] +(\S.*)$")
# Targets that repeat and are as few and as short as this are a task's options.
_MOST_OPTIONS, _LONGEST_OPTION = 10, 40


class Gold(NamedTuple):
    answer: Fraction | str
    options: Collection[str] = ()

    def opinion(self, reply: str) -> Literal["right", "other", "unread"]:
        text = split_thinking(reply)[1]
        found = read_choice(text, self.options) if self.options else read_number(text)
        return "unread" if found is None else "right" if found == self.answer else "other"


def final_part(target: str) -> str:
    """A worked solution ends on `#### 18`, and an option's letter may stand in brackets."""
    text = target.rpartition("#### ")[2].strip()
    return letter[1] if (letter := _LETTER.fullmatch(text)) else text


def common_options(targets: Sequence[str]) -> list[str]:
    seen = sorted(set(map(final_part, targets)))
    are_few = 2 <= len(seen) <= min(_MOST_OPTIONS, len(targets) // 2)
    return seen if are_few and all(0 < len(each) <= _LONGEST_OPTION for each in seen) else []


def gold_of(target: str, question: str, options: Sequence[str]) -> Gold | None:
    answer, listed = final_part(target), dict(_LISTED.findall(question))
    if answer in listed and len(listed) > 1:
        return Gold(answer, listed)
    if _NUMBER.fullmatch(answer):
        return Gold(Fraction(answer.replace(",", "")))
    labels = [final_part(option) for option in options]
    return Gold(answer, labels) if answer in labels and all(labels) and len(labels) > 1 else None
