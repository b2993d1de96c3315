"""Linear layers through oneDNN, whose float32 kernels are twice as fast as MKL's on AMD CPUs."""

import platform
from functools import partial
from typing import Any

import torch


def use_onednn(model: Any) -> None:
    """The weights stay as they are, so this costs no memory and adapters still apply."""
    applies = model.device.type == "cpu" and model.dtype == torch.float32
    is_x86 = platform.machine() in ("x86_64", "AMD64")
    if applies and is_x86 and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        for layer in model.modules():
            if type(layer) is torch.nn.Linear and "forward" not in vars(layer):
                layer.forward = partial(_linear, layer)  # type: ignore[method-assign]


def _linear(layer: torch.nn.Linear, rows: torch.Tensor) -> Any:
    # For one row, the call costs more than it saves.
    if rows.numel() <= layer.in_features:
        return torch.nn.functional.linear(rows, layer.weight, layer.bias)
    return torch.ops.mkldnn._linear_pointwise(rows, layer.weight, layer.bias, "none", [], "")
