"""The onnx backend and its check."""

import importlib
from pathlib import Path

from benchproof.backends.extras import check_extra, how_to_install
from benchproof.backends.label_texts import LabelSettings
from benchproof.registry import BackendSpec


def _onnx_providers() -> list[str]:
    providers = importlib.import_module("onnxruntime").get_available_providers()
    return [name.removesuffix("ExecutionProvider") for name in providers]


def _is_export(path: Path) -> bool:
    has_onnx_only = (path / "model.onnx").is_file() and not any(path.glob("*.safetensors"))
    return path.suffix.lower() == ".onnx" or has_onnx_only


BACKEND = BackendSpec(
    "benchproof.backends.onnx.classifier:create",
    LabelSettings,
    reads=_is_export,
    install=how_to_install("onnx"),
    doctor=lambda: [check_extra("onnx", ["onnxruntime", "tokenizers"], _onnx_providers)],
)
