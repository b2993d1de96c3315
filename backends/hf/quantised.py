"""What a checkpoint's `quantization_config` says of its precision."""

from typing import Any

from benchproof.core.json_types import JsonObject


def quantisation(config: Any) -> JsonObject | None:
    """The `method` and the type of the stored `weights`; None for plain weights."""
    given = getattr(config, "quantization_config", None) or getattr(
        config.get_text_config(), "quantization_config", None
    )
    if not given:
        return None
    given = given if isinstance(given, dict) else given.to_dict()
    if given.get("load_in_8bit"):
        return {"method": "bitsandbytes", "weights": "int8"}
    if given.get("load_in_4bit"):
        return {
            "method": "bitsandbytes",
            "weights": given.get("bnb_4bit_quant_type", "fp4"),
            "compute_dtype": given.get("bnb_4bit_compute_dtype") or "float32",
        }
    method, bits = given.get("quant_method", "quantised"), given.get("bits")
    return {"method": method, "weights": f"{method} {bits}-bit" if bits else method}


def is_quantised(model: Any) -> bool:
    return bool(getattr(model, "is_quantized", False))


def mixes_rows(model: Any) -> bool:
    """8-bit layers pick their outlier columns from a whole pass, which a trial may not show."""
    return bool(getattr(model, "is_loaded_in_8bit", False))


def keep_stated_precision(model: Any) -> None:
    """On some CPUs, 4-bit layers take a kernel that is always bfloat16 and fails on odd shapes."""
    for layer in model.modules():
        if getattr(layer, "support_avx512bf16_for_cpu", False):
            fits = not (layer.out_features % 32 or layer.in_features % layer.weight.blocksize)
            is_asked_for = str(layer.compute_dtype) == "torch.bfloat16"
            layer.support_avx512bf16_for_cpu = fits and is_asked_for
