"""One case file while it is read: its cases so far, its faults, and what its cases share."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from benchproof.cases.case import Case
from benchproof.cases.files import Faults
from benchproof.errors import BadInput
from benchproof.images import Image, ImageFile
from benchproof.plain import Json
from benchproof.questions import Question


class Reading:
    def __init__(self, path: Path, suite: str) -> None:
        self.path = path
        self.suite = suite
        self.faults = Faults(path)
        self._cases: list[Case] = []
        self._lines: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._questions: dict[tuple[object, str], Question] = {}
        self._slices: dict[tuple[str, str], Mapping[str, str]] = {}
        self._images: dict[str, Image] = {}

    def claim(self, line: int, kind: str, name: str) -> None:
        """Take a name that no other line may have."""
        lines = self._lines[kind]
        if name in lines:
            raise BadInput(f"the {kind} {name!r} is already used on line {lines[name]}")
        lines[name] = line

    def add(self, line: int, case: Case) -> None:
        self.claim(line, "id", case.id)
        self._cases.append(case)

    def question(self, build: Callable[..., Question], *source: Json) -> Question:
        """`build(*source)`, as one object for all the rows that repeat it."""
        key = (build, repr(source))  # Unlike ==, repr tells one order of options from another.
        if key not in self._questions:
            self._questions[key] = build(*source)
        return self._questions[key]

    def slices(self, task: str, kind: str) -> Mapping[str, str]:
        return self._slices.setdefault((task, kind), {"task": task, "type": kind})

    def image(self, name: str) -> Image:
        if name not in self._images:
            self._images[name] = ImageFile(self.path.parent / name)
        return self._images[name]

    def sort(self) -> None:
        """Put the cases in the order of their lines."""
        self._cases.sort(key=lambda case: self._lines["id"][case.id])

    def finish(self) -> list[Case]:
        self.faults.raise_any()
        if not self._cases:
            raise BadInput(f"{self.path} holds no cases")
        return self._cases
