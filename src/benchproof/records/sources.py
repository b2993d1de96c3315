"""One hash for a user's code: some files, what they import of the project, and files they name."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from benchproof.core.downloads import text_sha256
from benchproof.core.hashes import quick_sha256
from benchproof.core.json_types import digest

WEIGHTS = re.compile(
    r".*\.(?:safetensors|gguf|onnx|bin|pt|pth|ckpt|pkl|pickle|joblib|npz|h5|keras|tflite)", re.I
)
# Not every file that code names: it may write its log or its cache to one.
_WORDING = re.compile(
    r".*\.(?:jinja2?|j2|prompt)|.*(?:prompt|template|instruction).*\.(?:txt|md|ya?ml|toml)", re.I
)


@cache
def is_built_in(path: Path) -> bool:
    return path.resolve().is_relative_to((Path(__file__).parents[1] / "suites").resolve())


def with_conftests(tests: Iterable[Path], root: Path) -> set[Path]:
    files = set(tests)
    folders = {each for path in files for each in path.parents if each.is_relative_to(root)}
    return files | {path for each in folders if (path := each / "conftest.py").is_file()}


def code_sha256(files: Iterable[Path], project: Path) -> str:
    """Equal wherever the project lies. Imports are read, not run, so their order plays no part."""
    waiting = {path.resolve() for path in files}
    homes = {project.resolve(), *map(_import_root, waiting)}
    listed = (Path(each).resolve() for each in sys.path)
    roots = homes | {each for each in listed if any(map(each.is_relative_to, homes))}
    roots = {each for each in roots if _is_own(each)}
    hashes: dict[Path, str] = {}
    while waiting:
        path = waiting.pop()
        hashes[path] = (quick_sha256 if WEIGHTS.fullmatch(path.name) else text_sha256)(path)
        if path.suffix == ".py" and _is_own(path):
            waiting |= {each.resolve() for each in _used_by(path, roots, project)} - hashes.keys()
    return digest(sorted(hashes.values()))


def _is_own(path: Path) -> bool:
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not is_installed and not path.is_relative_to(Path(os.__file__).resolve().parent)


def _import_root(path: Path) -> Path:
    return next(each for each in path.parents if not (each / "__init__.py").is_file())


def _used_by(path: Path, roots: set[Path], project: Path) -> Iterator[Path]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            files = filter(os.path.isfile, _candidates(node, path, roots, project))
            yield from (each for each in files if os.access(each, os.R_OK))


def _candidates(node: ast.AST, path: Path, roots: set[Path], project: Path) -> Iterator[Path]:
    match node:
        case ast.Import(names=names):
            for alias in names:
                yield from _modules(alias.name, roots)
        case ast.ImportFrom(module=module, names=names, level=level):
            for alias in names:
                name = ".".join(filter(None, (module, alias.name)))
                yield from _modules(name, path.parents[level - 1 : level] if level else roots)
        case ast.Constant(value=str(name)) if len(name) < 256:
            if WEIGHTS.fullmatch(name) or _WORDING.fullmatch(name):
                yield from (each / os.path.expanduser(name) for each in (path.parent, project))


def _modules(name: str, roots: Iterable[Path]) -> Iterator[Path]:
    """Each file that importing `name` could run."""
    parts = name.split(".")
    for folder in roots if parts[0] != "benchproof" else ():
        for part in parts:
            yield folder / f"{part}.py"
            folder /= part
            yield folder / "__init__.py"
