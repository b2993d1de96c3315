"""benchproof.toml: named model settings, and the contention guard's."""

import tomllib
from argparse import ArgumentTypeError
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import msgspec

from benchproof.core.errors import BadInput, suggestion
from benchproof.core.json_types import Json, JsonObject
from benchproof.registry import model_table

FILE_NAME = "benchproof.toml"
_ALIASES = {"server_args": "server_arg"}
_PATHS = ("model", "prompt_template", "mmproj")
_Amount = Annotated[float, msgspec.Meta(ge=0)]


@dataclass(frozen=True, kw_only=True)
class GuardSettings:
    """The [guard] table: where to look, and the most that still counts as quiet."""

    routers: tuple[str, ...] = ()
    cpu_cores: _Amount = 0.5
    gpu_percent: Annotated[float, msgspec.Meta(ge=0, le=100)] = 10
    gpu_idle_watts: _Amount | None = None


def read_guard(start: Path) -> GuardSettings:
    path, document = _nearest(start)
    table, keys = document.get("guard", {}), [key.name for key in fields(GuardSettings)]
    try:
        settings = msgspec.convert(table, GuardSettings)
        if unknown := sorted(table.keys() - keys):
            raise ValueError(f"there is no key {unknown[0]!r}")
    except ValueError as fault:
        raise BadInput(f"{path}: {fault}. [guard] takes {', '.join(keys)}") from None
    return settings


def _nearest(start: Path) -> tuple[Path, JsonObject]:
    """The file in or above `start`. Where there is none, it reads as empty."""
    candidates = (folder / FILE_NAME for folder in (start, *start.parents))
    if (path := next((each for each in candidates if each.is_file()), None)) is None:
        return start / FILE_NAME, {}
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as fault:
        raise BadInput(f"cannot read {path}: {fault}") from None
    if unknown := sorted(set(document) - {"profiles", "guard"}):
        raise BadInput(
            f"{path}: [{unknown[0]}] is not known; a profile is [profiles.NAME], "
            "and the only other table is [guard]"
        )
    return path, document


def read_profiles(start: Path) -> dict[str, JsonObject]:
    """The profiles of the nearest benchproof.toml in or above `start`, all of them checked."""
    path, document = _nearest(start)
    profiles = document.get("profiles", {})
    if not isinstance(profiles, dict) or not all(isinstance(p, dict) for p in profiles.values()):
        raise BadInput(f"{path}: each profile is a table, [profiles.NAME]")
    checked = {}
    for name, profile in profiles.items():
        try:
            checked[name] = _settings(profile, path.parent, start)
        except BadInput as fault:
            raise BadInput(f"{path}, profile {name}: {fault}") from None
    return checked


def _settings(profile: JsonObject, folder: Path, start: Path) -> JsonObject:
    keys = {key.name: key.metadata for key in fields(model_table()) if key.name != "profile"}
    settings: JsonObject = {}
    for spelt, value in profile.items():
        key = spelt.replace("-", "_")
        key = _ALIASES.get(key, key)
        if key not in keys:
            hint = suggestion(key, [*keys, *_ALIASES])
            if isinstance(value, dict) and not hint:
                hint = (
                    'Settings are not nested, and a name with a dot needs quotes: [profiles."a.b"]'
                )
            raise BadInput(f"there is no key {spelt!r}. {hint}".strip())
        if key in settings:
            raise BadInput(f"{key} is set twice")
        try:
            settings[key] = _value(key, value, keys[key])
        except (ArgumentTypeError, ValueError) as fault:
            raise BadInput(f"{spelt} {fault}") from None
    for key in _PATHS:
        # A relative path is relative to the file, wherever the run starts.
        if key in settings and folder != start and (folder / settings[key]).exists():
            settings[key] = str(folder / settings[key])
    if "layer" in settings and folder != start:
        settings["layer"] = tuple(
            str(folder / each) if (folder / each.partition(":")[0]).is_file() else each
            for each in settings["layer"]
        )
    if not settings.keys() & {"model", "backend", "base_url", "server_command"}:
        raise BadInput("it names no model")
    return settings


def _value(key: str, value: Json, traits: Mapping[str, Any]) -> Json:
    spec, shape = traits.get("spec", {}), traits.get("shape")
    if shape is dict:
        if not isinstance(value, dict):
            raise ValueError("needs a table")
        return {name: _word(each) for name, each in value.items()} if key == "server_env" else value
    if shape is list or (spec.get("action") == "append" and key != "model"):
        if not isinstance(value, list):
            raise ValueError('needs a list of words, such as ["-ngl", "99"]')
        return tuple(map(_word, value))
    if spec.get("action") == "store_true":
        if not isinstance(value, bool):
            raise ValueError("needs true or false")
        return value
    choices = spec.get("choices", ())
    if isinstance(value, bool) and "on" in choices:
        value = "on" if value else "off"
    if choices and value not in choices:
        raise ValueError(f"needs one of {', '.join(choices)}, not {value!r}")
    return spec.get("type", str)(_word(value))


def _word(value: Json) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"needs text or a number, not {value!r}")
    word = str(value)
    return str(Path.home()) + word[1:] if word == "~" or word.startswith("~/") else word
