"""The checkpoint folders of better-jev-for-all: a manifest.json beside adapter/ or model/."""

import math
from dataclasses import dataclass
from pathlib import Path

from benchproof.backends.hf.folders import read_object
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json

LAYOUT = "better-jev"
ENCODER_LABELS = ("entailment", "neutral", "contradiction")
ENCODER_TOKENS = 256


@dataclass(frozen=True, kw_only=True)
class JevManifest:
    # The folder that holds the weights.
    weights: Path
    is_encoder: bool
    temperature: float | None
    base_model: str | None
    max_options: int | None
    max_length: int | None
    max_pixels: int | None


def find_manifest(model: str) -> JevManifest | None:
    path = Path(model).expanduser() / "manifest.json"
    parts = [part for name in ("adapter", "model") if (part := path.with_name(name)).is_dir()]
    if not path.is_file() or not parts:
        return None
    given, is_encoder = read_object(path), parts[0].name == "model"

    def positive(key: str, *kinds: type, required: bool = False) -> Json:
        value = given.get(key)
        if (value is None and not required) or (
            type(value) in kinds and 0 < (value or 0) < math.inf
        ):
            return value
        kind = "number" if float in kinds else "whole number"
        raise BadInput(f"{path}: `{key}` must be a {kind} above 0, not {value!r}")

    if not isinstance(given.get("base_model"), str | None):
        raise BadInput(f"{path}: `base_model` must be a hub id or a folder")
    return JevManifest(
        weights=parts[0],
        is_encoder=is_encoder,
        temperature=positive("temperature", int, float, required=is_encoder),
        base_model=given.get("base_model"),
        max_options=positive("max_options", int),
        max_length=positive("max_length", int),
        max_pixels=positive("max_pixels", int),
    )
