"""The seeded, stratified sample that `--limit` takes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from benchproof.core.cases import Case, DecisionCase, LabelSetCase
from benchproof.core.json_types import derive_seed


def gold_labels(case: Case | None) -> tuple[str, ...]:
    if isinstance(case, DecisionCase):
        return () if case.label is None else (case.label,)
    return case.labels if isinstance(case, LabelSetCase) else ()


def stratified_sample(
    members: Iterable[tuple[str, str, str]],
    size: int,
    seed: int,
    labels: Mapping[str, Sequence[str]] | None = None,
) -> set[str]:
    """Choose `size` ids from (id, stratum, group), each stratum in proportion to its size.

    Within a stratum, so is each of the ids' `labels`. Of several, the rarest counts.
    The choice does not depend on the order given, a larger sample holds every smaller one, and a
    group is kept whole unless the limit falls inside it.
    """
    strata: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for case_id, stratum, group in set(members):
        strata[stratum][group].append(case_id)
    ranked = []
    for stratum, groups in strata.items():
        shuffled = sorted(groups, key=lambda group: (derive_seed(seed, group), group))
        if labels:
            held = {g: [label for id in groups[g] for label in labels[id]] for g in shuffled}
            shuffled = _across_labels(held, seed, stratum)
        for place, group in _spread(shuffled, seed, "stratum", stratum):
            ranked += [(place, stratum, case_id) for case_id in groups[group]]
    return {case_id for _, _, case_id in sorted(ranked)[:size]}


def _across_labels(groups: Mapping[str, list[str]], seed: int, stratum: str) -> list[str]:
    sizes, having = Counter(label for held in groups.values() for label in held), defaultdict(list)
    for group, held in groups.items():
        having[min(held, key=lambda label: (sizes[label], label), default="")].append(group)
    places = (each for label in having for each in _spread(having[label], seed, stratum, label))
    return [group for _, group in sorted(places)]


def _spread(groups: Sequence[str], seed: int, *name: str) -> list[tuple[float, str]]:
    """Evenly from 0 to 1. A random start gives every case the same chance, also if it is alone."""
    start = derive_seed(seed, *name) / 2**31
    return [((rank + start) / len(groups), group) for rank, group in enumerate(groups)]
