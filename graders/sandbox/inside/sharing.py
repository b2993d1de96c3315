"""What tests and a solution would have in common in one process, kept alike between two.

A sample gets only the parts that its tests could notice.
"""

import os
import random
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from os import chdir, environ, getcwd
from types import ModuleType
from typing import TYPE_CHECKING, Any

from benchproof.graders.sandbox.inside.files import Files

if TYPE_CHECKING:
    from benchproof.graders.sandbox.inside.link import Link, Part

_ABSENT = object()
# Below every real level, so that the tests' side decides what is logged.
_UNSET_LEVEL = 1


class Setting:
    """`write` is None on a side that takes no such change from the other."""

    def __init__(self, read: Callable[[], object], write: Callable[[Any], object] | None) -> None:
        self._read, self._write = read, write
        self._last = read()

    def collect(self) -> object:
        last, self._last = self._last, self._read()
        return None if last == self._last else self._last

    def apply(self, change: Any) -> None:
        if self._write:
            self._write(change)
            self._last = self._read()


class Events:
    """Things that happen on one side and are done again on the other, in order."""

    def __init__(self, do: Callable[..., object] | None = None) -> None:
        self._do = do
        self._waiting: list[tuple[object, ...]] = []

    def add(self, *event: object) -> None:
        self._waiting.append(event)

    def collect(self) -> object:
        waiting, self._waiting = self._waiting, []
        return tuple(waiting) or None

    def apply(self, change: Any) -> None:
        for event in change if self._do else ():
            self._do(*event)  # type: ignore[misc]


def resolve(path: str) -> Any:
    """The module, or the thing in one, that a dotted name means."""
    first, *rest = path.split(".")
    found = import_module(first)
    for name in rest:
        if isinstance(found, ModuleType) and not hasattr(found, name):
            import_module(f"{found.__name__}.{name}")
        found = getattr(found, name)
    return found


class Patches:
    """The tests' side: it sees which of these names they replace in these modules and classes."""

    def __init__(self, paths: list[str], words: frozenset[str]) -> None:
        self._watched: list[list[Any]] = []
        for path in paths:
            with suppress(ImportError, AttributeError):
                if isinstance(owner := resolve(path), ModuleType | type):
                    for name in sorted(words.intersection(dir(owner))):
                        first = vars(owner).get(name, _ABSENT)
                        self._watched.append([path, name, vars(owner), first, first])

    def collect(self) -> object:
        changes = []
        for watched in self._watched:
            path, name, names, first, last = watched
            if (now := names.get(name, _ABSENT)) is not last:
                watched[-1] = now
                changes.append(
                    (path, name) if now is first or now is _ABSENT else (path, name, now)
                )
        return tuple(changes) or None

    def apply(self, change: Any) -> None:
        raise ValueError("a solution patches nothing for the tests")


class _Outlet:
    """A stream of the tests. What is written to it goes with the next message."""

    def __init__(self, stream: Any, written: Events) -> None:
        self._stream, self._written = stream, written

    def write(self, text: str) -> int:
        self._written.add(self._stream, str.__str__(text))
        return len(text)

    def flush(self) -> None:
        self._written.add(self._stream, None)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _write(stream: Any, text: str | None) -> None:
    if text is None:
        stream.flush()
    else:
        stream.write(text)


def _patcher(written: Events) -> Callable[..., None]:
    originals: dict[tuple[int, str], object] = {}

    def patch(path: str, name: str, value: object = _ABSENT) -> None:
        owner = resolve(path)
        original = originals.setdefault((id(owner), name), vars(owner).get(name, _ABSENT))
        if value is _ABSENT:
            value = original
        elif owner is sys and name in ("stdout", "stderr") and value is not None:
            value = _Outlet(value, written)
        if value is not _ABSENT:
            setattr(owner, name, value)
        elif name in vars(owner):
            delattr(owner, name)

    return patch


def _set_environment(pairs: Any) -> None:
    environ.clear()
    environ.update(pairs)


def _folder() -> str | None:
    with suppress(OSError):
        return getcwd()
    return None


def _enter(folder: str) -> None:
    with suppress(OSError):
        chdir(folder)


def _precision() -> object:
    context = import_module("decimal").getcontext()
    return context.prec, context.rounding


def _set_precision(precision: Any) -> None:
    context = import_module("decimal").getcontext()
    context.prec, context.rounding = precision


def _log(name: str, is_enabled: bool, *record: Any) -> None:
    logger = import_module("logging").getLogger(None if name == "root" else name)
    level, text, error = record
    if is_enabled or logger.isEnabledFor(level):
        raised = (type(error), error, None) if isinstance(error, BaseException) else None
        logger.handle(logger.makeRecord(name, level, "solution.py", 0, text, (), raised))


def _send_logs(logs: Events) -> None:
    logging = import_module("logging")
    logging.root.setLevel(_UNSET_LEVEL)
    own = logging.Logger.callHandlers

    def call_handlers(logger: Any, record: Any) -> None:
        is_enabled = logger.getEffectiveLevel() != _UNSET_LEVEL
        error = record.exc_info[1] if record.exc_info else None
        logs.add(record.name, is_enabled, record.levelno, record.getMessage(), error)
        if logger.hasHandlers() and (is_enabled or record.levelno >= logging.WARNING):
            own(logger, record)

    logging.Logger.callHandlers = call_handlers


def _settings(shares: list[str], link: "Link", *, of_tests: bool) -> dict[str, "Part"]:
    parts: dict[str, Part] = {}
    if "files" in shares:
        parts["folder"] = Setting(_folder, _enter)
    if "environment" in shares:
        parts["environment"] = Setting(lambda: tuple(os.environ.items()), _set_environment)
    if "arguments" in shares:
        write = None if of_tests else lambda words: setattr(sys, "argv", list(words))
        parts["arguments"] = Setting(lambda: tuple(sys.argv), write)
    if "depth" in shares:
        parts["depth"] = Setting(sys.getrecursionlimit, None if of_tests else sys.setrecursionlimit)
    if "precision" in shares:
        parts["precision"] = Setting(_precision, None if of_tests else _set_precision)
    return parts


def of_tests(link: "Link", job: dict[str, Any]) -> dict[str, "Part"]:
    shares, parts = job["shares"], dict[str, Any]()
    if "files" in shares:
        named = job["file_names"]
        parts["files"] = Files(lambda name: named is None or name in named, link.note_limit)
    if "seed" in shares:
        parts["seed"] = seeds = Events()
        seed = random.seed

        def seed_both(*args: Any, **keywords: Any) -> None:
            seed(*args, **keywords)
            seeds.add(random.getstate())

        random.seed = seed_both
    if "patches" in shares:
        parts["patches"] = Patches(job["patchable"], frozenset(job["words"]))
        parts["written"] = Events(_write)
    if "logs" in shares:
        parts["logs"] = Events(_log)
    if "warnings" in shares:
        link.operations["warn"] = lambda warning: warnings.warn(warning, stacklevel=1)
    if "loop" in shares:
        parts["loop"] = Setting(link.loops().is_running, None)
    return parts | _settings(shares, link, of_tests=True)


def of_solution(link: "Link", shares: list[str]) -> dict[str, "Part"]:
    parts: dict[str, Any] = {}
    if "files" in shares:
        parts["files"] = Files(lambda _: True, link.note_limit)

        def keep_times(path: Any, *_: object, **__: object) -> None:
            """The sandbox refuses to set them, which would stop `copy2` and `copytree`."""
            os.lstat(path)
            link.note_limit("the code sets the times of a file, which the sandbox refuses")

        os.utime = keep_times
    if "seed" in shares:
        parts["seed"] = Events(random.setstate)
    if "patches" in shares:
        parts["written"] = Events()
        parts["patches"] = Events(_patcher(parts["written"]))
    if "logs" in shares:
        parts["logs"] = Events()
        _send_logs(parts["logs"])
    if "warnings" in shares:
        warnings.simplefilter("always")
        warnings.showwarning = lambda warning, *_, **__: link.ask("warn", warning)
    if "loop" in shares:
        parts["loop"] = Setting(lambda: None, lambda now: link.loops().pose_as_running(now))
    return parts | _settings(shares, link, of_tests=False)
