"""Values and calls as a message shows them: short, however large they are."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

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

    def repr_Proxy(self, x: Any, level: int) -> str:
        return f"<{x._label_}>"


def show(value: object) -> str:
    text = _Short().repr(value)
    return text if len(text) <= _LENGTH else text[:_LENGTH] + "..."


def show_call(name: str, args: Sequence[object], keywords: Mapping[str, object]) -> str:
    parts = [*map(show, args), *(f"{key}={show(value)}" for key, value in keywords.items())]
    return f"{name}({', '.join(parts)})"


def show_mismatch(expected: Any, got: Any) -> str:
    """Where shortening may hide the difference, it is pointed out."""
    text = f"expected {show(expected)}, got {show(got)}"
    if "..." in text and type(expected) is type(got) and isinstance(got, list | tuple | str):
        pairs = enumerate(zip(expected, got, strict=False))
        at = next((i for i, (a, b) in pairs if a != b), min(len(expected), len(got)))
        text += f"; from index {at}, expected {show(expected[at:])}, got {show(got[at:])}"
    return text
