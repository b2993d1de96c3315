"""A distribution as short text, with nothing lost at a baseline's six decimals.

Each probability is a whole number of millionths in an exponential Golomb code. The code's order
leads the bits, and follows the typical value: an even spread over 77 options takes about 190
characters, and a sure answer about 25.
"""

from base64 import b85decode, b85encode
from collections.abc import Iterable

DIGITS = 6
_WHOLE = 10**DIGITS
_ORDER_BITS = 5


def packed(probabilities: Iterable[float]) -> str:
    counts = [round(each * _WHOLE) for each in probabilities]
    order = (sorted(counts)[(len(counts) - 1) // 2] * 2 // 3).bit_length()
    codes = (f"{count + (1 << order):b}" for count in counts)
    bits = f"{order:0{_ORDER_BITS}b}" + "".join("0" * (len(c) - order - 1) + c for c in codes)
    size = (len(bits) + 7) // 8
    return b85encode(int(bits.ljust(8 * size, "0"), 2).to_bytes(size)).decode()


def unpacked(text: str, options: int) -> list[float]:
    """Raises `ValueError` if the text does not hold just that many probabilities."""
    data = b85decode(text)
    bits = f"{int.from_bytes(data):0{8 * len(data)}b}"
    order, at, found = int(bits[:_ORDER_BITS], 2), _ORDER_BITS, []
    while (start := bits.find("1", at)) >= 0:
        at = 2 * start - at + order + 1
        found.append((int(bits[start:at], 2) - (1 << order)) / _WHOLE)
    if len(found) != options or at > len(bits) or max(found, default=0) > 1:
        raise ValueError(f"{text[:20]!r} is not the probabilities of {options} options")
    return found
