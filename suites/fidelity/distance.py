"""How far one model's predictions lie from the reference's."""

import math
import re
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from benchproof.core.predictions import Predictions, Step, Token, is_spelt

# A reference keeps log-probabilities as whole numbers of these.
UNITS_A_NAT = 10_000
# What rounding can add to, or take from, the probability outside a list.
_SLACK = 1 / UNITS_A_NAT
_THINKING_TAGS = re.compile(r"</?think>")
# Scripts that have no spaces are compared by the character.
_WORD = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff]|[^\s\u0e00-\u0eff\u3000-\u9fff]+")

# At every position of the reference's reply; up to the first other token; or by its words alone.
Way = Literal["held", "followed", "words"]


class Gap(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One reply against the reference's."""

    way: Way
    steps: int
    # The positions at which another token, or word, comes first.
    changed: tuple[int, ...] = ()
    kl: tuple[float, ...] = ()

    def head(self, length: int) -> "Gap":
        changed = tuple(at for at in self.changed if at < length)
        return Gap(self.way, min(self.steps, length), changed, self.kl[:length])


def held_gap(reference: Predictions, candidate: Predictions) -> Gap:
    pairs = list(zip(reference.steps, candidate.steps, strict=False))
    changed = (at for at, (theirs, ours) in enumerate(pairs) if not _agree(theirs, ours))
    kl = (kl_bound(theirs.listed, ours.listed) for theirs, ours in pairs)
    return Gap("held", len(pairs), tuple(changed), tuple(kl))


def written_gap(reference: Predictions, candidate: Predictions) -> Gap:
    """For a candidate that wrote its own reply, whose tokens are known by their text."""
    kl, changed = list[float](), list[int]()
    for theirs, ours in zip(_spelt(reference), _spelt(candidate), strict=False):
        changed += [] if _agree(theirs, ours) else [len(kl)]
        kl.append(kl_bound(theirs.listed, ours.listed))
        if theirs.token != ours.token:
            break
    if kl:
        return Gap("followed", len(kl), tuple(changed), tuple(kl))
    return word_gap(reference, candidate)


def word_gap(reference: Predictions, candidate: Predictions) -> Gap:
    pairs = list(zip(_words(reference), _words(candidate), strict=False))
    first = next((at for at, (theirs, ours) in enumerate(pairs) if theirs != ours), None)
    return Gap("words", len(pairs)) if first is None else Gap("words", first + 1, (first,))


def kl_bound(reference: Mapping[Token, float], candidate: Mapping[Token, float]) -> float:
    """The least KL(reference || candidate) that two lists of log-probabilities allow.

    Tokens on both lists count exactly. One that the candidate does not list is no likelier than
    the last that it does. All others are taken as one token.
    """
    ours = {token: _probability(logprob) for token, logprob in candidate.items()}
    cap, terms = min(ours.values()), []
    theirs = {token: _probability(logprob) for token, logprob in reference.items()}
    pairs = [(p, ours[token]) for token, p in theirs.items() if token in ours]
    rest_p, rest_q = (max(1 - math.fsum(each[side] for each in pairs), 0) for side in (0, 1))
    for p in sorted((p for token, p in theirs.items() if token not in ours), reverse=True):
        # The divergence is least where the rest is shared out as the reference shares it.
        if p * rest_q <= cap * rest_p or rest_q < cap:
            break
        pairs.append((p, cap))
        rest_p, rest_q = max(rest_p - p, 0), rest_q - cap
    for p, q in (*pairs, (rest_p + _SLACK, rest_q + _SLACK)):
        # The last two add up to nothing over all tokens, and cancel each term's rounding.
        terms.append(p * math.log(p / q) - p + q)
    return float(f"{max(math.fsum(terms), 0):.4g}")


def _probability(logprob: float) -> float:
    """Rounded as a reference is, so that equal lists lie no distance apart."""
    return math.exp(round(max(logprob, -700) * UNITS_A_NAT) / UNITS_A_NAT)


def _agree(theirs: Step, ours: Step) -> bool:
    """Of tokens that tie for the first place, any will do."""
    first = next(iter(ours.listed))
    return theirs.listed.get(first) == max(theirs.listed.values())


def _spelt(found: Predictions) -> list[Step]:
    """By text, up to the first position at which a token that matters has none of its own."""
    steps = []
    for step in found.steps:
        texts = {t: t if isinstance(t, str) else found.spellings.get(t, "") for t in step.listed}
        written = step.token if isinstance(step.token, str) else texts.get(step.token, "")
        if not (is_spelt(written) and is_spelt(next(iter(texts.values())))):
            break
        once = [text for text in texts.values() if is_spelt(text)]
        listed: dict[Token, float] = {}
        for text in dict.fromkeys(once):
            own = (step.listed[token] for token in texts if texts[token] == text)
            listed[text] = math.log(math.fsum(map(_probability, own)))
        steps.append(Step(written, listed))
    return steps


def _words(found: Predictions) -> list[str]:
    """An ending counts as a word. A reply that was cut off may have half of its last one."""
    words = _WORD.findall(_THINKING_TAGS.sub(" ", found.text or ""))
    return [*words, ""] if found.has_ended else words[:-1]
