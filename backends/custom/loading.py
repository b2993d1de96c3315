"""From `package.module:factory` to the user's model."""

import importlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Any

from benchproof.backends.base import Backend
from benchproof.backends.custom.calling import Function, call, crashes_as, parameters, positional
from benchproof.backends.custom.estimator import is_estimator
from benchproof.backends.custom.signatures import SIGNATURES, find_verbs
from benchproof.core.downloads import file_sha256
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import JsonObject, digest
from benchproof.core.options import flag_of
from benchproof.core.settings import ModelSettings

# How the module of a file that is named by its path begins.
FILE_MODULE = "benchproof_file_"
# The options that say which model answers. One that reached no code would mislabel the score.
_FORWARDED = ("model", "device", "dtype", "base_url")


def find_target(
    spec: str, option: str = "--backend", *, files: bool = False
) -> tuple[ModuleType, Any]:
    """With `files`, the module may be given as the path of its file."""
    module_name, _, path = spec.rpartition(":")
    is_file = files and module_name.endswith(".py")
    module = _run_file(Path(module_name).expanduser()) if is_file else _imported(module_name)
    target: Any = module
    for name in path.split("."):
        with crashes_as(BadInput, f"cannot get {spec}"):
            if not hasattr(target, name):
                public = [each for each in dir(target) if not each.startswith("_")]
                raise BadInput(
                    f"{option}={spec}: there is no {name!r} there. {suggestion(name, public)}"
                    f"The module is {getattr(module, '__file__', None) or module_name}"
                )
            target = getattr(target, name)
    return module, target


def source_identity(module: ModuleType) -> JsonObject:
    """Ask at once: the file may be edited while the run goes on."""
    file = Path(getattr(module, "__file__", None) or "")
    return {"source_sha256": file_sha256(file)} if file.is_file() else {}


async def load_model(target: Any, settings: ModelSettings) -> tuple[Any, JsonObject]:
    """The model, and the options that are still to be handed to it: a factory takes its own."""
    given = {name: value for name in _FORWARDED if (value := getattr(settings, name)) is not None}
    is_model = isinstance(target, Backend) or find_verbs(target) or is_estimator(target)
    if not inspect.isclass(target) and (is_model or not callable(target)):
        return target, given
    arguments, keywords = _factory_arguments(target, settings, given)
    with crashes_as(BadInput, f"{settings.backend} failed"):
        return await call(target, *arguments, **keywords), {}


def check_taken(spec: str | None, given: JsonObject, taken: Collection[str]) -> None:
    for name in given:
        if name not in taken:
            raise BadInput(
                f"{spec} has no parameter for {flag_of(name)}, which would be ignored: "
                f"leave it out, or name a factory that takes `{name}` or `settings`"
            )


def _factory_arguments(
    factory: Function, settings: ModelSettings, given: JsonObject
) -> tuple[list[object], JsonObject]:
    known, first = parameters(factory), next(iter(positional(factory)), None)
    for name, each in known.items():
        if name == "settings" or "ModelSettings" in str(each.annotation):
            return ([settings], {}) if each is first else ([], {name: settings})
    if sum(each.default is each.empty and name not in given for name, each in known.items()) > 1:
        raise BadInput(
            f"{settings.backend} takes ({', '.join(known)}): a factory takes `settings` or the "
            f"--model value, and a model's function {SIGNATURES}, by these names"
        )
    arguments = []
    if (
        first
        and first.name not in _FORWARDED[1:]
        and (first.name == "model" or "model" not in known)
    ):
        given = dict(given)
        if "model" in given:
            arguments.append(given.pop("model"))
        elif first.default is first.empty:
            raise BadInput(
                f"{settings.backend} needs its argument `{first.name}`: give --model, "
                "or call it `settings` to get all the settings"
            )
    check_taken(settings.backend, given, known)
    return arguments, given


def _run_file(path: Path) -> ModuleType:
    """Once, under a name of its own, so that a file called json.py replaces no module."""
    if not path.is_file():
        raise BadInput(f"there is no file {path}")
    path = path.resolve()
    if (name := f"{FILE_MODULE}{digest(str(path)):.12}") in sys.modules:
        return sys.modules[name]
    # Its neighbours can be imported, as they can by a script.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        with crashes_as(BadInput, f"cannot import {path.name}"):
            spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _imported(name: str) -> ModuleType:
    # An installed command, unlike `python -m`, does not look in the current folder.
    if (folder := os.getcwd()) not in sys.path:
        sys.path.insert(0, folder)
    with crashes_as(BadInput, f"cannot import {name}"):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as missing:
            if not f"{name}.".startswith(f"{missing.name}."):
                raise
    if name.endswith(".py"):
        raise BadInput(f"--backend names a module, not a file: write {name[:-3]} without .py")
    raise BadInput(f"there is no module {name}: install it, or run from the folder that holds it")
