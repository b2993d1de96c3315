"""Two sides on the items that they share: the same suite, id and content hash."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from benchproof.audit.compare.candidates import Side
from benchproof.audit.compare.differences import why_not_scores
from benchproof.audit.compare.runs import Sample, StoredRun
from benchproof.audit.faults import LabelFaults, reason_for
from benchproof.core.json_types import JsonObject
from benchproof.stats.paired import paired_difference
from benchproof.stats.rows import ATTEMPTED

BOTH_GRADED = "graded on both sides"
UNATTEMPTED_WRONG = "unattempted as wrong"


class Tally(NamedTuple):
    """An item's samples on one side."""

    correct: int
    graded: int
    # Unsupported, or ended in an error.
    unattempted: int


class Shared(NamedTuple):
    id: str
    cluster: str
    before: Tally
    after: Tally
    label_fault: str | None


def tally(samples: Sequence[Sample]) -> Tally:
    correct = graded = unattempted = 0
    for sample in samples:
        if sample.outcome == "correct":
            correct += 1
            graded += 1
        elif sample.outcome == "wrong":
            graded += 1
        elif sample.outcome != "measured":
            unattempted += 1
    return Tally(correct, graded, unattempted)


def is_attempted(samples: Sequence[Sample]) -> bool:
    return any(sample.outcome in ATTEMPTED for sample in samples)


@dataclass(frozen=True, eq=False)
class Pair:
    suite: str
    before: Side
    after: Side
    faults: LabelFaults

    @property
    def names(self) -> JsonObject:
        return {"suite": self.suite, "base": self.before.name, "run": self.after.name}

    @property
    def runs(self) -> list[StoredRun]:
        return [*self.before.runs_of(self.suite), *self.after.runs_of(self.suite)]

    @property
    def marks(self) -> str:
        return "; ".join([*self.before.marks(self.suite), *self.after.marks(self.suite)])

    @property
    def why_not_rows(self) -> str | None:
        if absent := [run.bundle.raw_path.name for run in self.runs if not run.has_rows]:
            return f"{absent[0]} is missing: put it beside its manifest"
        return None if self.shared else "no item has the same id and content on both sides"

    @property
    def why_not_scores(self) -> str | None:
        return self.why_not_rows or why_not_scores(self.runs, self.suite)

    @cached_property
    def shared(self) -> list[Shared]:
        after, found = self.after.items(self.suite), []
        for item, samples in sorted(self.before.items(self.suite).items()):
            first, others = samples[0], after.get(item)
            if others and others[0].item_sha256 == first.item_sha256:
                cluster = f"group {first.group}" if first.group else f"item {item}"
                fault = reason_for(self.faults, self.suite, item, first.item_sha256)
                found.append(Shared(item, cluster, tally(samples), tally(others), fault))
        return found

    @cached_property
    def attempted(self) -> tuple[list[list[Sample]], list[list[Sample]]]:
        """Each side's samples of the items that both attempted."""
        before, after = self.before.items(self.suite), self.after.items(self.suite)
        both = [
            item.id
            for item in self.shared
            if (item.before.graded or is_attempted(before[item.id]))
            and (item.after.graded or is_attempted(after[item.id]))
        ]
        return [before[item] for item in both], [after[item] for item in both]

    def overlap(self) -> JsonObject:
        before, after = self.before.items(self.suite), self.after.items(self.suite)
        same_id = len(before.keys() & after.keys())
        return self.names | {
            "shared": len(self.shared),
            "changed": same_id - len(self.shared),
            "only_base": len(before) - same_id,
            "only_run": len(after) - same_id,
            "unattempted_base": sum(item.before.unattempted > 0 for item in self.shared),
            "unattempted_run": sum(item.after.unattempted > 0 for item in self.shared),
            "marks": self.marks,
        }

    def reworded(self) -> dict[str, int]:
        """How many shared items opened with another request, and with another rendered prompt."""
        firsts = [(ours[0], theirs[0]) for ours, theirs in zip(*self.attempted, strict=True)]
        alike = [(a, b) for a, b in firsts if a.sample == b.sample]
        return {
            "first request": sum(_differ(a.asked, b.asked) for a, b in alike),
            "rendered prompt": sum(_differ(a.rendered, b.rendered) for a, b in alike),
        }

    def differences(self) -> Iterator[JsonObject]:
        """Accuracy on what both sides graded; then, where they would differ, on other bases."""
        sets = {"": self.shared}
        if any(item.label_fault for item in self.shared):
            sets[", without label faults"] = [i for i in self.shared if not i.label_fault]
        for suffix, items in sets.items():
            bases = {BOTH_GRADED: _graded(items)}
            if any(item.before.unattempted or item.after.unattempted for item in items):
                bases[UNATTEMPTED_WRONG] = _strict(items)
            lines = {basis: _difference(pairs) for basis, pairs in bases.items() if pairs}
            # Declining hard items must not make a side the winner.
            readings = {line["reading"] for line in lines.values()}
            doubt = {"reading": "depends on unattempted items"} if len(readings) > 1 else {}
            for basis, line in lines.items():
                yield self.names | {"basis": basis + suffix} | line | doubt | {"marks": self.marks}

    def changes(self) -> Iterator[JsonObject]:
        """Items whose share of right samples moved, and those that only one side attempted."""
        for item in self.shared:
            if item.before != item.after and (change := _change(item.before, item.after)):
                yield self.names | {
                    "id": item.id,
                    "change": change,
                    "before": _share(item.before),
                    "after": _share(item.after),
                    "label_fault": item.label_fault,
                }


# A cluster, and an item's share of right samples before and after.
_Scores = list[tuple[str, float, float]]


def _graded(items: Sequence[Shared]) -> _Scores:
    return [
        (cluster, before.correct / before.graded, after.correct / after.graded)
        for _, cluster, before, after, _ in items
        if before.graded and after.graded
    ]


def _strict(items: Sequence[Shared]) -> _Scores:
    return [
        (cluster, before.correct / tries_before, after.correct / tries_after)
        for _, cluster, before, after, _ in items
        if (tries_before := before.graded + before.unattempted)
        and (tries_after := after.graded + after.unattempted)
        and (before.graded or after.graded)
    ]


def _difference(pairs: _Scores) -> JsonObject:
    found = paired_difference(pairs)
    return {
        "items": len(pairs),
        "before": math.fsum(before for _, before, _ in pairs) / len(pairs),
        "after": math.fsum(after for _, _, after in pairs) / len(pairs),
        "difference": found["value"],
        "low": found["low"],
        "high": found["high"],
        "fixed": sum(after > before for _, before, after in pairs),
        "broken": sum(after < before for _, before, after in pairs),
        "reading": "better" if found["low"] > 0 else "worse" if found["high"] < 0 else "unsettled",
    }


def _share(counted: Tally) -> float | None:
    return counted.correct / counted.graded if counted.graded else None


def _change(before: Tally, after: Tally) -> str | None:
    was, now = _share(before), _share(after)
    if was == now:
        return None
    if was is None or now is None:
        return "now graded" if was is None else "no longer graded"
    return "fixed" if now > was else "broken"


def _differ(one: int | None, other: int | None) -> bool:
    return one != other and None not in (one, other)
