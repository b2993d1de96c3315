"""Which runs are repeats of each other: one model, with one set of settings, on the same work."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from benchproof.audit.compare.differences import identity, work_of
from benchproof.audit.compare.runs import StoredRun
from benchproof.core.json_types import digest

# Besides the groups that did exactly its work, a run is tried on this many of the latest.
_MOST_TRIED = 20


@dataclass
class _Group:
    """It keeps what its runs have in common, so that a newcomer is held to them all at once."""

    runs: list[StoredRun] = field(default_factory=list)
    origins: set[str] = field(default_factory=set)
    work: dict[str, str] = field(default_factory=dict)
    requests: dict[str, int] = field(default_factory=dict)


def repeats(runs: Sequence[StoredRun]) -> list[list[StoredRun]]:
    """The groups, in the order of their first runs."""
    if len(runs) == 1:
        return [list(runs)]
    alike: dict[str, list[_Group]] = defaultdict(list)
    equal: dict[str, list[_Group]] = defaultdict(list)
    groups = []
    for run in runs:
        work = {suite: work_of(run, suite) for suite in run.manifest.suites}
        who, requests, origin = identity(run), run.first_requests(), run.origin
        twins = equal[digest([who, work, requests])]
        for group in (*twins, *alike[who][-_MOST_TRIED:]):
            is_same = _agree(work, group.work) and _agree(requests, group.requests)
            if is_same and origin not in group.origins:
                break
        else:
            groups.append(group := _Group())
            alike[who].append(group)
            twins.append(group)
        group.runs.append(run)
        group.origins.add(origin)
        group.work |= work
        group.requests |= requests
    return [group.runs for group in groups]


def _agree(ours: Mapping[str, object], theirs: Mapping[str, object]) -> bool:
    return all(theirs.get(key, value) == value for key, value in ours.items())
