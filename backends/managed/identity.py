"""What the manifest says about a managed server."""

import os
import re
from pathlib import Path

from benchproof.backends.managed import llama
from benchproof.backends.managed.gguf_files import part_names
from benchproof.backends.managed.plan import Launch
from benchproof.core.hashes import file_sha256
from benchproof.core.json_types import JsonObject
from benchproof.core.masking import masked_words

# Adapters, draft models, templates, grammars and scripts; not a log, which changes as it runs.
_INPUT_FILE = re.compile(r"(?<![^=,])[^=,]+\.(?:gguf|jinja|j2|gbnf|py)\b", re.IGNORECASE)
# Variables that say where a server runs, which may differ between the shards of a run.
_WHERE = re.compile(r"(?:VISIBLE_DEVICES|(?:^|LIBRARY_)PATH|HOME|CACHE|^LLAMA_SERVER)$")


def server_identity(launch: Launch) -> JsonObject:
    """Equal for two starts that give the same answers, but for what is under `observed`."""
    settings, environment = launch.settings, launch.environment

    def portable(words: list[str]) -> list[str]:
        return masked_words(
            _INPUT_FILE.sub(lambda m: _by_hash(m[0], launch.folder), w) for w in words
        )

    options = sorted(f"{k}={v}" for k, v in environment.items() if k.startswith("LLAMA_"))
    own = sorted(f"{k}={v}" for k, v in (settings.server_env or {}).items() if not _WHERE.search(k))
    identity = {
        "program": launch.name,
        "build": None if settings.server_command else llama.build(launch.command[0], environment),
        "gguf_sha256": _hashes(launch.model),
        "quantisation": launch.header.quantisation,
        "mmproj_sha256": _hashes(launch.mmproj),
        "arguments": portable([*(settings.server_command or ())[1:], *settings.server_arg]),
        "environment": portable([each for each in options if _is_llama_option(each)]),
        "variables": portable([each for each in own if not _is_llama_option(each)]),
        "observed": _known({"context": launch.context, "slots": launch.slots}),
    }
    return _known(identity)


def _is_llama_option(variable: str) -> bool:
    is_option = variable.startswith(("LLAMA_ARG_", "LLAMA_CHAT_"))
    return is_option and variable.partition("=")[0] not in llama.OVERRULED


def _hashes(first: Path | None) -> str | list[str] | None:
    """A split file has one for each part."""
    if first is None:
        return None
    hashes = [file_sha256(first.with_name(name)) for name in part_names(first.name)]
    return hashes if len(hashes) > 1 else hashes[0]


def _by_hash(name: str, folder: Path) -> str:
    return f"sha256:{file_sha256(folder / name)}" if os.path.isfile(folder / name) else name


def _known(facts: JsonObject) -> JsonObject:
    return {name: value for name, value in facts.items() if value}
