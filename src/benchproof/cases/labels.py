"""The question that a column of labels answers, and the option that each label means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchproof.cases.columns import LABEL_NAMES
from benchproof.errors import BadInput
from benchproof.questions import MAX_OPTIONS, QUESTION_TYPES, Question

_YES_OR_NO = {"yes", "no", "true", "false"}
# What exports write for a missing value. Each is an option only if the user names it.
_NO_VALUE = re.compile(r"|n/a|nan|null|<na>|\\n|-+|\?+|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_WHOLE = re.compile(r"-?\d{1,18}")


@dataclass(frozen=True)
class Asked:
    """What the user said about the question. The labels supply the rest."""

    question: str | Question | None = None
    options: Sequence[str] | None = None
    type: str | None = None


@dataclass(frozen=True)
class Key:
    """A question, and its options by the spellings that the labels may use."""

    question: Question
    options: dict[str, str]

    def option_for(self, label: str) -> str:
        label = tidy(label)
        if not label:
            raise BadInput("the label is empty")
        if label in self.options:
            return self.options[label]
        if self.question.type == "noul":
            option = self.question.find_option(label)
        else:
            alike = [o for name, o in self.options.items() if name.casefold() == label.casefold()]
            option = alike[0] if len(alike) == 1 else None
        if option is not None:
            return option
        if _NO_VALUE.fullmatch(label):
            raise BadInput(f"{label!r} marks a missing label: fill it in, or name it in --options")
        raise BadInput(f"{label!r} is not one of the options: {', '.join(self.options)}")


def tidy(cell: str) -> str:
    """A name without stray spaces, and 1 where a spreadsheet wrote 1.0."""
    name = " ".join(unicodedata.normalize("NFC", cell).split())
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", name)


def usual_spellings(cells: Iterable[str]) -> dict[str, str]:
    """Each cell's name, in the letter case that most cells give it; on a tie, lower case."""
    written = Counter(cells)
    counts: Counter[str] = Counter()
    for cell, count in written.items():
        counts[tidy(cell)] += count
    usual = {name.casefold(): name for name in sorted(counts, key=lambda n: (counts[n], n))}
    return {cell: usual[tidy(cell).casefold()] for cell in written}


def make_key(asked: Asked, column: str, labels: Iterable[str]) -> Key:
    seen = {name for name in usual_spellings(labels).values() if not _NO_VALUE.fullmatch(name)}
    if isinstance(asked.question, Question):
        if asked.options is not None or asked.type is not None:
            raise BadInput("a whole Question already has its options and its type")
        return _key_for(asked.question, seen)

    # Sorted, as order of appearance or of frequency would hint at the answers.
    names = sorted(seen, key=_natural) if asked.options is None else _given(asked.options)
    yes_or_no = {name.casefold() for name in names} <= _YES_OR_NO
    kind = (asked.type or ("noul" if yes_or_no else "choice")).strip().lower()
    if kind not in QUESTION_TYPES:
        raise BadInput(f"--question-type must be choice, noul or score, not {asked.type!r}")
    instructions = (asked.question or "").strip() or _default_instructions(kind, column)

    if kind == "noul":
        question = Question.noul(instructions)
        if asked.options is not None and {*map(question.find_option, names)} != {"yes", "no"}:
            raise BadInput("the options of a noul are yes and no: leave out --options")
        return _key_for(question, seen)
    if asked.options is None:
        _check_count(names, column)
        if kind == "score":
            names = _levels_between(names)
    question = (Question.score if kind == "score" else Question.choice)(instructions, names)
    return Key(question, _by_name(names, question.options))


def _key_for(question: Question, seen: set[str]) -> Key:
    """Labels give a score's levels by name or by number from 0, but never some of each."""
    names: Sequence[str] = question.options
    if question.type == "score":
        levels = [str(level) for level in question.descriptions]
        if {tidy(level).casefold() for level in levels} & {name.casefold() for name in seen}:
            names = levels
    return Key(question, _by_name(names, question.options))


def _by_name(names: Sequence[str], options: Sequence[str]) -> dict[str, str]:
    found = dict(zip(map(tidy, names), options, strict=True))
    if len(found) < len(names):
        raise BadInput("two options have the same name")
    return found


def _given(options: Sequence[str]) -> list[str]:
    names = [name.strip() for name in (options.split(",") if isinstance(options, str) else options)]
    if not all(names):
        raise BadInput("--options has an empty name: write it as --options=a,b,c")
    return names


def _natural(name: str) -> tuple[bool, int, str]:
    return (False, int(name), name) if _WHOLE.fullmatch(name) else (True, 0, name.casefold())


def _check_count(names: list[str], column: str) -> None:
    if len(names) < 2:
        raise BadInput(f"the only label is {names}: name all the options with --options=a,b,c")
    if len(names) > MAX_OPTIONS:
        raise BadInput(
            f"the column `{column}` holds {len(names)} different labels, and the limit is "
            f"{MAX_OPTIONS}: is another one the --label-column?"
        )


def _levels_between(names: list[str]) -> list[str]:
    """Every whole number from the lowest label to the highest, so that distances hold."""
    if all(map(_WHOLE.fullmatch, names)) and int(names[-1]) - int(names[0]) < MAX_OPTIONS:
        return [str(level) for level in range(int(names[0]), int(names[-1]) + 1)]
    raise BadInput("name the levels of the score, lowest first, with --options=low,medium,high")


def _default_instructions(kind: str, column: str) -> str:
    """A header such as `team` or `urgent` says what is asked; one such as `gold` does not."""
    telling = column not in LABEL_NAMES
    if kind != "noul":
        return f"Which {column if telling else 'label'} fits this text best?"
    return f'Does "{column}" apply to this text?' if telling else "Is the answer to this text yes?"
