"""Which columns of a sheet hold a case's text and its label, or its question and its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchproof.core.errors import BadInput
from benchproof.loaders.check_rows import CHECK_KEYS
from benchproof.loaders.quiz import option_keys
from benchproof.loaders.spelling import fold
from benchproof.loaders.spreadsheets import (
    ANSWER_NAMES,
    DOCUMENTS,
    FILE,
    FREE_ANSWERS,
    LABEL_NAMES,
    LISTS,
    OTHER_TEXTS,
    PROMPT_NAMES,
    QUESTION_NAMES,
    TEXT_NAMES,
    HeaderFinder,
    position,
)

_CHECKS = frozenset(map(fold, CHECK_KEYS))


@dataclass(frozen=True)
class Positions:
    """Where a row of labelled texts has its parts."""

    texts: tuple[int, ...]
    label: int
    id: int | None
    group: int | None
    task: int | None


@dataclass(frozen=True)
class CaseColumns(HeaderFinder):
    """A text and a label, in the columns that the user named if any; or questions; or documents."""

    texts: tuple[str, ...] = ()
    label: str | None = None

    def lists_documents(self, names: Sequence[str]) -> bool:
        """Beside a text and a label, a `file` column is only a note of where the text is from."""
        return FILE in names and self == CaseColumns() and self._share(names) < 1

    def asks_questions(self, names: Sequence[str]) -> bool:
        """Whether each row is a question of its own: it has options, or a number answers it."""
        named = [*map(fold, self.texts), fold(self.label or "")]
        rest = {*names}.difference(named)
        if rest & _CHECKS and "label" not in rest:
            return bool(self.texts or rest & {*PROMPT_NAMES, "input", "messages"})
        if option_keys(name for name in names if name in rest) or not rest.isdisjoint(LISTS):
            prompts = named[:1] if self.texts else (*QUESTION_NAMES, *TEXT_NAMES)
            answers = named[-1:] if self.label else ANSWER_NAMES
            return not ({*names}.isdisjoint(prompts) or {*names}.isdisjoint(answers))
        golds = {named[-1]} if self.label else {*names}
        if self.texts or golds.isdisjoint(FREE_ANSWERS) or "label" in golds:
            return False
        if "prompt" in names:
            framing = ("system", "messages", "tolerance", FILE)
            return "answer" in rest and not self.label and not rest.isdisjoint(framing)
        return not rest.isdisjoint(QUESTION_NAMES) and rest.isdisjoint(TEXT_NAMES)

    def share_among(self, names: Sequence[str]) -> float:
        is_whole = self.asks_questions(names) or self.lists_documents(names)
        return 1 if is_whole else self._share(names)

    def key_among(self, names: Sequence[str]) -> int:
        if self.asks_questions(names):
            prompt, answer = self.prompt_and_answer(names)
            return prompt if answer is None else answer
        if self.lists_documents(names):
            return DOCUMENTS.key_among(names)
        return self.positions(names).label

    def prompt_and_answer(self, names: Sequence[str]) -> tuple[int, int | None]:
        """A sheet of checks needs no answer, and its `messages` may stand for the prompt."""
        if len(self.texts) > 1:
            raise BadInput("give one --text-column for a quiz, and head a second text `context`")
        for name in filter(None, names):
            position(names, name)
        prompts: tuple[str, ...] = PROMPT_NAMES if {*names} & {*PROMPT_NAMES} else TEXT_NAMES
        prompts = prompts if {*names} & {*prompts} else ("problem", "messages")
        if {*names} & _CHECKS and not (self.label or {*names} & {*ANSWER_NAMES}):
            return _required(names, prompts, "text", next(iter(self.texts), None), []), None
        (prompt,), answer = self._find(names, prompts, ANSWER_NAMES)
        return prompt, answer

    def positions(self, names: Sequence[str]) -> Positions:
        texts, label = self._find(names, _text_names(names), _label_names(names))
        others = (position(names, name) for name in ("id", "group", "task"))
        return Positions(texts, label, *(None if at in (*texts, label) else at for at in others))

    def _find(
        self, names: Sequence[str], texts: tuple[str, ...], labels: tuple[str, ...]
    ) -> tuple[tuple[int, ...], int]:
        # A column that the user named for one part is no candidate for the other.
        given: Sequence[str | None] = self.texts or [None]
        found = [_required(names, texts, "text", each, [self.label or ""]) for each in given]
        label = _required(names, labels, "label", self.label, self.texts)
        if label in found:
            raise BadInput("--text-column and --label-column name the same column")
        return tuple(dict.fromkeys(found)), label

    def _share(self, names: Sequence[str]) -> float:
        texts = [*map(fold, self.texts)] or _text_names(names)
        labels = _label_names(names) if self.label is None else [fold(self.label)]
        return sum(any(name in names for name in choices) for choices in (texts, labels)) / 2


def _text_names(names: Sequence[str]) -> tuple[str, ...]:
    """Beside a `file`, a `comment` is a field of that document."""
    is_named = not {*names}.isdisjoint(TEXT_NAMES) or FILE in names
    return TEXT_NAMES if is_named else OTHER_TEXTS


def _label_names(names: Sequence[str]) -> tuple[str, ...]:
    return ("labels",) if {*names}.isdisjoint((*LABEL_NAMES, FILE)) else LABEL_NAMES


def _required(
    names: Sequence[str], usual: tuple[str, ...], part: str, given: str | None, taken: Sequence[str]
) -> int:
    free = [name for name in usual if name not in map(fold, taken)]
    found = [name for name in (free if given is None else [fold(given)]) if name and name in names]
    if len(found) > 1 and found[0] != part:
        raise BadInput(f"{' or '.join(found)} could be the {part}: choose with --{part}-column")
    if found and (at := position(names, found[0])) is not None:
        return at
    among = f"among the columns {[name[:40] for name in names if name]}"
    if given is not None:
        raise BadInput(f"--{part}-column={given} is not {among}")
    documents = "; or list documents in a column `file`" * (part == "text")
    documents += ". If the file has no header, give one: --columns=text,label or question,answer"
    raise BadInput(
        f"no {part} column {among}: head one `{part}`, or name it with --{part}-column=NAME"
        + documents
    )
