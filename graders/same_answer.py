"""Whether a few words say what the gold says.

Word overlap alone would take "15 working days" for "14 working days", "not Mara Voss" for
"Mara Voss", "12 Apr 2025" for "12 Mar 2025", and a list of every candidate for the right one.
So those are ruled out first.
"""

from collections import Counter
from collections.abc import Iterable

from benchproof.graders.contradictions import contradicts
from benchproof.graders.names import without_title
from benchproof.graders.scripts import has_another_han_number, in_words
from benchproof.graders.swapped import telling
from benchproof.graders.terms import closed_up, figures, terms, ungrouped
from benchproof.graders.wording import token_f1
from benchproof.parsing.dates import date_readings
from benchproof.parsing.words import folded

LEAST_F1 = 0.6
# A short answer has at most this many words beside the gold's.
MOST_EXTRA_WORDS = 8


def is_same_answer(
    given: str, gold: str, *, rivals: Iterable[str] = (), asked: str = "", whole: bool = False
) -> bool:
    """Token F1 of at least 0.6, or the gold inside a short answer; but the same numbers, the same
    sense, no word swapped for another, and one candidate only.

    `rivals` are the other values that the document offers. Words of the question, `asked`, may be
    repeated freely. With `whole`, every word of the gold is needed, but for the unit of a number.
    """
    days = [set(date_readings(text).values()) for text in (given, gold)]
    if len(days[0]) == len(days[1]) == 1:
        return days[0] == days[1]
    if folded(given) == folded(gold):
        return True
    if has_another_han_number(given, gold):
        return False
    given, gold = in_words(given, gold)
    given, gold = ungrouped(without_title(given, gold), asked), ungrouped(gold, asked)
    given, gold = closed_up(given, set(terms(gold))), closed_up(gold, set(terms(given)))
    said, wanted, echoed = terms(given), terms(gold), set(terms(asked))
    own = [token for token in said if token in wanted or token not in echoed]
    if not wanted or not _has_same_figures(own, wanted) or contradicts(given, gold, echoed):
        return False
    is_quantity = len(telling(wanted)) == 2 and len(figures(wanted)) == 1
    if whole and not is_quantity and not telling(wanted) <= telling(said):
        return False
    if any(_names_rival(own, wanted, terms(ungrouped(rival, asked))) for rival in rivals):
        return False
    is_inside = Counter(wanted) <= Counter(said) and len(own) <= len(wanted) + MOST_EXTRA_WORDS
    return is_inside or _f1(said, wanted) >= LEAST_F1


def _has_same_figures(said: list[str], wanted: list[str]) -> bool:
    """A code, such as B804, is a second value only beside a gold that has one."""
    given, gold = figures(said), figures(wanted)
    if not any(figure[0].isalpha() for figure in gold):
        given = [figure for figure in given if not figure[0].isalpha()]
    return given == gold


def _names_rival(said: list[str], wanted: list[str], rival: list[str]) -> bool:
    """Whether the answer holds the rival too, or is as near to it as to the gold."""
    its_own = set(rival) - set(wanted)
    if not its_own:
        return False
    return its_own <= set(said) or _f1(said, rival) >= max(_f1(said, wanted), LEAST_F1)


def _f1(said: list[str], wanted: list[str]) -> float:
    return token_f1(" ".join(said), " ".join(wanted))
