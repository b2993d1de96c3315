"""Which backend a model's settings call for, decided without importing any."""

import re
from pathlib import Path

from benchproof import registry
from benchproof.core.settings import ModelSettings
from benchproof.registry import BackendSpec


def backend_name(settings: ModelSettings) -> str:
    return _implied(settings) if settings.backend is None else settings.backend


def kind_of(settings: ModelSettings) -> BackendSpec:
    if re.fullmatch(r"[\w.]+:[\w.]+", name := backend_name(settings)):
        return BackendSpec(name)
    registry.check_name("backend", name, registry.backends(), ", or package.module:factory")
    return registry.backends()[name]


def needs_managed_server(settings: ModelSettings) -> bool:
    has_something_to_start = bool(settings.server_command) or _is_gguf(settings)
    return kind_of(settings).is_served and not settings.base_url and has_something_to_start


def _is_gguf(settings: ModelSettings) -> bool:
    return (settings.model or "").lower().endswith(".gguf")


def _implied(settings: ModelSettings) -> str:
    if settings.base_url or settings.server_command or _is_gguf(settings):
        return "openai"
    path = Path(settings.model or "").expanduser()
    if path.suffix.lower() in (".raw", ".jsonl", ".xlsx", ".csv", ".tsv"):
        return "replay"
    has_onnx_only = (path / "model.onnx").is_file() and not any(path.glob("*.safetensors"))
    return "onnx" if path.suffix.lower() == ".onnx" or has_onnx_only else "hf"
