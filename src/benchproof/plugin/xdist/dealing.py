"""Which cases go to a worker together, and what happens to those of one that crashes."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

# Fewer would leave a model's batches, or a server's slots, partly empty.
_SMALLEST_BATCH = 64


@dataclass(frozen=True)
class Batch:
    # Places in the session's items.
    indices: Sequence[int]
    # It is one case that was in flight when a worker crashed.
    is_suspect: bool = False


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
