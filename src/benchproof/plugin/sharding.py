"""`--shard=I/N`: a part of the selected cases that every machine works out alike."""

from benchproof.core.errors import BadInput
from benchproof.plugin.state import Entry


def in_shard(entries: list[Entry], index: int, count: int) -> list[Entry]:
    """Cases are dealt out in turn, a group as one. The first shard has all that are timed."""
    hands = sorted({_hand(entry) for entry in entries if not entry.timed})
    shard_of = {hand: place % count + 1 for place, hand in enumerate(hands)}
    if count > max(len(hands), 1):
        raise BadInput(f"there are cases for {max(len(hands), 1)} shards at most, not for {count}")
    return [entry for entry in entries if index == (1 if entry.timed else shard_of[_hand(entry)])]


def _hand(entry: Entry) -> tuple[str, str]:
    return entry.suite, entry.group or entry.id
