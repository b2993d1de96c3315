"""`--slice-by`: columns whose values each get scores of their own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from benchproof.core.cases import Case
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, as_text, encodable
from benchproof.loaders.spelling import fold, usual_spellings

BLANK = "(blank)"
# The manifest holds the scores of each, and is to hold no case text.
MAX_VALUES = 500


class Slicing:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = {fold(name): name for name in names}
        self._columns: dict[str, str] = {}
        self._cells: dict[str, dict[int, str]] = {name: {} for name in names}

    def note(self, line: int, cells: Iterable[tuple[str, Json]]) -> None:
        for column, cell in cells:
            if column not in self._columns:
                self._columns[column] = self.names.get(fold(column), "")
            if (name := self._columns[column]) and cell is not None:
                if isinstance(cell, list | dict):
                    raise BadInput(f"`{column}` holds several values, and --slice-by needs one")
                text = str(cell) if isinstance(cell, Decimal) else as_text(cell)
                self._cells[name][line] = encodable(text)

    def sliced(self, cases: Sequence[Case], lines: Mapping[str, int], path: Path) -> list[Case]:
        """`lines` has the line of each id. Spellings of one name are one slice."""
        values = {name: self._values(name, path) for name in self.names.values()}

        def of(line: int) -> dict[str, str]:
            return {name: each.get(line) or BLANK for name, each in values.items()}

        return [replace(case, slices={**case.slices, **of(lines[case.id])}) for case in cases]

    def _values(self, name: str, path: Path) -> dict[int, str]:
        if name not in self._columns.values():
            columns = [*filter(None, self._columns)]
            raise BadInput(f"--slice-by={name} is not among the columns of {path}: {columns}")
        usual = usual_spellings(self._cells[name].values())
        if (count := len({*usual.values()})) > MAX_VALUES:
            raise BadInput(
                f"--slice-by={name} would make {count} slices, and the limit is {MAX_VALUES}"
            )
        return {line: usual[cell] for line, cell in self._cells[name].items()}
