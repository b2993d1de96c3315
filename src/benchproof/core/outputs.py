"""Files that an option names. A slip in the name must not cost a file of the user's."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from benchproof.core.atomic import replacing
from benchproof.core.errors import BadInput

_HEAD_BYTES = 4096
_EVIDENCE = (".manifest.json", ".raw")


@dataclass(frozen=True)
class Output:
    name: str
    example: str
    # A pattern for the start of every file of this kind, also as earlier versions wrote it.
    start: bytes


BASELINE = Output("baseline", "NAME.baseline.jsonl", rb'\s*\{\s*"baseline_format"')
FAILURES = Output("list of failures", "failures.jsonl", rb'\{"lane": ".*?", "suite": ')
JUNIT = Output("JUnit file", "junit.xml", rb"(<\?xml[^>]*>)?\s*<testsuite")
REPORT = Output("report", "report.html", rb"(?s)\s*<!doctype html>.* \xc2\xb7 benchproof</title>")
JOB_SUMMARY = Output("job summary", "summary.md", rb"\s*## benchproof: ")


def check_output(path: Path, kind: Output) -> None:
    """It may be new, empty, a stream such as /dev/stdout, or an earlier output of this kind."""
    with _explained(path, kind):
        if path.is_dir() or path.name.endswith(_EVIDENCE):
            raise BadInput(
                f"a {kind.name} cannot be written to {path}: name a file such as {kind.example}"
            )
        if not path.is_file():
            return
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    if head and not re.match(kind.start, head.removeprefix(b"\xef\xbb\xbf")):
        raise BadInput(
            f"{path} is not a {kind.name} that benchproof wrote, so it is left alone: "
            "name another file, or delete this one"
        )


def check_appendable(path: Path) -> None:
    """A job summary may follow other prose, as in a CI job's own file. It would spoil data."""
    if path.suffix.lower() not in ("", ".md", ".markdown", ".txt"):
        check_output(path, JOB_SUMMARY)


@contextmanager
def writing(path: Path, kind: Output) -> Iterator[BinaryIO]:
    """A reader of `path` sees the old file or the new one, never a part."""
    check_output(path, kind)
    with _explained(path, kind):
        if path.exists() and not path.is_file():
            with path.open("wb") as stream:
                yield stream
            return
        # A link stays a link.
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft, draft.open("wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file


@contextmanager
def _explained(path: Path, kind: Output) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as fault:
        raise BadInput(f"cannot write the {kind.name} {path}: {fault.strerror}") from None
