"""The checks that look at a reply's text as it stands."""

from collections.abc import Iterator, Sequence

from benchproof.core.patterns import search
from benchproof.parsing.words import normalised

TEXT_CHECKS = ("contains", "not_contains", "regex")


def text_faults(check: str, wanted: Sequence[str], text: str) -> Iterator[str]:
    """Texts are found in any case, and with any kind of space, dash or quote."""
    if check == "regex":
        yield from (f"nothing matches /{p}/" for p in wanted if search(p, text.strip()) is None)
        return
    said, must_hold = normalised(text), check == "contains"
    for each in wanted:
        if (_padded(each) in f" {said} ") != must_hold:
            yield f"{each!r} is {'not ' * must_hold}in the reply"


def _padded(wanted: str) -> str:
    """A space at either end is meant: " no " is not in "know"."""
    return f"{' ' * wanted[0].isspace()}{normalised(wanted)}{' ' * wanted[-1].isspace()}"
