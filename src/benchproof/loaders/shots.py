"""`--shots`: solved examples from training cases, put before every case alike.

They are no part of a case's hash, so runs with other shots share their items. The suite's
`facts` hold a hash of them instead.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from benchproof.core.cases import Case, DecisionCase, LabelSetCase
from benchproof.core.chat import Message
from benchproof.core.chat_cases import ChatCase, CheckedCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject, as_text, digest
from benchproof.core.questions import Example, Question
from benchproof.core.settings import RunSettings
from benchproof.loaders.spelling import fold

T = TypeVar("T")


class Shown(NamedTuple):
    """The cases with their shots, and what a suite's `Loaded` is to say of them."""

    cases: Sequence[Case]
    facts: JsonObject
    notes: tuple[str, ...]


def with_shots(cases: Sequence[Case], training: Sequence[Case], settings: RunSettings) -> Shown:
    """`cases` must be all that there are, so that no --limit or shard changes the choice."""
    if not (count := settings.shots):
        return Shown(cases, {}, ())
    shots = _Shots(cases, training, count, settings.seed)
    given = [shots.put_before(case) for case in cases]
    facts = {"count": count, "sha256": digest(shots.used)}
    return Shown(given, {"shots": facts}, (f"{count}-shot",))


class _Shots:
    def __init__(
        self, cases: Sequence[Case], training: Sequence[Case], count: int, seed: int
    ) -> None:
        self._count, self._seed = count, seed
        asked = {_essence(case) for case in cases}
        self._training = [case for case in training if _essence(case) not in asked]
        self.left_out = len(training) - len(self._training)
        # Each set of shots, in the order in which the cases first need it.
        self.used: list[Json] = []
        self._decisions: dict[str, Question] = {}
        self._sets: dict[int, tuple[Question, ...]] = {}
        self._turns: dict[type, tuple[Message, ...]] = {}

    def put_before(self, case: Case) -> Case:
        if isinstance(case, DecisionCase):
            if (key := repr(case.question)) not in self._decisions:
                self._decisions[key] = self._for_decision(case)
            return replace(case, question=self._decisions[key])
        if isinstance(case, LabelSetCase):
            if (shared := id(case.questions)) not in self._sets:
                self._sets[shared] = self._for_label_set(case)
            return replace(case, questions=self._sets[shared])
        if isinstance(case, ChatCase):
            if type(case) not in self._turns:
                self._turns[type(case)] = self._for_chat(case)
            return replace(case, shots=self._turns[type(case)])
        raise BadInput(f"the case {case.id} is of a kind that takes no shots: leave out --shots")

    def _for_decision(self, case: DecisionCase) -> Question:
        asked = case.question
        options = {_name(asked, option): option for option in asked.options}
        pool = [
            (label, each)
            for each in self._training
            if isinstance(each, DecisionCase) and each.label is not None and not each.images
            if (each.question.type, each.question.instructions) == (asked.type, asked.instructions)
            if (label := options.get(_name(each.question, each.label)))
        ]
        wanted = "the same question, one of its options as the label, and no image"
        chosen = self._choose(pool, lambda each: (each[0], each[1]), case, wanted)
        examples = tuple(Example(each.state, label) for label, each in chosen)
        self.used.append(examples)
        return replace(asked, examples=examples)

    def _for_label_set(self, case: LabelSetCase) -> tuple[Question, ...]:
        pool = [e for e in self._training if isinstance(e, LabelSetCase) and not e.images]
        chosen = self._choose(pool, lambda e: (as_text(e.labels), e), case, "a list of labels")
        self.used.append([[each.state, each.labels] for each in chosen])

        def examples(label: str) -> Iterator[Example]:
            for each in chosen:
                yield Example(each.state, "yes" if label in map(fold, each.labels) else "no")

        return tuple(replace(q, examples=(*examples(fold(q.label or "")),)) for q in case.questions)

    def _for_chat(self, case: ChatCase) -> tuple[Message, ...]:
        pool = [
            each
            for each in self._training
            if isinstance(each, ChatCase) and type(each) is type(case)
            if len(each.right) == 1 and each.right[0].text and not each.right[0].tool_calls
            # The reply that is made up to pass other checks is no example to follow.
            if not isinstance(each, CheckedCase) or _has_whole_answer(each)
            if all(turn.role == "system" for turn in each.earlier)
        ]
        wanted = "the same kind of answer, written out, and no earlier turns"
        chosen = self._choose(pool, lambda each: ("", each), case, wanted)
        self.used.append(
            [[e.prompt, [i.sha256 for i in e.images], e.right[0].text] for e in chosen]
        )
        pairs = ((Message("user", e.prompt, e.images), e.right[0].message()) for e in chosen)
        return tuple(turn for pair in pairs for turn in pair)

    def _choose(
        self, pool: list[T], parts: Callable[[T], tuple[str, Case]], case: Case, wanted: str
    ) -> list[T]:
        """Labels take turns. The choice follows the seed and the texts, not the file's order."""
        by_label: dict[str, dict[str, T]] = defaultdict(dict)
        for each in pool:
            label, example = parts(each)
            by_label[label].setdefault(digest([self._seed, _essence(example)]), each)
        turns = _in_turns(by_label, self._seed)
        if len(turns) < self._count:
            repeats = f"; {self.left_out:,} repeat a case and are left out" * bool(self.left_out)
            raise BadInput(
                f"--shots={self._count} needs as many training rows for the case {case.id}, and "
                f"there are {len(turns):,}: a row needs {wanted}{repeats}"
            )
        # Not in the order of the turns, which a model could carry on.
        return [each for _, each in sorted(turns[: self._count], key=lambda e: digest(e[0]))]


def _has_whole_answer(case: CheckedCase) -> bool:
    is_answered = case.marked or "answer" in case.checks
    return "equals" in case.checks or bool(is_answered and "contains" not in case.checks)


def _in_turns(by_label: Mapping[str, Mapping[str, T]], seed: int) -> list[tuple[str, T]]:
    ranked = [
        (turn, digest([seed, label]), key, rows[key])
        for label, rows in by_label.items()
        for turn, key in enumerate(sorted(rows))
    ]
    return [(key, row) for _, _, key, row in sorted(ranked, key=lambda each: each[:2])]


def _name(question: Question, option: str) -> str:
    """Levels are numbered within each file, so a level is known by its description."""
    is_level = question.type == "score"
    return fold(as_text(question.descriptions[int(option)]) if is_level else option)


def _essence(case: Case) -> str:
    """What a copy of a case keeps: its letters and its images."""
    if not isinstance(case, ChatCase | DecisionCase | LabelSetCase):
        return case.id
    text = case.prompt if isinstance(case, ChatCase) else as_text(case.state)
    return " ".join([letters_of(text) or text, *(image.sha256 for image in case.images)])


def letters_of(text: str) -> str:
    """With its digits, and in one case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
