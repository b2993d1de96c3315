"""When two names of a person, place or company are the same one."""

import re
from collections.abc import Collection

from benchproof.graders.companies import LEGAL_WORDS
from benchproof.graders.swapped import MOST_SHORT_WORDS, telling
from benchproof.graders.terms import terms
from benchproof.parsing.words import folded

Name = tuple[str, ...]

# With one of these more or fewer, it is another place.
_PLACE_WORD = re.compile(r"new|(?:north|south|east|west)(?:ern)?|upper|lower|british|san|santa")
_WORD = re.compile(r"[^\W_]+")
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|Herrn?|Frau|Sra?|Mme)\.? ")
_DETERMINER = re.compile(r"(?i:the|its|their|our|an?|el|la|su|le|son|sa) |[lL]'")


def name_in(gold: str) -> Name:
    """Its words without a legal form, if it is a name: a few words, each with a capital."""
    written = [word for word in _WORD.findall(gold) if telling([folded(word)])]
    is_name = len(written) <= MOST_SHORT_WORDS and all(
        word[0].isupper() and word.isalpha() for word in written
    )
    name = tuple(map(folded, written)) if is_name else ()
    while name[1:] and name[-1] in LEGAL_WORDS:
        name = name[:-1]
    return name


def is_another_name(given: str, gold: str, echoed: Collection[str]) -> bool:
    """Whether it cuts the gold's name short, or makes a longer one. A surname alone will do."""
    name, said = name_in(gold), telling(terms(given))
    written = _WORD.findall(folded(given))
    lacked = [word for word in name if word not in written and not telling(terms(word)) <= said]
    if (lacked and " " not in gold) or any(
        word == name[-1] or _PLACE_WORD.fullmatch(word) for word in lacked
    ):
        return True
    for pair in re.finditer(r"\b([^\W_]++)[ -](?=([^\W_]++))", given):
        first, second = folded(pair[1]), folded(pair[2])
        if second in name and _PLACE_WORD.fullmatch(first) and first not in (*name, *echoed):
            return True
        is_new = second not in (*name, *echoed, *LEGAL_WORDS) and bool(telling([second]))
        if len(name) > 1 and first in name and is_new and pair[2].istitle():
            return True
    return False


def without_title(given: str, gold: str) -> str:
    """Ms Okoro is Mara Okoro, but she is not Mr Okoro."""
    return given if _TITLE.search(gold) else _TITLE.sub("", given)


def without_descriptions(given: str, gold: str) -> str:
    """Beside a name, a part in small letters is no second name: "its manager, Mara Okoro"."""
    name = name_in(gold)
    if not name or given.islower():
        return given

    def describes(part: str) -> bool:
        determiner = _DETERMINER.match(part)
        return (
            part[determiner.end() :].islower() if determiner else part.islower() and name[1:] != ()
        )

    parts = re.split(",| with " if name[1:] else ",", given)
    return ",".join(part for part in parts if not describes(part.strip()))


def swaps_a_name(given: str, gold: str) -> bool:
    """Whether a longer text lacks a name that the gold has, and has a new one."""
    said, wanted = _WORD.findall(given), _WORD.findall(gold)
    names = {folded(word) for word in wanted[1:] if word[0].isupper()}
    # In German or in a title, a capital marks no name.
    if 3 * len(names) > len(wanted) or names <= set(map(folded, said)):
        return False
    known = set(map(folded, wanted))
    slots = {(before, after) for before, word, after in _in_context(wanted) if word in names}
    if any(w not in known and (before, after) in slots for before, w, after in _in_context(said)):
        return True
    shared = telling(list(known))
    # Words that only lead in, such as "This Agreement concerns", are passed over.
    start = next((n for n, word in enumerate(said) if telling([folded(word)]) & shared), 0)
    return any(w[0].isupper() and folded(w) not in known for w in said[max(start - 1, 1) :])


def _in_context(words: list[str]) -> list[tuple[str, str, str]]:
    padded = ["", *map(folded, words), ""]
    return list(zip(padded, padded[1:], padded[2:], strict=False))
