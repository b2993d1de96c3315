"""The seeded, stratified sample that `--limit` takes."""

from collections import defaultdict
from collections.abc import Iterable

from benchproof.core.json_types import derive_seed


def stratified_sample(members: Iterable[tuple[str, str, str]], size: int, seed: int) -> set[str]:
    """Choose `size` ids from (id, stratum, group), each stratum in proportion to its size.

    The choice does not depend on the order given, a larger sample holds every smaller one, and a
    group is kept whole unless the limit falls inside it.
    """
    strata: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for case_id, stratum, group in set(members):
        strata[stratum][group].append(case_id)
    ranked = []
    for stratum, groups in strata.items():
        # A random start gives every case the same chance, also in a stratum of one.
        start = derive_seed(seed, "stratum", stratum) / 2**31
        shuffled = sorted(groups, key=lambda group: (derive_seed(seed, group), group))
        for rank, group in enumerate(shuffled):
            place = (rank + start) / len(groups)
            ranked += [(place, stratum, case_id) for case_id in groups[group]]
    return {case_id for _, _, case_id in sorted(ranked)[:size]}
