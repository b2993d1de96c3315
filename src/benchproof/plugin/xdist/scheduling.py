"""Which cases go to a worker together, and what happens to those of one that crashes."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pytest

from benchproof.plugin.state import ENTRY

# Fewer would leave a model's batches, or a server's slots, partly empty.
_SMALLEST_BATCH = 64


@dataclass(frozen=True)
class Batch:
    # Places in the session's items.
    indices: Sequence[int]
    # It is one case that was in flight when a worker crashed.
    is_suspect: bool = False
    # Batches of one group all go to one worker, for as long as it lives.
    group: str | None = None


def group_of(item: pytest.Item) -> str | None:
    """As `--dist` has it, except that only a mark holds the cases of a model together."""
    dist = item.config.getoption("dist")
    if dist in ("load", "worksteal"):
        return None
    if dist == "loadgroup" or ENTRY in item.stash:
        marks = item.iter_markers("xdist_group")
        names = {str(m.args[0] if m.args else m.kwargs.get("name", "default")) for m in marks}
        return "_".join(sorted(names)) if names else None
    if dist == "loadscope":
        return item.nodeid.partition("[")[0].rpartition("::")[0]
    return item.nodeid.partition("::")[0] if dist == "loadfile" else "all"


def in_groups(groups: Mapping[int, str | None], workers: int) -> deque[Batch]:
    """Groups come first, as they cannot be cut to size."""
    members: dict[str | None, list[int]] = defaultdict(list)
    for index, group in groups.items():
        members[group].append(index)
    free = batches(members.pop(None, []), workers)
    return deque([*(Batch(indices, group=group) for group, indices in members.items()), *free])


def batches(indices: Sequence[int], workers: int) -> deque[Batch]:
    """Ever smaller, so that the workers end together. They never depend on timing."""
    smallest = max(min(_SMALLEST_BATCH, len(indices) // (4 * workers)), 1)
    dealt: deque[Batch] = deque()
    start = 0
    while start < len(indices):
        size = max((len(indices) - start) // (2 * workers), smallest)
        dealt.append(Batch(indices[start : start + size]))
        start += size
    return dealt


def after_a_crash(unfinished: Sequence[int], in_flight: int) -> list[Batch]:
    """Cases start in order, so one of the first did it. Each of those is tried alone."""
    alone = [Batch([index], is_suspect=True) for index in unfinished[:in_flight]]
    return [*alone, *([Batch(rest)] if (rest := unfinished[in_flight:]) else [])]
