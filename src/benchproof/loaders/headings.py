"""`--columns`: the names of a file that has no header, or new names for some of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.spelling import fold
from benchproof.loaders.spreadsheets import Columns, HeaderFinder, Row


@dataclass(frozen=True)
class Headings:
    names: tuple[str, ...] = ()
    # The old name, folded, and the new one.
    renamed: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, given: Sequence[str]) -> "Headings":
        pairs = [[part.strip() for part in each.split("=")] for each in given]
        is_once = len({fold(pair[0]) for pair in pairs}) == len(pairs)
        if not is_once or not all(map(all, pairs)) or {*map(len, pairs)} not in ({1}, {2}, set()):
            raise BadInput(
                "--columns names each column once: as text,label for a file with no header, "
                "or as OLD=NEW to rename some"
            )
        if pairs and len(pairs[0]) == 2:
            return cls(renamed=tuple((fold(old), new) for old, new in pairs))
        return cls(tuple(name for (name,) in pairs))

    def rename(self, names: Iterable[str]) -> list[str]:
        new = dict(self.renamed)
        return [new.get(fold(name), name) for name in names] if new else list(names)

    def check_renamed(self, names: Iterable[str]) -> None:
        found = [name for name in map(fold, names) if name]
        for old, _ in self.renamed:
            if old not in found:
                raise BadInput(f"--columns renames `{old}`, which is not among {found}")

    def record(self, value: Json) -> JsonObject:
        if isinstance(value, dict):
            if self.names:
                raise BadInput("its values have names: rename them with --columns=OLD=NEW")
            row = dict(zip(self.rename(value), value.values(), strict=True))
            if len(row) < len(value):
                raise BadInput("--columns gives two keys one name: rename the other too")
            return row
        if not isinstance(value, list):
            raise BadInput(f"a case is an object, not {value!r:.60}")
        if len(value) != len(self.names):
            raise BadInput(
                f"it is a list of {len(value)} values: name each, as in --columns=text,label"
            )
        return dict(zip(self.names, value, strict=True))


@dataclass(frozen=True)
class WithHeadings(HeaderFinder):
    """A header that the user gave is on line 0."""

    finder: HeaderFinder
    headings: Headings

    def likeness(self, cells: Sequence[str]) -> tuple[float, int]:
        return self.finder.likeness(self.headings.rename(cells))

    def header_among(self, rows: Iterable[Row]) -> Row:
        names = self.headings.names
        return (0, list(names)) if names else super().header_among(rows)

    def columns(self, header: Sequence[str]) -> Columns:
        self.headings.check_renamed(header)
        columns = self.finder.columns(self.headings.rename(header))
        return replace(columns, written=tuple(map(fold, header)))
