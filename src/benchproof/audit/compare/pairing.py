"""Two candidates on the items that they share: the same suite, id and content, in any wording."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from benchproof.audit.compare.candidates import Candidate
from benchproof.audit.compare.differences import why_not_scores
from benchproof.audit.compare.results import Change, Difference, Overlap, Paired
from benchproof.audit.compare.runs import OPENING, StoredRun
from benchproof.audit.compare.wording import Rewording, rewording
from benchproof.audit.faults import LabelFaults, reason_for
from benchproof.core.json_types import digest
from benchproof.records import Row
from benchproof.stats.main_score import ACCURACY, credit
from benchproof.stats.paired import paired_difference
from benchproof.stats.rows import attempted

BOTH_GRADED = "graded on both sides"
UNATTEMPTED_WRONG = "unattempted as wrong"
# The bases of the line that gives a suite's other score.
MEAN_SCORE = "mean score, with partial credit"
WHOLLY_RIGHT = "wholly right"
_WORDINGS_NAMED = 5
# A cluster, and an item's score before and after.
_Scores = list[tuple[str, float, float]]


class Tally(NamedTuple):
    """An item's samples of one candidate."""

    correct: int
    graded: int
    # Unsupported, or ended in an error.
    unattempted: int
    # What its wrong samples earned, as a document does with most of its fields right.
    credit: float = 0

    def earned(self, by_credit: bool) -> float:
        return self.correct + self.credit * by_credit

    def score(self, by_credit: bool) -> float | None:
        return self.earned(by_credit) / self.graded if self.graded else None


class Shared(NamedTuple):
    id: str
    cluster: str
    before: Tally
    after: Tally
    label_fault: str | None


def tally(samples: Sequence[Row]) -> Tally:
    correct = graded = unattempted = 0
    earned = 0.0
    for sample in samples:
        if sample.outcome == "correct":
            correct += 1
            graded += 1
        elif sample.outcome == "wrong":
            graded += 1
            earned += credit(sample.outcome, sample.score)
        elif sample.outcome != "measured":
            unattempted += 1
    return Tally(correct, graded, unattempted, earned)


@dataclass(frozen=True, eq=False)
class Pair:
    suite: str
    before: Candidate
    after: Candidate
    faults: LabelFaults

    @property
    def names(self) -> tuple[str, str, str]:
        return self.suite, self.before.name, self.after.name

    @property
    def runs(self) -> list[StoredRun]:
        return [*self.before.runs_of(self.suite), *self.after.runs_of(self.suite)]

    @cached_property
    def by_credit(self) -> bool:
        """Whether the suite's main score counts partial credit."""
        return any(run.main_score(self.suite) != ACCURACY for run in self.runs)

    @cached_property
    def marks(self) -> str:
        marks = [*self.before.marks(self.suite), *self.after.marks(self.suite)]
        if all(run.has_rows for run in self.runs) and (count := len(self._rewording.ids)):
            marks.append(f"the wording differs on {_items(count)}")
        if (
            len({digest(run.manifest.suites[self.suite].facts.get("shots")) for run in self.runs})
            > 1
        ):
            marks.append("the shots differ")
        return "; ".join(marks)

    @cached_property
    def _rewording(self) -> Rewording:
        return rewording(self.suite, self.before, self.after)

    @property
    def why_not_rows(self) -> str | None:
        if absent := [run.bundle.raw_path.name for run in self.runs if not run.has_rows]:
            return f"{absent[0]} is missing: put it beside its manifest"
        return None if self.shared else "no case has the same id and content on both sides"

    @property
    def why_not_scores(self) -> str | None:
        return self.why_not_rows or why_not_scores(self.runs, self.suite)

    @cached_property
    def shared(self) -> list[Shared]:
        after, found = self.after.items(self.suite), []
        for item, samples in sorted(self.before.items(self.suite).items()):
            first, others = samples[0], after.get(item)
            if others and (
                others[0].item_sha256 == first.item_sha256 or item in self._rewording.ids
            ):
                cluster = f"group {first.group}" if first.group else f"item {item}"
                fault = self.faults and (self._fault(first) or self._fault(others[0]))
                found.append(Shared(item, cluster, tally(samples), tally(others), fault or None))
        return found

    def _fault(self, row: Row) -> str | None:
        return reason_for(self.faults, self.suite, row.id, row.item_sha256)

    @cached_property
    def attempted(self) -> list[tuple[list[Row], list[Row]]]:
        """For each item that both attempted, those samples before and after."""
        before, after = self.before.items(self.suite), self.after.items(self.suite)
        return [
            (was, now)
            for item, _, ours, theirs, _ in self.shared
            if (was := attempted(before[item]) if ours.unattempted else before[item])
            and (now := attempted(after[item]) if theirs.unattempted else after[item])
        ]

    def overlap(self) -> Overlap:
        before, after = self.before.items(self.suite), self.after.items(self.suite)
        same_id = len(before.keys() & after.keys())
        return Overlap(
            *self.names,
            shared=len(self.shared),
            changed=same_id - len(self.shared),
            only_base=len(before) - same_id,
            only_run=len(after) - same_id,
            unattempted_base=len([item for item in self.shared if item.before.unattempted]),
            unattempted_run=len([item for item in self.shared if item.after.unattempted]),
            marks=self.marks,
        )

    def reworded(self, with_texts: bool) -> Iterator[Difference]:
        """The commonest changes of wording, and how many items opened with another request."""
        for (was, now), count in self._rewording.changes.most_common(_WORDINGS_NAMED * with_texts):
            what = f"{self.suite} wording of {_items(count)}"
            yield Difference(*self.names[1:], "prompts", what, was or None, now or None)
        both = [
            (ours[0].facts, theirs[0].facts)
            for ours, theirs in self.attempted
            if ours[0].sample == theirs[0].sample
        ]
        for what in OPENING:
            hashes = [(a[what], b[what]) for a, b in both if what in a and what in b]
            if count := len([a for a, b in hashes if a != b]):
                said = f"{self.suite} {what}", None, f"differs on {count} cases"
                yield Difference(self.before.name, self.after.name, "prompts", *said)

    def differences(self) -> Iterator[Paired]:
        """The main score on what both graded; then, where they would differ, on other bases."""
        sets, by_credit = {"": self.shared}, self.by_credit
        if any(item.label_fault for item in self.shared):
            sets[", without label faults"] = [i for i in self.shared if not i.label_fault]
        for suffix, items in sets.items():
            bases = {BOTH_GRADED: _graded(items, by_credit)}
            if any(item.before.unattempted or item.after.unattempted for item in items):
                bases[UNATTEMPTED_WRONG] = _strict(items, by_credit)
            lines = [
                self._paired(by_credit, n + suffix, pairs) for n, pairs in bases.items() if pairs
            ]
            # Declining hard items must not make a candidate the winner.
            if len({line.reading for line in lines}) > 1:
                lines = [replace(line, reading="depends on unattempted items") for line in lines]
            yield from lines
            has_credit = any(item.before.credit or item.after.credit for item in items)
            if has_credit and (scores := _graded(items, not by_credit)):
                basis = WHOLLY_RIGHT if by_credit else MEAN_SCORE
                line = self._paired(not by_credit, basis + suffix, scores)
                yield replace(line, reading="not the main score")

    def _paired(self, by_credit: bool, basis: str, pairs: _Scores) -> Paired:
        found = paired_difference(pairs)
        low, high = found.low or 0, found.high or 0
        return Paired(
            *self.names,
            reading="better" if low > 0 else "worse" if high < 0 else "unsettled",
            marks=self.marks,
            score="mean score" if by_credit else ACCURACY,
            basis=basis,
            items=len(pairs),
            before=math.fsum(before for _, before, _ in pairs) / len(pairs),
            after=math.fsum(after for _, _, after in pairs) / len(pairs),
            difference=found.value,
            low=low,
            high=high,
            fixed=sum(after > before for _, before, after in pairs),
            broken=sum(after < before for _, before, after in pairs),
        )

    def changes(self) -> Iterator[Change]:
        """Items whose main score moved, and those that only one candidate graded."""
        for item, _, before, after, fault in self.shared:
            if (was := before.score(self.by_credit)) == (now := after.score(self.by_credit)):
                continue
            if was is None or now is None:
                change = "now graded" if was is None else "no longer graded"
            else:
                change = "fixed" if now > was else "broken"
            yield Change(*self.names, item, change, was, now, fault)


def _items(count: int) -> str:
    return f"{count:,} case{'s' * (count != 1)}"


def _graded(items: Sequence[Shared], by_credit: bool) -> _Scores:
    return [
        (cluster, before.earned(by_credit) / before.graded, after.earned(by_credit) / after.graded)
        for _, cluster, before, after, _ in items
        if before.graded and after.graded
    ]


def _strict(items: Sequence[Shared], by_credit: bool) -> _Scores:
    return [
        (cluster, before.earned(by_credit) / tries_before, after.earned(by_credit) / tries_after)
        for _, cluster, before, after, _ in items
        if (tries_before := before.graded + before.unattempted)
        and (tries_after := after.graded + after.unattempted)
        and (before.graded or after.graded)
    ]
