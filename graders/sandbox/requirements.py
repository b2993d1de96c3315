"""What a case's tests could notice of the solution beyond its results, read from their words."""

import ast
import re
import sys
from typing import Any

_OPENING = {"open", "pathlib", "tempfile", "shutil", "glob", "mkdir", "makedirs", "sqlite3"}
_OPENING |= {"zipfile", "tarfile", "shelve", "dbm", "filecmp", "FileHandler"}
_PATCHING = {"patch", "setattr", "redirect_stdout", "redirect_stderr"}
# Each thing that the two processes can share, and the words by which tests ask for it.
_SHARED = {
    "files": {"os", *_OPENING},
    "environment": {"environ"},
    "arguments": {"argv"},
    "depth": {"setrecursionlimit"},
    "precision": {"getcontext", "setcontext", "localcontext"},
    "seed": {"seed"},
    "patches": _PATCHING,
    "logs": {"logging", "assertLogs", "assertNoLogs"},
    "warnings": {"warnings", "assertWarns", "assertWarnsRegex"},
    "loop": {"asyncio", "IsolatedAsyncioTestCase"},
}
# What tests can use, but only in their own process.
_UNSHARED = {"weakref", "gc", "modules", "setlocale", "tzset", "getsizeof", "subprocess", "runpy"}
_UNSHARED |= {"multiprocessing", "ProcessPoolExecutor", "umask", "setstate", "isabstract"}
# The same, for words that are not reached through a module. A copied file has its own times.
_UNSHARED_WORDS = {"globals", "Class.__dict__", "metaclass", "samefile", "st_ino", "st_nlink"}
_UNSHARED_WORDS |= {f"{prefix}{kind}time" for prefix in ("get", "st_") for kind in "acm"}
_EXITS = {"SystemExit", "KeyboardInterrupt", "GeneratorExit", "CancelledError", "StopIteration"}
_DOTTED = re.compile(r"[A-Za-z_]\w{0,80}(?:\.\w{1,80}){0,6}")


def requirements_of(tree: ast.Module) -> dict[str, Any]:
    words, read, paths, texts = set[str](), set[str](), set[str](), set[str]()
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=value):
                if isinstance(value, str):
                    texts.add(value)
            case ast.Name(id=name, ctx=use):
                (read if isinstance(use, ast.Load) else words).add(name)
            case ast.Attribute(attr=name, ctx=use):
                words |= {name} if isinstance(use, ast.Load) else {name, "setattr"}
                paths.add(path := _path(node))
                if name == "__dict__" and path[0].isupper():
                    words.add("Class.__dict__")
            case ast.keyword(arg=str(name)):
                words.add(name)
            case ast.Import(names=names):
                paths |= {each.name for each in names}
            case ast.ImportFrom(module=module, names=names):
                paths |= {f"{module}.{each.name}" for each in names}
    if "patch" in words | read or "setattr" in read:
        paths |= set(filter(_DOTTED.fullmatch, texts)) - sys.stdlib_module_names
    modules = {path.partition(".")[0] for path in paths} & sys.stdlib_module_names
    words |= read | {word for path in paths for word in path.split(".")}
    # A variable of the tests may be called `modules` too.
    standard = {w for path in paths if path.partition(".")[0] in modules for w in path.split(".")}
    unshared = (_UNSHARED & standard) | (_UNSHARED_WORDS & words)
    shares = [part for part, asking in _SHARED.items() if asking & words]
    needs: dict[str, Any] = {
        "modules": sorted(modules),
        "shares": shares,
        "exits": sorted(_EXITS & words),
        "has_numpy": "numpy" in words,
        "draws_with_numpy": {"numpy", "random"} <= words,
        "has_units": "unittest" in words,
        "modules_of_solution": bool({"solution", "__main__", "patch", "unittest"} & words),
        "limit": next((_unshared(word) for word in sorted(unshared)), None),
        **_own_names(tree, read),
    }
    if "files" in shares:
        named = {word for text in texts for word in text.split("/")}
        needs["file_names"] = None if _OPENING & words else sorted(named)
    if "patches" in shares:
        owners = {path.rsplit(".", up)[0] for path in paths for up in range(path.count(".") + 1)}
        owners = {owner for owner in owners if owner.partition(".")[0] in modules}
        needs["patchable"] = sorted({"sys", "builtins", *owners})
        needs["words"] = sorted({"stdin", "stdout", "stderr", *words})
    return needs


def _unshared(word: str) -> str:
    return f"the tests use `{word}`, which does not reach the solution's process"


def _path(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_path(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _own_names(tree: ast.Module, read: set[str]) -> dict[str, list[str]]:
    """The tests' variables, and those of their names that seem to be meant for the solution."""
    variables, defined = set[str](), set[str]()
    for node in tree.body:
        match node:
            case ast.Assign(targets=targets):
                variables |= {each.id for each in targets if isinstance(each, ast.Name)}
            case ast.AnnAssign(target=ast.Name(id=name)):
                variables.add(name)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                defined |= {name} - read
            case ast.ClassDef(name=name):
                defined.add(name)
    meant = {name for name in variables if name.isupper() or name not in read}
    return {"variables": sorted(variables), "provided": sorted(defined | meant)}
