"""Which backend a model's settings call for, decided without importing any."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.errors import BadInput, suggestion
from benchproof.core.settings import ModelSettings


@dataclass(frozen=True)
class Kind:
    is_model: bool = True
    is_served: bool = False
    # The extra that installs what it needs.
    extra: str | None = None


BACKENDS = {
    "hf": Kind(extra="hf"),
    "onnx": Kind(extra="onnx"),
    "openai": Kind(is_served=True),
    "systemone": Kind(is_served=True),
    "custom": Kind(),
    **dict.fromkeys(("mock", "random", "oracle", "decoy", "replay"), Kind(is_model=False)),
}


def backend_name(settings: ModelSettings) -> str:
    """A module of this package; "custom" stands for `package.module:factory`."""
    if (named := settings.backend) is None:
        return _implied(settings)
    if re.fullmatch(r"[\w.]+:[\w.]+", named):
        return "custom"
    known = [name for name in BACKENDS if name != "custom"]
    if named not in known:
        raise BadInput(
            f"there is no backend {named!r}. {suggestion(named, known)}"
            f"Backends: {', '.join(known)}, or package.module:factory"
        )
    return named


def kind_of(settings: ModelSettings) -> Kind:
    return BACKENDS[backend_name(settings)]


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
