"""How a gate speaks of an option. Its words go into manifests, which hold no case text."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property

from benchproof.gates.baseline_rows import HASHED, BaselineRow, Label, concealed
from benchproof.gates.gate import ReadRows
from benchproof.records import Row
from benchproof.stats.labels import FEWEST_SHARING

_LABEL = re.compile(r"[a-z0-9_.-]{1,32}")
_Options = tuple[str, ...]


def options_of(row: Row) -> list[_Options]:
    """The choices that it was given. One that cannot be named is numbered by its place here."""
    questions = (call.request.get("question", {}) for call in row.own_calls)
    return sorted({tuple(each["criteria"]) for each in questions if each.get("type") == "choice"})


def numbered(place: int) -> str:
    return f"option {place}"


class OptionNames:
    """Reads the run's rows only once a gate has something to name.

    `known` gives the names in the baseline, for an option that the run no longer has.
    """

    def __init__(self, read_rows: ReadRows, known: Callable[[], Mapping[str, str]] = dict) -> None:
        self._read_rows, self._known = read_rows, known

    def shared(self) -> dict[str, str]:
        """The labels that so many cases have that they tell nothing of one, by their hashes."""
        counts = self._read[1]
        return {concealed(name): name for name in counts if counts[name] >= FEWEST_SHARING}

    def of(self, suite: str, id: str, answer: str) -> str:
        """For a sentence. `answer` is as a baseline keeps it."""
        name, is_its_own = self._name((suite, id), answer)
        return repr(name) if is_its_own else name

    def bare(self, suite: str, id: str, answer: str) -> str:
        return self._name((suite, id), answer)[0]

    def quoted(self, row: BaselineRow | None, label: Label | None) -> str:
        """As `of`, for one of this run's rows, or for a case that it does not have."""
        if label is None:
            return "no answer"
        suite, id = (row.suite, row.id) if row else ("", "")
        return ", ".join(self.of(suite, id, each) for each in _several(label)) or "no label"

    def plain(self, row: BaselineRow | None, label: Label | None) -> str | None:
        """As `quoted`, for a field of its own."""
        if label is None:
            return None
        case = (row.suite, row.id) if row else ("", "")
        return ", ".join(self.bare(*case, each) for each in _several(label))

    def _name(self, case: tuple[str, str], answer: str) -> tuple[str, bool]:
        if not answer.startswith(HASHED):
            return answer, True
        if answer in self._labels:
            return self._labels[answer], True
        for options in self._read[0].get(case, ()):
            for place, option in enumerate(options, 1):
                if concealed(option) == answer:
                    return (option, True) if _LABEL.fullmatch(option) else (numbered(place), False)
        return f"#{answer.removeprefix(HASHED)[:8]}", False

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {**self._known(), **self.shared()}

    @cached_property
    def _read(self) -> tuple[dict[tuple[str, str], list[_Options]], Counter[str]]:
        """Each case's choices, and how many cases have each name."""
        asked: dict[tuple[str, str], list[_Options]] = {}
        copies: dict[_Options, _Options] = {}
        counts = Counter[str]()
        for row in self._read_rows():
            if (case := (row.suite, row.id)) not in asked:
                asked[case] = [copies.setdefault(each, each) for each in options_of(row)]
                among = (
                    grade.facts["among"] for grade in row.grades if grade.grader == "label_set"
                )
                golds = (grade.gold for grade in row.grades if grade.grader == "option")
                counts.update(set(filter(None, golds)).union(*asked[case], *among))
        return asked, counts


def _several(label: Label) -> tuple[str, ...]:
    return (label,) if isinstance(label, str) else label
