"""The hf backend's options and its check."""

from dataclasses import dataclass

from benchproof.backends.extras import check_extra, how_to_install
from benchproof.backends.hf import base_cache
from benchproof.backends.label_texts import LabelSettings
from benchproof.core.options import option
from benchproof.registry import BackendSpec


@dataclass(frozen=True, kw_only=True)
class HfSettings(LabelSettings):
    image_option: tuple[str, ...] = option(
        "the image processor's setting, such as do_image_splitting=false; repeat it for more",
        (),
        action="append",
        metavar="KEY=JSON",
    )
    calibrated: bool = option(
        "apply the temperature that a decoder checkpoint's manifest gives",
        False,
        action="store_true",
    )


def _torch_devices() -> list[str]:
    import torch

    cuda = [f"cuda:{n} ({torch.cuda.get_device_name(n)})" for n in range(torch.cuda.device_count())]
    return ["cpu", *cuda, *["mps"] * torch.backends.mps.is_available()]


BACKEND = BackendSpec(
    "benchproof.backends.hf:create",
    HfSettings,
    is_default=True,
    release=base_cache.release,
    install=how_to_install("hf"),
    doctor=lambda: [check_extra("hf", ["torch", "transformers", "peft"], _torch_devices)],
)
