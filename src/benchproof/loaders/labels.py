"""The question that a column of labels answers, and the option that each label means."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchproof.core.errors import BadInput
from benchproof.core.questions import MAX_OPTIONS, QUESTION_TYPES, Question
from benchproof.loaders.spelling import fold, tidy, usual_spellings
from benchproof.loaders.spreadsheets import LABEL_NAMES

_SIDES = {"yes": "yes", "true": "yes", "y": "yes", "no": "no", "false": "no", "n": "no"}
_SIDES_OR_BITS = {**_SIDES, "1": "yes", "0": "no"}
# What exports write for a missing value. Each is an option only if the user names it.
_NO_VALUE = re.compile(r"|n/a|nan|null|<na>|\\n|-+|\?+|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_WHOLE = re.compile(r"-?\d{1,18}")


@dataclass(frozen=True)
class QuestionOptions:
    """What the user said about the question. The labels supply the rest."""

    question: str | Question | None = None
    options: Sequence[str] | None = None
    type: str | None = None
    # What parts the labels of a cell that has several.
    separator: str | None = None


class LabelOptions:
    """A question, and its options by the names that the labels give them."""

    def __init__(self, question: Question, names: Sequence[str]) -> None:
        self.question = question
        self._exact = dict(zip(map(tidy, names), question.options, strict=True))
        if len(self._exact) < len(names):
            raise BadInput("two options have the same name")
        self._alike: dict[str, str | None] = {}
        for name, option in self._exact.items():
            self._alike[fold(name)] = None if fold(name) in self._alike else option
        if question.type == "noul":
            self._alike.update(_SIDES_OR_BITS)

    def find(self, cell: str) -> str | None:
        label = tidy(cell)
        return self._exact.get(label) or self._alike.get(fold(label))

    def option_for(self, cell: str) -> str:
        if option := self.find(cell):
            return option
        label = tidy(cell)
        if not label:
            raise BadInput("the label is empty")
        if is_missing(label):
            raise BadInput(f"{label!r} marks a missing label: fill it in, or name it in --options")
        raise BadInput(
            f"{label!r} is not one of the options ({', '.join(self._exact)}): "
            "correct it, or name it in --options"
        )


def is_missing(cell: str) -> bool:
    return bool(_NO_VALUE.fullmatch(tidy(cell)))


def label_options(asked: QuestionOptions, column: str, labels: Iterable[str]) -> LabelOptions:
    seen = {name for name in usual_spellings(labels).values() if not is_missing(name)}
    if isinstance(asked.question, Question):
        if asked.options is not None or asked.type is not None:
            raise BadInput("a whole Question already has its options and its type")
        return options_of(asked.question, seen)

    # Sorted, as order of appearance or of frequency would hint at the answers.
    names = sorted(seen, key=_natural) if asked.options is None else _given(asked.options)
    kind = (asked.type or ("noul" if _are_sides(names) else "choice")).strip().lower()
    if kind not in QUESTION_TYPES:
        raise BadInput(f"--question-type must be choice, noul or score, not {asked.type!r}")
    instructions = (asked.question or "").strip() or _default_instructions(kind, column)

    if kind == "noul":
        question = Question.noul(instructions)
        sides = {_SIDES_OR_BITS.get(fold(name)) for name in names}
        if asked.options is not None and sides != {"yes", "no"}:
            raise BadInput("the options of a noul are yes and no: leave out --options")
        return options_of(question, seen)
    if asked.options is None:
        _check_count(names, column)
        names = _without_stray_words(names)
        if kind == "score":
            names = _levels_between(names)
    question = (Question.score if kind == "score" else Question.choice)(instructions, names)
    return LabelOptions(question, names)


def options_of(question: Question, seen: set[str]) -> LabelOptions:
    """Labels give a score's levels by name or by number from 0, but never some of each."""
    names: Sequence[str] = question.options
    if question.type == "score":
        levels = [str(level) for level in question.descriptions]
        if {*map(fold, levels)} & {*map(fold, seen)}:
            names = levels
    return LabelOptions(question, names)


def _are_sides(names: list[str]) -> bool:
    """1 and 0 are yes and no beside those words; alone they could as well number two classes."""
    folded = {*map(fold, names)}
    return folded <= {*_SIDES_OR_BITS} and not (folded and folded.isdisjoint(_SIDES))


def _without_stray_words(names: list[str]) -> list[str]:
    """Among numbers, a label such as `about 2` is a fault of its row, not one more option."""
    numbers = [name for name in names if _NUMBER.fullmatch(name)]
    return numbers if 2 * len(numbers) > len(names) else names


def _given(options: Sequence[str]) -> list[str]:
    names = [name.strip() for name in (options.split(",") if isinstance(options, str) else options)]
    if not all(names):
        raise BadInput("--options has an empty name: write it as --options=a,b,c")
    return names


def _natural(name: str) -> tuple[bool, int, str]:
    return (False, int(name), name) if _WHOLE.fullmatch(name) else (True, 0, name.casefold())


def _check_count(names: list[str], column: str) -> None:
    if len(names) < 2:
        raise BadInput(f"the labels {names} leave no choice: name the options with --options=a,b,c")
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
