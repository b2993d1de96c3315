"""Whether a field of free text says what the gold says."""

import re

from benchproof.graders.contradictions import contradicts, denies_a_shared_word
from benchproof.graders.names import name_in, swaps_a_name
from benchproof.graders.same_answer import LEAST_F1
from benchproof.graders.swapped import MOST_SHORT_WORDS, replaces_a_word, swaps_a_word
from benchproof.graders.terms import closed_up, figures, terms
from benchproof.graders.wording import token_f1
from benchproof.parsing.words import folded

# Words around the name of a place that name no other one.
_AROUND_A_PLACE = re.compile(
    r"^(?:governed by )?(?:the )?(?:(?:laws?|state|republic|kingdom|province|commonwealth)"
    r" of (?:the )?)+|(?: state)?(?: laws?)?\.?$"
    r"|(?:, | \()(?:the )?(?:u\.?s\.?a?|u\.?k|united (?:states(?: of america)?|kingdom)|canada"
    r"|australia)\.?\)?\.?$",
    re.IGNORECASE,
)
# Numbers whose order matters, as in Jalan 19/9.
_COMPOUND = re.compile(r"(?<!\d)(\d++)[/-](\d++)")


def is_same_text(given: str, gold: str, synonyms: int = 0) -> bool:
    """Token F1 of at least 0.6, and no plain contradiction.

    In a long text, up to `synonyms` ordinary words may be replaced. Names and numbers may not.
    """
    if name_in(place := _AROUND_A_PLACE.sub("", gold)):
        given, gold = _AROUND_A_PLACE.sub("", given), place
    given, gold = closed_up(given, set(terms(gold))), closed_up(gold, set(terms(given)))
    said, wanted = terms(given), terms(gold)
    overlap = max(token_f1(given, gold), token_f1(" ".join(said), " ".join(wanted)))
    numbers, gold_numbers = set(figures(said)), set(figures(wanted))
    if overlap < LEAST_F1 or (numbers - gold_numbers and gold_numbers - numbers):
        return False
    compounds, gold_compounds = (set(_COMPOUND.findall(folded(each))) for each in (given, gold))
    if compounds - gold_compounds and gold_compounds - compounds:
        return False
    if len(wanted) <= MOST_SHORT_WORDS:
        return not contradicts(given, gold)
    is_label = 2 * len(re.findall(r"\b[a-z]", gold)) < len(wanted)
    if replaces_a_word(said, wanted, anywhere=is_label, allowed=0 if is_label else synonyms):
        return False
    return not (
        swaps_a_word(said, wanted) or swaps_a_name(given, gold) or denies_a_shared_word(given, gold)
    )
