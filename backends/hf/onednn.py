"""Linear layers through oneDNN, whose float32 kernels are twice as fast as MKL's on AMD CPUs."""

import ctypes
import platform
from collections import Counter
from functools import partial
from typing import Any

import torch

# The rows for which oneDNN is asked to lay out a weight. Any number then works.
_USUAL_ROWS = 64


def use_onednn(model: Any) -> None:
    """The weights stay as they are, so this costs no memory and adapters still apply."""
    for layer in _linear_layers(model):
        if "forward" not in vars(layer):
            layer.forward = partial(_linear, layer)  # type: ignore[method-assign]


def pack_weights(model: Any) -> None:
    """For a model that nobody else holds. oneDNN would otherwise reorder them at every pass.

    A tied weight stays as it is, as it would be held twice.
    """
    users = Counter(id(each) for _, each in model.named_parameters(remove_duplicate=False))
    for layer in [each for each in _linear_layers(model) if users[id(each.weight)] == 1]:
        packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)
        layer.weight = torch.nn.Parameter(packed, requires_grad=False)
        vars(layer).pop("forward", None)
        layer.__class__ = _PackedLinear
        # glibc would keep the memory of every weight that was replaced.
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)


class _PackedLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> Any:
        return _product(input, self._parameters["weight"], self.bias)

    def __getattr__(self, name: str) -> Any:
        """Some architectures read a layer's weight themselves, and it is then unpacked for good."""
        found: Any = super().__getattr__(name)
        if name != "weight":
            return found
        self.__class__ = torch.nn.Linear  # type: ignore[assignment]
        self.weight = torch.nn.Parameter(found.to_dense(), requires_grad=False)
        use_onednn(self)
        return self.weight


def _linear_layers(model: Any) -> list[torch.nn.Linear]:
    is_x86 = platform.machine() in ("x86_64", "AMD64")
    if not (is_x86 and hasattr(torch.ops.mkldnn, "_linear_pointwise")):
        return []
    layers = [layer for layer in model.modules() if type(layer) is torch.nn.Linear]
    return [each for each in layers if each.weight.is_cpu and each.weight.dtype == torch.float32]


def _linear(layer: torch.nn.Linear, rows: torch.Tensor) -> Any:
    return _product(rows, layer.weight, layer.bias)


def _product(rows: torch.Tensor, weight: torch.Tensor | None, bias: torch.Tensor | None) -> Any:
    return torch.ops.mkldnn._linear_pointwise.default(rows, weight, bias, "none", [], "")
