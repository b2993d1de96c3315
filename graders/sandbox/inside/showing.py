"""Values and calls as a message shows them: short, however large they are."""

import reprlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from benchproof.graders.sandbox.inside.proxy import ORIGINS, is_proxy
from benchproof.graders.sandbox.inside.values import core_of

_LENGTH = 300


class _Short(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 4
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdict = 12
        self.maxstring = self.maxother = self.maxlong = 120

    def repr_int(self, x: int, level: int) -> str:
        bits = x.bit_length()
        return super().repr_int(x, level) if bits < 2000 else f"<an int of {bits} bits>"

    def repr1(self, x: Any, level: int) -> str:
        if not is_proxy(x):
            return super().repr1(x, level)
        origin = ORIGINS.get(type(x))
        # Python's own text for an object has its address, which differs from run to run.
        if origin and not origin.is_standard and ("__repr__" in origin.own or core_of(type(x))):
            with suppress(Exception):
                return repr(x)[: self.maxother]
        return f"<{(type(x) if origin else x).__name__}>"


def show(value: object) -> str:
    text = _Short().repr(value)
    return text if len(text) <= _LENGTH else text[:_LENGTH] + "..."


def show_call(name: str, args: Sequence[object], keywords: Mapping[str, object]) -> str:
    parts = [*map(show, args), *(f"{key}={show(value)}" for key, value in keywords.items())]
    return f"{name}({', '.join(parts)})"


def show_exception(name: str, args: Sequence[object]) -> str:
    return f"{name[:80]}({', '.join(map(show, args[:5]))})"


def show_mismatch(expected: Any, got: Any) -> str:
    """Where shortening may hide the difference, it is pointed out."""
    text = f"expected {show(expected)}, got {show(got)}"
    if "..." in text and type(expected) is type(got) and isinstance(got, list | tuple | str):
        pairs = enumerate(zip(expected, got, strict=False))
        at = next((i for i, (a, b) in pairs if a != b), min(len(expected), len(got)))
        text += f"; from index {at}, expected {show(expected[at:])}, got {show(got[at:])}"
    return text
