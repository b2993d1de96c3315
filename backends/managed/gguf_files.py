"""GGUF files: the parts of a split one, and a few facts from the header.

The `gguf` package's reader takes seconds over a large vocabulary and refuses tensor types newer
than itself, so the header's few lines of format are read here.
"""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from benchproof.core.errors import BadInput

_PART = re.compile(r"-\d{5}-of-(\d{5})(\.gguf)$", re.IGNORECASE)
_STRING, _ARRAY = 8, 9
_NUMBERS = {**dict(enumerate("BbHhIif?")), 10: "Q", 11: "q", 12: "d"}
# Far above any vocabulary, and low enough that a damaged count is refused at once.
_MAX_COUNT = 1 << 24
# By `general.file_type`; a dash is a number that is no longer used.
_FILE_TYPES = """
    F32 F16 Q4_0 Q4_1 - - - Q8_0 Q5_0 Q5_1 Q2_K Q3_K_S Q3_K_M Q3_K_L Q4_K_S Q4_K_M Q5_K_S Q5_K_M
    Q6_K IQ2_XXS IQ2_XS Q2_K_S IQ3_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ3_M IQ2_S IQ2_M IQ4_XS IQ1_M
    BF16 - - - TQ1_0 TQ2_0 MXFP4_MOE NVFP4 Q1_0
"""
_QUANTISATIONS = {number: name for number, name in enumerate(_FILE_TYPES.split()) if name != "-"}
# These keep every token's keys and values. Others need checkpoints, which a slot's file lacks.
_PLAIN_ATTENTION = ("llama", "qwen2", "qwen2moe", "qwen3", "qwen3moe", "smollm3", "glm4", "granite")


@dataclass(frozen=True)
class Header:
    trained_context: int | None = None
    quantisation: str | None = None
    has_plain_cache: bool = False


def part_names(name: str) -> list[str]:
    """Every part of the file that `name` is a part of, in order."""
    if (split := _PART.search(name)) is None:
        return [name]
    stem, (total, suffix) = name[: split.start()], split.groups()
    return [f"{stem}-{n:05}-of-{total}{suffix}" for n in range(1, int(total) + 1)] or [name]


def read_header(path: Path) -> Header:
    try:
        with path.open("rb") as file:
            values = _metadata(file)
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
    except (struct.error, KeyError, ValueError, RecursionError):
        raise BadInput(f"{path} is not a GGUF file, or is damaged: fetch it again") from None
    family = values.get("general.architecture")
    context = values.get(f"{family}.context_length")
    file_type = values.get("general.file_type")
    return Header(
        context if isinstance(context, int) and context > 0 else None,
        _QUANTISATIONS.get(file_type, f"type {file_type}") if isinstance(file_type, int) else None,
        family in _PLAIN_ATTENTION and f"{family}.attention.sliding_window" not in values,
    )


def _metadata(file: BinaryIO) -> dict[object, object]:
    magic, _version, _tensors = struct.unpack("<4sIQ", file.read(16))
    if magic != b"GGUF":
        raise ValueError
    return {_value(file, _STRING): _value(file, _number(file, "I")) for _ in range(_count(file))}


def _value(file: BinaryIO, kind: int) -> object:
    """An array is passed over."""
    if kind == _STRING:
        return file.read(_count(file, most=1 << 28)).decode(errors="replace")
    if kind != _ARRAY:
        return _number(file, _NUMBERS[kind])
    kind, count = _number(file, "I"), _count(file)
    if kind in _NUMBERS:
        file.seek(count * struct.calcsize(f"<{_NUMBERS[kind]}"), 1)
    else:
        for _ in range(count):
            _value(file, kind)
    return None


def _count(file: BinaryIO, most: int = _MAX_COUNT) -> int:
    if (count := _number(file, "Q")) > most:
        raise ValueError
    return count


def _number(file: BinaryIO, code: str) -> int:
    number: int = struct.unpack(f"<{code}", file.read(struct.calcsize(f"<{code}")))[0]
    return number
