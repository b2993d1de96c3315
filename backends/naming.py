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
    return kind_of(settings).is_served and not settings.base_url and _starts_a_server(settings)


def _starts_a_server(settings: ModelSettings) -> bool:
    return bool(settings.server_command) or (settings.model or "").lower().endswith(".gguf")


def _implied(settings: ModelSettings) -> str:
    """Built-in backends come first."""
    if getattr(settings, "prediction_column", None):
        return "predictions"
    is_served = bool(settings.base_url) or _starts_a_server(settings)
    path = Path(settings.model or "").expanduser()
    specs = {n: spec for n, spec in registry.backends().items() if spec.is_served == is_served}
    readers = [name for name, spec in specs.items() if spec.reads and spec.reads(path)]
    return (readers or [name for name, spec in specs.items() if spec.is_default])[0]
