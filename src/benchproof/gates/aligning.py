"""Which of a baseline's cases each of a run's is, though the file has been edited in between."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from benchproof.gates.baseline_rows import ITEM_DIGITS, Items


class Identity(NamedTuple):
    """A hash of all of a case, and one without its gold and options, which old evidence lacks."""

    item: str
    subject: str | None


# From the surest match to the least sure. Where a file has one text twice, ids tell them apart.
_KEYS: tuple[Callable[[str, Identity], Hashable], ...] = (
    lambda id, case: (id, case.item),
    lambda id, case: case.item,
    lambda id, case: case.subject and (id, case.subject),
    lambda id, case: case.subject,
)


def identities(items: Items) -> dict[str, Identity]:
    return {id: Identity(samples[0].item, samples[0].subject) for id, samples in items.items()}


def collected(hashes: Mapping[str, str], subjects: Mapping[str, str | None]) -> dict[str, Identity]:
    return {id: Identity(sha256[:ITEM_DIGITS], subjects[id]) for id, sha256 in hashes.items()}


def aligned(before: Mapping[str, Identity], after: Mapping[str, Identity]) -> dict[str, str]:
    """The id that each case of the baseline has in the run, for those that are in both."""
    found: dict[str, str] = {}
    # By length first, so that `case-9` comes before `case-10` and twins keep their order.
    left, free = (sorted(ids, key=lambda id: (len(id), id)) for ids in (before, after))
    for key_of in _KEYS:
        having = defaultdict[Hashable, deque[str]](deque)
        for id in free:
            having[key_of(id, after[id])].append(id)
        for id in left:
            if (key := key_of(id, before[id])) and having.get(key):
                found[id] = having[key].popleft()
        taken = set(found.values())
        left, free = [id for id in left if id not in found], [id for id in free if id not in taken]
    return found
