"""Plain JSON data: its text form and its hash."""

import hashlib
import json
from typing import Any

Json = Any
JsonObject = dict[str, Any]

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: Json) -> str:
    """The sha256 of a value, whatever the order of its keys."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()


def derive_seed(*parts: Json) -> int:
    """A 31-bit seed that depends only on `parts`, so it is the same in every process."""
    return int(digest(parts)[:8], 16) >> 1


def as_text(value: Json) -> str:
    """Text as it is; an object or a list as JSON, in the order it was written."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
