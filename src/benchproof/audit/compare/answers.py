"""How many answers changed from the base, and how far their probabilities moved."""

from collections.abc import Iterator, Sequence

from benchproof.audit.compare.given import Given
from benchproof.audit.compare.pairing import Pair
from benchproof.audit.compare.results import Answers
from benchproof.audit.compare.runs import GIVEN
from benchproof.records import Row
from benchproof.stats.answers import Item
from benchproof.stats.divergence import FLOOR, kl_divergence, mean_distance
from benchproof.stats.intervals import proportion


def answers(pair: Pair) -> Iterator[Answers]:
    """One line, unless the suite has no answers of a kind that can be told apart."""
    changes, distances, floored = [], [], 0
    for before, after in pair.attempted:
        if not (samples := list(_side_by_side(before, after))):
            continue
        item = Item(before[0].id, before[0].group, None)
        changes += [(item, any(a.answer != b.answer for a, b in both)) for both in samples]
        odds = [
            (a.probabilities, b.probabilities)
            for both in samples
            for a, b in both
            if a.options and a.options == b.options
        ]
        if odds:
            distance = sum([kl_divergence(*each) for each in odds]) / len(odds)
            distances.append((item.group or (item.id,), distance))
            floored += any(0 in new and _loses_an_option(old, new) for old, new in odds)
    if not changes:
        return
    share, kl, items = proportion(changes), mean_distance(distances), len(dict(changes))
    marks = [pair.marks]
    if 0 < len(distances) < items:
        marks.append(f"the KL is of ONLY the {len(distances):,} with probabilities on both sides")
    if floored:
        marks.append(f"in {floored:,} an option fell to 0, which counts as {FLOOR:g}")
    yield Answers(
        *(*pair.names, items, len(changes), sum(changed for _, changed in changes)),
        *(share.value, share.low, share.high, kl.value, kl.low, kl.high),
        marks="; ".join(filter(None, marks)),
    )


def _side_by_side(before: list[Row], after: list[Row]) -> Iterator[list[tuple[Given, Given]]]:
    """For each sample that both have, its answers for as long as the questions are the same."""
    later: dict[int, list[Row]] = {}
    for row in after:
        later.setdefault(row.sample, []).append(row)
    for row in before:
        if rows := later.get(row.sample):
            both = []
            for old, new in zip(
                row.facts.get(GIVEN, ()), rows.pop(0).facts.get(GIVEN, ()), strict=False
            ):
                if old.question != new.question:
                    break
                both.append((old, new))
            if both:
                yield both


def _loses_an_option(old: Sequence[float], new: Sequence[float]) -> bool:
    return any(p > FLOOR and not q for p, q in zip(old, new, strict=True))
