"""The onnx backend and its check."""

import importlib

from benchproof.backends.extras import check_extra, how_to_install
from benchproof.registry import BackendSpec


def _onnx_providers() -> list[str]:
    providers = importlib.import_module("onnxruntime").get_available_providers()
    return [name.removesuffix("ExecutionProvider") for name in providers]


BACKEND = BackendSpec(
    "benchproof.backends.onnx.classifier:create",
    install=how_to_install("onnx"),
    doctor=lambda: [check_extra("onnx", ["onnxruntime", "tokenizers"], _onnx_providers)],
)
