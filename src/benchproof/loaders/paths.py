"""The file that a cell names, as written on any system."""

import os
import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from benchproof.core.errors import BadInput


class Paths:
    """Gives each file one name, so that two spellings of it cannot count as two documents."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def name(self, cell: object) -> str:
        """The path from the folder. Windows and macOS ignore letter case, and so does this."""
        if isinstance(cell, str) and not cell.strip():
            raise BadInput("the row names no file")
        if not isinstance(cell, str) or "\0" in cell:
            raise BadInput(f"the file must be a path, relative to this file, not {cell!r:.80}")
        found = PurePosixPath()
        for part in PurePosixPath(cell.strip().replace("\\", "/")).parts:
            alike = self._listing(self._folder / found).get(_folded(part), [])
            found /= alike[0] if len(alike) == 1 else part
        # Explorer's "Copy as path" adds the quotes.
        if PureWindowsPath(cell.strip(' "')).drive and not os.path.exists(self._folder / found):
            raise BadInput(
                f"{cell.strip()} is on a drive that is not here, or does not exist: "
                f"write its path from {self._folder.resolve().name}/, the folder of this file"
            )
        return str(found)

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            with suppress(OSError):  # Opening the file says what is wrong.
                for each in folder.iterdir():
                    self._listings[folder][_folded(each.name)].append(each.name)
        return self._listings[folder]


def _folded(name: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).lower()
