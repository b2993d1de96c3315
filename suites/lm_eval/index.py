"""Finds a name among the task files, and refuses what must not run, before any task is imported."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import lm_eval
import platformdirs
from lm_eval.tasks._index import Entry, Kind, TaskIndex
from lm_eval.tasks._yaml_loader import load_yaml

from benchproof.core.atomic import replacing
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import Json, JsonObject, digest

SHIPPED = Path(lm_eval.__file__).resolve().parent / "tasks"
# The last hands replies to sympy's `parse_expr`, which is `eval`, and is not marked as unsafe.
_RUN_REPLIES = ("cruxeval", "humaneval", "humaneval_infilling", "longproc", "mbpp", "score/math")

Index = dict[str, Entry]


def find(name: str, tasks_dir: str | None) -> Index:
    """An index that has all that `name` needs. A user's task takes the place of lm-eval's."""
    index, twins = _own(Path(tasks_dir).expanduser()) if tasks_dir else ({}, {})
    if name not in index or index[name].kind is Kind.GROUP:
        index = _shipped() | index
    if name not in index:
        own = f" or the .yaml files of {tasks_dir}" if tasks_dir else " (yours need --tasks-dir)"
        said = f"there is no task, group or tag {name!r} in lm-eval{own}"
        raise BadInput(f"{said}. {suggestion(name, index)}".strip())
    for task, config in _reached(name, index, ()):
        if task in twins:
            raise BadInput(f"{twins[task]} both define {task}: rename one")
        _check(task, config)
    return index


def _own(folder: Path) -> tuple[Index, dict[str, str]]:
    """lm-eval passes over a broken file, and would then run its own task of that name."""
    if not folder.is_dir():
        raise BadInput(f"--tasks-dir must be a folder, and {folder} is none")
    index: Index = {}
    twins = {}
    for path in TaskIndex._iter_yaml_files(folder.resolve()):
        # Such as the `._` files that macOS leaves on other disks.
        if path.name.startswith("."):
            continue
        try:
            config = load_yaml(path, resolve_func=False)
            if name := config.get("group", config.get("task")):
                if name in index:
                    twins[name] = f"{index[name].yaml_path} and {path}"
                TaskIndex.process_cfg(config, path, index)
        except Exception as fault:
            raise BadInput(f"{path} is no task file: {' '.join(str(fault).split())}") from None
    return index, twins


@cache
def _shipped() -> Index:
    """Reading its 14,000 files takes seconds, so the result is kept until one of them changes."""
    files = (os.path.join(folder, name) for folder, _, names in os.walk(SHIPPED) for name in names)
    state = digest(sorted((f, os.stat(f).st_mtime_ns) for f in files if not f.endswith(".pyc")))
    path = platformdirs.user_cache_path("benchproof") / f"lm-eval-{digest(str(SHIPPED))[:16]}.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        return {
            name: Entry(name, Kind[kind], file and Path(file), tags=set(tags))
            for name, kind, file, tags in json.loads(path.read_bytes())[state]
        }
    index: Index = TaskIndex.build([SHIPPED])
    kept = [(n, e.kind.name, e.yaml_path, sorted(e.tags)) for n, e in index.items()]
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps({state: kept}, default=str))
    return index


def _reached(name: str, index: Index, above: tuple[str, ...]) -> Iterator[tuple[str, JsonObject]]:
    """The settings of each task and group under a name, with their functions as text."""
    if name in above:
        raise BadInput(f"the group {name} holds itself: give it a name that none of its tasks has")
    entry = index[name]
    if entry.kind is Kind.TAG:
        members, config = sorted(entry.tags), {}
    else:
        config = load_yaml(entry.yaml_path, resolve_func=False)
        members = list(_members(config)) if entry.kind is Kind.GROUP else []
    yield name, config
    for member in members:
        if member in index:
            yield from _reached(member, index, (*above, name))


def _members(group: JsonObject) -> Iterator[str]:
    for member in group["task"] if isinstance(group.get("task"), list) else ():
        if isinstance(member, dict):
            yield str(member.get("group", member.get("task")))
            yield from _members(member)
        else:
            yield str(member)


def is_unsafe(function: str) -> bool:
    """`!function` gives a path beside its file, whose last part may be a module's full name."""
    text = os.path.normpath(function)
    modules = (f"lm_eval.tasks.{folder.replace('/', '.')}." for folder in _RUN_REPLIES)
    folders = tuple(f"{SHIPPED / folder}{os.sep}" for folder in _RUN_REPLIES)
    return text == "code_eval" or text.startswith(folders) or any(m in text for m in modules)


def _check(name: str, config: Json) -> None:
    """At any depth, since a group can change its members' settings."""
    is_marked = isinstance(config, dict) and config.get("unsafe_code", False) is not False
    if is_marked or (isinstance(config, str) and is_unsafe(config)):
        raise BadInput(
            f"{name} would run code that the model wrote, outside the sandbox. "
            "The suites humaneval-plus, mbpp-plus and math500 are safe"
        )
    if isinstance(config, dict) and (config.get("doc_to_image") or config.get("doc_to_audio")):
        raise BadInput(f"{name} has images or sound, and only lm-eval's text tasks can be run")
    if isinstance(config, dict | list):
        for part in config.values() if isinstance(config, dict) else config:
            _check(name, part)
