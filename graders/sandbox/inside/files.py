"""Keeps the /tmp of two processes alike. Neither sees the other's, so changes cross as data."""

import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import FileIO
from os import chmod, lstat, mkdir, readlink, rmdir, scandir, stat_result, symlink, unlink
from time import time_ns
from typing import Any, NamedTuple

_ROOT = "/tmp"
# File times are coarse, so a file that was written this lately may change and keep its time.
_SETTLED_NS = 50_000_000


class _Entry(NamedTuple):
    mode: int
    # Of a file or a link. None if it cannot be read.
    content: Any


class Files:
    """`wanted` says whether to take a new entry of /tmp itself, by its name."""

    def __init__(self, wanted: Callable[[str], bool], note_limit: Callable[[str], None]) -> None:
        self._wanted = wanted
        self._note_limit = note_limit
        self._entries: dict[str, _Entry] = {}
        self._settled: dict[str, tuple[int, int]] = {}

    def collect(self) -> object:
        old, self._entries = self._entries, dict(self._walk(_ROOT))
        gone = [(path, None, None) for path in reversed(old) if path not in self._entries]
        new = [(path, *entry) for path, entry in self._entries.items() if old.get(path) != entry]
        return (*gone, *new) or None

    def _walk(self, folder: str) -> Iterator[tuple[str, _Entry]]:
        with suppress(OSError):
            for path in sorted(each.path for each in scandir(folder)):
                facts = lstat(path)
                yield path, _Entry(facts.st_mode, self._content(path, facts))
                if stat.S_ISDIR(facts.st_mode):
                    yield from self._walk(path)

    def _content(self, path: str, facts: stat_result) -> object:
        if stat.S_ISLNK(facts.st_mode):
            return readlink(path)
        if not stat.S_ISREG(facts.st_mode):
            return None
        version = (facts.st_ino, facts.st_ctime_ns)
        if self._settled.get(path) == version and path in self._entries:
            return self._entries[path].content
        if time_ns() - facts.st_ctime_ns > _SETTLED_NS:
            self._settled[path] = version
        with suppress(OSError), FileIO(path) as file:
            return file.readall()
        return None

    def apply(self, change: Any) -> None:
        for path, mode, content in change:
            _, root, top, *below = path.split("/")
            if f"/{root}" != _ROOT or ".." in (top, *below):
                raise ValueError("not a path in /tmp")
            if f"{_ROOT}/{top}" not in self._entries and not self._wanted(top):
                self._note_limit(f"the code wrote {path}, which the tests neither open nor name")
                continue
            try:
                self._put(path, mode, content)
            except OSError as fault:
                self._note_limit(f"a file could not be copied: {fault}")
        self._entries = dict(self._walk(_ROOT))

    def _put(self, path: str, mode: int | None, content: Any) -> None:
        old = self._entries.pop(path, None)
        # A file is written in place, for whoever holds it open.
        if old and (not mode or stat.S_ISLNK(mode) or stat.S_IFMT(old.mode) != stat.S_IFMT(mode)):
            (rmdir if stat.S_ISDIR(old.mode) else unlink)(path)
            old = None
        if mode is None:
            return
        self._entries[path] = _Entry(mode, content)
        if stat.S_ISLNK(mode):
            symlink(content, path)
            return
        if stat.S_ISDIR(mode):
            if not old:
                mkdir(path)
        elif not old or content not in (None, old.content):
            with FileIO(path, "w") as file:
                file.write(content or b"")
        chmod(path, stat.S_IMODE(mode))
