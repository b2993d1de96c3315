"""The hashes of the weights and code that a run names, whichever backend reads them."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.hashes import quick_sha256
from benchproof.core.json_types import JsonObject, digest
from benchproof.core.settings import ModelSettings
from benchproof.records.sources import WEIGHTS, code_sha256

# The key in a manifest's `backend`.
FILES = "files_sha256"
_CONFIGS = ("config.json", "adapter_config.json")
# What training, or a run, leaves beside a model. It changes, and decides no answer.
_BY_PRODUCT = re.compile(
    r"\..*|__pycache__|node_modules|venv|logs|runs|wandb|README.*|.*\.(?:log|raw|html|lock|tmp)"
    r"|.*\.manifest\.json|events\.out\..*|(?:optimizer|scheduler|scaler|rng_state).*\.(?:pt|pth|bin)"
    r"|trainer_state\.json|(?:all|train|eval)_results\.json|global_step\d+"
)
_OF_A_MODEL = re.compile(rf"{WEIGHTS.pattern}|.*(?:config|tokenizer|vocab).*|.*\.jinja", re.I)


def named_files(settings: ModelSettings, results: Path) -> JsonObject:
    """The manifest's entry; none if the run names nothing on this machine."""
    model = _path(settings.model or "")
    # A server's name for its model may be a folder's here by chance.
    is_elsewhere = settings.base_url and ":" not in str(settings.backend)
    models = [model] if model and (not is_elsewhere or _holds_weights(model)) else []
    words = (*(settings.server_command or ())[1:], *settings.server_arg)
    parts = (
        p for w in (*words, *(settings.server_env or {}).values()) for p in re.split("[=,]", w)
    )
    served = [path for path in map(_path, parts) if path and _holds_weights(path)]
    code = list(_code(settings))
    try:
        hashes = {
            "model": [_sha256(path, results) for path in models],
            "server": [_sha256(path, results) for path in served],
            "code": [code_sha256(code, Path.cwd())] if code else [],
        }
    except OSError as fault:
        raise BadInput(f"cannot read {fault.filename}: {fault.strerror}") from None
    found = {name: digest(each) if each[1:] else each[0] for name, each in hashes.items() if each}
    return {FILES: found} if found else {}


def _path(name: str) -> Path | None:
    name = os.path.expanduser(name)
    return Path(name) if os.path.isfile(name) or os.path.isdir(name) else None


def _holds_weights(path: Path) -> bool:
    return bool(WEIGHTS.fullmatch(path.name)) or any(os.path.isfile(path / n) for n in _CONFIGS)


def _code(settings: ModelSettings) -> Iterator[Path]:
    """The modules of a custom backend and of the user's layers, and files that layers are given."""
    for spec in (str(settings.backend), *settings.layer):
        place, *rest = spec.split(":", 2)
        module = sys.modules.get(place) if rest else None
        names = [getattr(module, "__file__", None) or place * place.endswith(".py"), *rest[1:]]
        yield from (path for path in map(_path, names) if path and path.is_file())


def _sha256(path: Path, results: Path) -> str:
    if path.is_file():
        return quick_sha256(path)
    files = _files_in(path, {results.resolve()} - {path.resolve()})
    # In the project's own folder, much else changes from one run to the next.
    if Path.cwd().is_relative_to(path.resolve()):
        files = (each for each in files if _OF_A_MODEL.fullmatch(each.name))
    return digest({each.relative_to(path).as_posix(): quick_sha256(each) for each in files})


def _files_in(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen or not os.access(folder, os.R_OK | os.X_OK):
        return
    seen.add(folder.resolve())
    has_own_model = _holds_weights(folder)
    for path in sorted(folder.iterdir()):
        if _BY_PRODUCT.fullmatch(path.name):
            continue
        if path.is_file() and os.access(path, os.R_OK):
            yield path
        elif path.is_dir() and not (has_own_model and path.name.startswith("checkpoint-")):
            yield from _files_in(path, seen)
