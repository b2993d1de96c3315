"""Plain JSON data: its text form and its hash."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from typing import Any

Json = Any
JsonObject = dict[str, Any]

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def digest(value: Json) -> str:
    """The sha256 of a value, whatever the order of its keys."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()


def derive_seed(*parts: Json) -> int:
    """A 31-bit seed that depends only on `parts`, so it is the same in every process."""
    return int(digest(parts)[:8], 16) >> 1


def as_text(value: Json) -> str:
    """Text as it is; an object or a list as JSON, in the order it was written."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def encodable(text: str) -> str:
    """With the bytes of a file's name that are not UTF-8 spelt out, so that it can be stored."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def as_on_disk(name: str) -> str:
    """The name that `encodable` was given."""
    return re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda byte: chr(int(byte[1], 16)), name)


def storable(value: object) -> Json:
    """Whatever a user's code returned, as data that JSON can hold. NaN and infinity become null."""
    if type(value) is str:
        return encodable(value)
    if isinstance(value, Mapping):
        return {encodable(str(key)): storable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [storable(each) for each in value]
    # Arrays and their scalars, from numpy or torch.
    if hasattr(value, "tolist") and not isinstance(value, type):
        return storable(value.tolist())
    if value is None or isinstance(value, int):
        return value
    if hasattr(value, "__float__") and not isinstance(value, type):
        return float(value) if math.isfinite(value) else None
    return encodable(value if isinstance(value, str) else repr(value))
