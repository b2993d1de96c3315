"""The checks that look at a reply's text as it stands."""

from collections.abc import Iterator, Sequence

from benchproof.core.patterns import search
from benchproof.parsing.words import normalised

TEXT_CHECKS = ("contains", "not_contains", "regex")


def text_faults(check: str, wanted: Sequence[str], text: str) -> Iterator[str]:
    """Words are found in any case, and with any kind of space, dash or quote."""
    if check == "regex":
        yield from (f"nothing matches /{p}/" for p in wanted if search(p, text.strip()) is None)
        return
    said, must_hold = normalised(text), check == "contains"
    for each in wanted:
        # Signs alone are meant as written: to ban the long dash is not to ban the hyphen.
        is_words = any(map(str.isalnum, each))
        sought, within = (normalised(each), said) if is_words else map(_spaced, (each, text))
        # A space at either end is meant: " no " is not in "know".
        sought = f"{' ' * each[0].isspace()}{sought}{' ' * each[-1].isspace()}"
        if (sought in f" {within} ") != must_hold:
            yield f"{each!r} is {'not ' * must_hold}in the reply"


def _spaced(text: str) -> str:
    return " ".join(text.split())
