"""One case file while it is read: its cases so far, its faults, and what its cases share."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from benchproof.core.cases import Case, Source
from benchproof.core.chat import Message
from benchproof.core.chat_cases import ChatCase
from benchproof.core.errors import BadInput
from benchproof.core.images import Image, ImageFile
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import Question
from benchproof.loaders.files import Faults
from benchproof.loaders.row_values import read_name
from benchproof.loaders.slicing import Slicing
from benchproof.loaders.unread import Unread

if TYPE_CHECKING:
    from benchproof.loaders.documents import Documents


class Cases(list[Case]):
    """A file's cases. `unread` is a line that names its spare keys or columns, if it has any."""

    unread: str | None = None
    spare: tuple[str, ...] = ()


class CaseFile:
    def __init__(
        self,
        path: Path,
        suite: str,
        pdf: str | None = None,
        answer_form: str | None = None,
        slice_by: Sequence[str] = (),
    ) -> None:
        self.path = path
        self.given: object = None
        self.suite = suite
        self.faults = Faults(path)
        self.answer_form = answer_form
        self.slicing = Slicing(slice_by)
        self.unread = Unread(self.faults, self.slicing.names)
        self._pdf = pdf
        self._cases = Cases()
        self._material: dict[int, tuple[tuple[Message, ...], tuple[Image, ...]]] = {}
        self._lines: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._questions: dict[tuple[object, str], Question] = {}
        self._slices: dict[tuple[str, str], Mapping[str, str]] = {}
        self._images: dict[str, Image] = {}

    @cached_property
    def documents(self) -> "Documents":
        from benchproof.loaders.documents import Documents

        return Documents(self.path.parent, self._pdf)

    def set_material(
        self, line: int, earlier: tuple[Message, ...], images: tuple[Image, ...]
    ) -> None:
        """What `add` is to put around the prompt of this line's case, whichever kind it is."""
        self._material[line] = earlier, images

    def claim(self, line: int, kind: str, name: str) -> None:
        """Take a name that no other line may have."""
        lines = self._lines[kind]
        if name in lines:
            raise BadInput(f"the {kind} {name!r} is already used on line {lines[name]}")
        lines[name] = line

    def add(self, line: int, case: Case) -> None:
        self.claim(line, "id", case.id)
        if line in self._material and isinstance(case, ChatCase):
            earlier, images = self._material.pop(line)
            case = replace(case, earlier=earlier, images=case.images + images)
        # The case is new, and a copy would double what it costs to make.
        object.__setattr__(case, "read_from", Source(self.path, line, self.given))
        self._cases.append(case)

    def question(self, build: Callable[..., Question], *source: Json) -> Question:
        """`build(*source)`, as one object for all the rows that repeat it."""
        key = (build, repr(source))  # Unlike ==, repr tells one order of options from another.
        if key not in self._questions:
            self._questions[key] = build(*source)
        return self._questions[key]

    def slices(self, task: str, kind: str) -> Mapping[str, str]:
        return self._slices.setdefault((task, kind), {"task": task, "type": kind})

    def identity(
        self, line: int, row: JsonObject, kind: str, task: str | None = None
    ) -> JsonObject:
        """The fields that every case has, for one that is a whole row."""
        return {
            "id": read_name(row, "id") or f"line-{line}",
            "suite": self.suite,
            "group": read_name(row, "group"),
            "slices": self.slices(task or read_name(row, "task") or kind, kind),
        }

    def image(self, name: str) -> Image:
        if name not in self._images:
            self._images[name] = ImageFile(self.path.parent / name)
        return self._images[name]

    def sort(self) -> None:
        """Put the cases in the order of their lines."""
        self._cases.sort(key=lambda case: self._lines["id"][case.id])

    def finish(self) -> Cases:
        self.faults.raise_any()
        if not self._cases:
            raise BadInput(f"{self.path} holds no cases")
        if self.slicing.names:
            self._cases[:] = self.slicing.sliced(self._cases, self._lines["id"], self.path)
        self._cases.unread, self._cases.spare = self.unread.note(), tuple(self.unread.spare)
        return self._cases
