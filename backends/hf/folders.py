"""Reads and hashes a model's files. It needs no torch."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.hashes import quick_sha256
from benchproof.core.json_types import JsonObject, digest

_WEIGHT_FILES = ("*.safetensors", "pytorch_model*.bin", "adapter_model.bin")


@contextmanager
def loading(source: object) -> Iterator[None]:
    """Libraries refuse a model's files with every kind of exception."""
    try:
        yield
    except (ModuleNotFoundError, BadInput):
        raise
    except Exception as fault:
        raise BadInput(f"cannot load {source}: {str(fault).strip()}") from None


def read_object(path: Path) -> JsonObject:
    with loading(path):
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict):
            raise ValueError("it must hold a JSON object")
    return content


def weights_sha256(folder: Path) -> str:
    """One hash over the weight files and the configuration that gives them their meaning."""
    patterns = (*_WEIGHT_FILES, "*config.json")
    return files_sha256(path for pattern in patterns for path in folder.glob(pattern))


def files_sha256(paths: Iterable[Path]) -> str:
    return digest({path.name: quick_sha256(path) for path in paths})
