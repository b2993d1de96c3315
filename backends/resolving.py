"""From the command line, profiles and the environment to one `ModelSettings` for each model."""

import fnmatch
import glob
import os
import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from benchproof import registry
from benchproof.backends.naming import backend_name, kind_of, needs_managed_server
from benchproof.backends.profiles import read_profiles
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.options import flag_of
from benchproof.core.settings import ModelSettings, RunSettings, chosen

_PICKLE = re.compile(r"\.(?:joblib|pkl|pickle)(?:\.(?:gz|bz2|xz|z|lzma))?$", re.IGNORECASE)


def resolve_models(
    arguments: Namespace, folder: Path, *, url_is_enough: bool = False
) -> list[ModelSettings]:
    """An option outranks a preset, which outranks a profile: a preset is there to level them."""
    given = chosen(arguments, registry.model_table())
    asked = given.pop("model", [])
    if not asked and "prediction_column" in given:
        asked = [chosen(arguments, RunSettings).get("cases")]
        if asked == [None]:
            raise BadInput("--prediction-column needs a file: give --cases=FILE or --model=FILE")
    is_served = url_is_enough and os.environ.get("BENCH_URL")
    if not (asked or is_served or given.keys() & {"backend", "base_url"}):
        return []
    profiles = read_profiles(folder) if asked else {}
    names = [name for pattern in asked for name in _expand(pattern, profiles, given)]
    models = []
    for name in dict.fromkeys(names or [""]):
        own: JsonObject = {"model": name or None}
        if name in profiles:
            own = profiles[name] | {"profile": name}
        words = (*own.get("server_arg", ()), *given.get("server_arg", ()))
        settings = replace(registry.model_table()(**own | given), server_arg=words)
        if settings.layer:
            settings = replace(settings, layer=tuple(settings.layer))
            _check_layers(settings, chosen(arguments, RunSettings))
        models.append(_checked(_with_url_from_environment(settings)))
    _check_own_options(models)
    return models


def _check_own_options(models: list[ModelSettings]) -> None:
    """A backend's option that reaches no model would seem to have had its effect on the score."""
    table, known = registry.model_table(), registry.backends()
    for name in registry.own_options(table):
        given = [backend_name(m) for m in models if getattr(m, name) != getattr(table, name)]
        owners = [each for each, spec in known.items() if hasattr(spec.settings, name)]
        # A stand-in tries out a real run's command, and a user's own factory may read anything.
        if given and all(b in known and known[b].is_model and b not in owners for b in given):
            raise BadInput(
                f"{flag_of(name)} is for the {' and '.join(owners)} backend, and {given[0]} would "
                "ignore it: leave it out, or give --backend"
            )


def _expand(pattern: str, profiles: dict[str, JsonObject], given: JsonObject) -> list[str]:
    if not pattern.strip():
        raise BadInput("--model is empty")
    path = os.path.expanduser(pattern)
    is_for_another = pattern in profiles or given.keys() & {"backend", "base_url"}
    if not is_for_another and _holds_only_gguf(Path(path)):
        pattern = path = os.path.join(glob.escape(path), "*.[gG][gG][uU][fF]")
    if pattern in profiles or os.path.exists(path) or not re.search(r"[*?[]", pattern):
        return [pattern]
    # The later parts of a split GGUF file, and a vision projector, are not models of their own.
    not_a_model = re.compile(r"(-(?!00001)\d{5}-of-\d{5}|mmproj[^/]*)\.gguf$", re.IGNORECASE)
    found = [each for each in glob.glob(path) if not not_a_model.search(each)]
    found += fnmatch.filter(profiles, pattern)
    if not found:
        raise BadInput(f"no file, folder or profile matches {pattern}")
    return sorted(found, key=_natural)


def _holds_only_gguf(folder: Path) -> bool:
    """A checkpoint may have GGUF files beside its own weights, and is still one model."""
    suffixes = {each.suffix.lower() for each in folder.glob("*")} if os.path.isdir(folder) else ()
    return ".gguf" in suffixes and not {".safetensors", ".bin", ".onnx"} & {*suffixes}


def _natural(name: str) -> list[str | int]:
    """checkpoint-900 comes before checkpoint-1000."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def _with_url_from_environment(settings: ModelSettings) -> ModelSettings:
    url = os.environ.get("BENCH_URL")
    if not url or settings.base_url or needs_managed_server(settings):
        return settings
    is_local = settings.profile or (settings.model and Path(settings.model).expanduser().exists())
    is_served = kind_of(settings).is_served if settings.backend else not is_local
    return replace(settings, base_url=url) if is_served else settings


def _checked(settings: ModelSettings) -> ModelSettings:
    name, kind = backend_name(settings), kind_of(settings)
    is_unclaimed = not (settings.backend or kind.is_served or kind.reads)
    if is_unclaimed and _PICKLE.search(settings.model or ""):
        raise BadInput(
            f"{settings.model} is a pickle, and loading one runs the code in it: if you trust it, "
            "add --backend=joblib:load"
        )
    if settings.base_url:
        if not kind.is_served and name in registry.backends():
            served = [each for each, spec in registry.backends().items() if spec.is_served]
            raise BadInput(f"--base-url is for the {' and '.join(served)} backends, not for {name}")
        check_url(settings.base_url)
    if settings.model and not (kind.is_model or kind.reads):
        raise BadInput(f"the {name} backend takes no --model: its score is no model's")
    if (settings.server_arg or settings.mmproj) and not needs_managed_server(settings):
        raise BadInput("--server-arg and --mmproj are for a server that benchproof starts")
    return settings if settings.backend else replace(settings, backend=name)


def _check_layers(settings: ModelSettings, run: JsonObject) -> None:
    """Now, so that a misspelt layer does not wait for a server or for the models before it."""
    from benchproof.backends.layers.choosing import layers_for

    deciding = [layer.name for layer in layers_for(settings) if "decide" in layer.verbs]
    if deciding and run.get("rotate_options"):
        raise BadInput(
            f"--rotate-options measures the bare model: leave it out, or the layer {deciding[0]}"
        )


def check_url(url: str) -> None:
    """The address is recorded, so it is never repeated here and may hold nothing secret."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise BadInput("--base-url needs an address such as http://127.0.0.1:8080/v1")
    if parts.username or parts.password or not re.fullmatch(r"(api-version=[\w.-]+)?", parts.query):
        raise BadInput(
            "--base-url takes no password or query, but for Azure's ?api-version=: put the key in "
            "BENCH_KEY"
        )
