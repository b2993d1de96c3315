"""What makes an answer wrong however many words it shares with the gold."""

import re
from collections.abc import Collection

from benchproof.graders.names import is_another_name, without_descriptions
from benchproof.graders.swapped import swaps_a_word, telling
from benchproof.graders.terms import RATES, figures, terms
from benchproof.parsing.words import folded

# These cover English, German, Spanish and French, without accents, and the plainest forms in
# Chinese, Thai, Arabic, Russian and Hindi.
_NEGATION = re.compile(
    r"n't\b|\bno\b(?!\.? ?\d)|\b(?:not|never|none|neither|nor|cannot|except|without|nicht"
    r"|nein|kein\w*|nie|ohne|nunca|ningun\w*|ni|non|pas|jamais|aucune?|sans|sauf)\b"
    r"|\b(?:(?:more|less|fewer) than|(?:mehr|weniger) als|(?:mas|menos|plus|moins) de)\b"
    r"|不是|并非|而非|ไม่|नहीं|\b(?:ليست?|не)\b"
)
# These only look like negations.
_HARMLESS = re.compile(
    r"\b(?:not? (?:more|less|later) than|not (?:to )?exceed|at no|sans frais|nicht mehr als"
    r"|no mas de|pas plus de)"
)
_ALTERNATIVE = re.compile(r"\s(?:or|oder|o|ou|[أا]و|или|या)\s|或|还是|หรือ")
_SEPARATOR = re.compile(r"[,;/|&、،]|\s(?:and|und|y|et)\s")
_FILLER = frozenset({"yes", "no", "its", "their", "our"})


def contradicts(given: str, gold: str, echoed: Collection[str] = ()) -> bool:
    """For a gold of a few words. `echoed` are the terms of the question."""
    said, wanted = terms(given), terms(gold)
    return (
        swaps_a_word(said, wanted, echoed)
        or bool(_denials(given)) != bool(_denials(gold))
        or _has_another_rate(said, wanted, echoed)
        or _is_a_list(given, gold, echoed)
        or is_another_name(given, gold, echoed)
    )


def denies_a_shared_word(given: str, gold: str) -> bool:
    """For a longer gold, of which a negated part may fairly be left out."""
    said, wanted = (
        {word for denial in _denials(text) for word in terms(denial)[:1]} for text in (given, gold)
    )
    return bool((said ^ wanted) & set(terms(given)) & set(terms(gold)))


def _denials(text: str) -> list[str]:
    """What follows each negation. "More than 14" is one, as it says that it is not 14."""
    return _NEGATION.split(_HARMLESS.sub("", folded(text)))[1:]


def _has_another_rate(said: list[str], wanted: list[str], echoed: Collection[str]) -> bool:
    """A fee by the year, where the gold or else the question has it by the month."""
    given, meant = RATES.keys() & said, (RATES.keys() & wanted) or (RATES.keys() & echoed)
    return bool(given and meant) and given.isdisjoint(meant)


def _is_a_list(given: str, gold: str, echoed: Collection[str]) -> bool:
    if _ALTERNATIVE.search(folded(given)) and not _ALTERNATIVE.search(folded(gold)):
        return True
    wanted = terms(gold)
    # A second number is caught as such, so a comma after a number only adds a remark.
    if figures(wanted):
        return False
    parts = _parts(without_descriptions(given, gold), telling(list(echoed)) - telling(wanted))
    # The gold's own words may be parted in any way: Tavares, Ines.
    has_more = any(part - telling(wanted) for part in parts)
    return has_more and len(parts) > max(1, len(_parts(gold, set())))


def _parts(text: str, echoed: set[str]) -> list[set[str]]:
    parts = _SEPARATOR.split(folded(text.strip().replace("\n", "; ")))
    return [own for part in parts if (own := telling(terms(part)) - echoed - _FILLER)]
