"""The lines of a baseline, laid out so that a diff of two can be read.

First comes a line for each sample, with what a reviewer asks about: its label and its answer. What
only a gate reads follows in the same order. A model that moves every probability thus changes only
the first part's lines whose answer changed, and a row more or less changes one line in each part.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import astuple

from benchproof.gates.baseline_rows import Answer, BaselineRow, concealed
from benchproof.gates.packing import packed, unpacked
from benchproof.records import Outcome
from benchproof.records.record import Count

# What the loaders call a row that has no id of its own.
_BY_PLACE = re.compile(r"(case-|line-)([1-9][0-9]{0,8})")
_SCORES: dict[Outcome, float] = {"correct": 1.0, "wrong": 0.0}


class Sample(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A line of the first part. What it leaves out follows from the rest, or the line above."""

    suite: str | None = None
    # A later sample has that of the line above; else, `case-7` is followed by `case-8`.
    id: str | None = None
    sample: Count = 0
    label: str | list[str] | None = None
    # Where several labels can apply, those that were given.
    chosen: list[str] | None = None
    answer: str | list[str | None] | UnsetType | None = UNSET
    # Correct if the answer is the label, and else wrong.
    outcome: Outcome | None = None
    # 1 if correct, 0 if wrong, and else none.
    score: float | UnsetType | None = UNSET
    subject: str | None = None


class Options(Struct, forbid_unknown_fields=True):
    """A line between the parts. They are counted from 0."""

    options: list[str]


class Detail(Struct, array_like=True, forbid_unknown_fields=True):
    """A line of the second part."""

    item: str
    # For each answer: the number of its line of options, and their packed probabilities.
    probabilities: tuple[tuple[Count, str] | None, ...] = ()
    text: str | None = None


def lines_of(records: Iterable[BaselineRow], names: Mapping[str, str]) -> Iterator[object]:
    """`names` has the options that may be written as they are, by their hashes."""
    lists: dict[tuple[str, ...], int] = {}
    details: list[tuple[object, ...]] = []
    above = None
    for record in sorted(records, key=_in_file_order):
        yield _sample(record, above, names)
        odds = tuple(
            (lists.setdefault(tuple(given), len(lists)), packed(given.values())) if given else None
            for given in (answer.probabilities for answer in record.answers)
        )
        detail = astuple(Detail(record.item, odds if any(odds) else (), record.text))
        details.append(detail if record.text else detail[:-1])
        above = record
    yield from (Options([names.get(each, each) for each in options]) for options in lists)
    yield from details


def _in_file_order(record: BaselineRow) -> tuple[str, str, int, int]:
    found = _BY_PLACE.fullmatch(record.id)
    name, number = (found[1], int(found[2])) if found else (record.id, 0)
    return record.suite, name, number, record.sample


def _implied_id(above: BaselineRow | None, sample: int) -> str | None:
    if above is None or sample:
        return above.id if above else None
    found = _BY_PLACE.fullmatch(above.id)
    return f"{found[1]}{int(found[2]) + 1}" if found else None


def _implied_outcome(line: Sample) -> Outcome | None:
    if line.label is None:
        return None
    return "correct" if line.label in (line.answer, line.chosen) else "wrong"


def _sample(record: BaselineRow, above: BaselineRow | None, names: Mapping[str, str]) -> Sample:
    line = Sample(sample=record.sample, subject=record.subject)
    if above is None or above.suite != record.suite:
        line.suite, above = record.suite, None
    if record.id != _implied_id(above, record.sample):
        line.id = record.id
    if isinstance(record.label, tuple):
        line.label = [names.get(each, each) for each in record.label]
    elif record.label is not None:
        line.label = names.get(record.label, record.label)
    if record.chosen is not None:
        line.chosen = [names.get(each, each) for each in record.chosen]
    if said := [each.answer and names.get(each.answer, each.answer) for each in record.answers]:
        line.answer = said[0] if len(said) == 1 else said
    if record.outcome != _implied_outcome(line):
        line.outcome = record.outcome
    if record.score != _SCORES.get(record.outcome):
        line.score = record.score
    return line


class Reader:
    """Takes the lines after the header one by one. Raises `ValueError` at one that is wrong."""

    def __init__(self) -> None:
        self.records: list[BaselineRow] = []
        # The options that the file names, by their hashes.
        self.names: dict[str, str] = {}
        self._samples: list[Sample] = []
        self._lists: list[list[str]] = []

    @property
    def lacks_details(self) -> bool:
        return len(self.records) < len(self._samples)

    def add(self, line: bytes) -> None:
        if line.startswith(b'{"options"'):
            self._lists.append(self._hidden(msgspec.json.decode(line, type=Options).options))
        elif not line.startswith(b"["):
            self._samples.append(msgspec.json.decode(line, type=Sample))
        elif not self.lacks_details:
            raise ValueError("no line above gives its answer")
        else:
            detail = msgspec.json.decode(line, type=Detail)
            self.records.append(self._record(self._samples[len(self.records)], detail))

    def _record(self, line: Sample, detail: Detail) -> BaselineRow:
        above = self.records[-1] if self.records and line.suite is None else None
        suite = above.suite if above else line.suite
        id = _implied_id(above, line.sample) if line.id is None else line.id
        if suite is None or id is None or not (outcome := line.outcome or _implied_outcome(line)):
            raise ValueError("its line in the first part lacks a suite, an id or an outcome")
        said = line.answer if isinstance(line.answer, list) else [line.answer]
        texts = [each and self._hide(each) for each in said if each is not UNSET]
        odds = [each and self._odds(*each) for each in detail.probabilities] or [None] * len(texts)
        label = line.label
        return BaselineRow(
            *(suite, id, line.sample, outcome),
            score=_SCORES.get(outcome) if line.score is UNSET else line.score,
            answers=tuple(Answer(*each) for each in zip(texts, odds, strict=True)),
            item_sha256=detail.item,
            text=detail.text,
            subject=line.subject,
            label=self._sorted(label) if isinstance(label, list) else label and self._hide(label),
            chosen=None if line.chosen is None else self._sorted(line.chosen),
        )

    def _odds(self, number: int, text: str) -> dict[str, float]:
        if number >= len(self._lists):
            raise ValueError("it refers to a line of options that is not there")
        options = self._lists[number]
        return dict(zip(options, unpacked(text, len(options)), strict=True))

    def _sorted(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(sorted(self._hidden(names)))

    def _hidden(self, names: Sequence[str]) -> list[str]:
        return list(map(self._hide, names))

    def _hide(self, name: str) -> str:
        if (hidden := concealed(name)) != name:
            self.names[hidden] = name
        return hidden
