"""The tables of a comparison. Each is worked out only when it is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from msgspec import UNSET

from benchproof.audit.compare import results
from benchproof.audit.compare.answers import answers
from benchproof.audit.compare.candidates import Candidate, suites_of
from benchproof.audit.compare.differences import Aspect, aspects
from benchproof.audit.compare.effort import effort, noisy_samples
from benchproof.audit.compare.monthly import monthly
from benchproof.audit.compare.pairing import Pair, tally
from benchproof.audit.compare.runs import StoredRun, counted_calls
from benchproof.audit.compare.series import series
from benchproof.audit.faults import LabelFaults, reason_for, standing
from benchproof.core.json_types import Json, as_text
from benchproof.records import Metric, Row
from benchproof.records.model_files import FILES
from benchproof.stats import usage
from benchproof.stats.main_score import ACCURACY
from benchproof.stats.remarks import warnings

_NO_METRIC = Metric(value=None)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each public method is the table of its name."""

    candidates: Sequence[Candidate]
    label_faults: LabelFaults = field(default_factory=dict)
    bar: float | None = None
    volume: int | None = None
    hourly: Mapping[str, float] = field(default_factory=dict)
    # False keeps the wording of questions out of the tables.
    with_texts: bool = True

    @cached_property
    def _suites(self) -> dict[str, list[Candidate]]:
        return suites_of(self.candidates)

    @cached_property
    def _pairs(self) -> list[Pair]:
        return [
            Pair(suite, first, other, self.label_faults)
            for suite, (first, *others) in self._suites.items()
            for other in others
        ]

    def _runs(self) -> Iterator[tuple[str, str, StoredRun]]:
        for suite, having in self._suites.items():
            yield from ((suite, each.name, run) for each in having for run in each.runs_of(suite))

    def totals(self) -> Iterator[results.Total]:
        for suite, name, run in self._runs():
            counts, metrics = run.manifest.suites[suite].counts, run.manifest.suites[suite].metrics
            accuracy, brier, ece = (
                metrics.get(m, _NO_METRIC) for m in ("accuracy", "brier", "ece")
            )
            main = run.main_score(suite)
            yield results.Total(
                *(suite, name, run.id, counts.graded, accuracy.value, accuracy.low, accuracy.high),
                None if main == ACCURACY else metrics[main].value,
                *(self._without_faults(run, suite), brier.value, ece.value),
                *(counts.measured, counts.unsupported, counts.error),
                marks="; ".join(map(str, warnings(run.manifest, suite))),
            )

    def series(self) -> Iterator[results.Series]:
        for suite, having in self._suites.items():
            yield from series(suite, having, self.bar)

    def differences(self) -> Iterator[results.Difference]:
        first, *others = self.candidates
        couples = [(first, other) for other in others] + [(p.before, p.after) for p in self._pairs]
        running = {suite: set(having) for suite, having in self._suites.items()}
        described = cache(_aspects)
        for base, other in dict.fromkeys(couples):
            names, shared = (base.name, other.name), []
            for suite, having in running.items():
                if base in having and other in having:
                    shared.append(suite)
                elif base in having or other in having:
                    was, now = ("ran" if each in having else "not run" for each in (base, other))
                    yield results.Difference(*names, "data", suite, was, now)
            ours, theirs = (described(each, tuple(shared)) for each in (base, other))
            # Format 1 did not hash a model's files, so nothing shows that they differ.
            is_old = any(each.runs[0].manifest.format == 1 for each in (base, other))
            for aspect in sorted({*ours, *theirs}):
                if is_old and aspect[1].startswith(FILES):
                    continue
                if (before := ours.get(aspect)) != (after := theirs.get(aspect)):
                    yield results.Difference(*names, *aspect, before, after)
        for pair in self._pairs:
            if not pair.why_not_rows:
                yield from pair.reworded(self.with_texts)

    def overlap(self) -> Iterator[results.Overlap]:
        return (pair.overlap() for pair in self._pairs if all(run.has_rows for run in pair.runs))

    def paired(self) -> Iterator[results.Paired]:
        for pair in self._pairs:
            if why := pair.why_not_scores:
                yield results.Paired(*pair.names, reading=f"refused: {why}", marks=pair.marks)
            else:
                yield from pair.differences()

    def answers(self) -> Iterator[results.Answers]:
        return (line for pair in self._pairs if not pair.why_not_rows for line in answers(pair))

    def effort(self) -> Iterator[results.Effort]:
        return (line for pair in self._pairs if not pair.why_not_rows for line in effort(pair))

    def monthly(self) -> Iterator[results.Month]:
        if self.volume is not None:
            for suite, having in self._suites.items():
                yield from monthly(suite, having, self.volume, self.hourly)

    def changes(self) -> Iterator[results.Change]:
        for pair in self._pairs:
            if not pair.why_not_scores:
                yield from sorted(pair.changes(), key=lambda line: line.change)

    def faults(self) -> Iterator[results.Fault]:
        for fault in self.label_faults.values():
            having = [each for each in self._suites.get(fault.suite, ()) if each.has_rows]
            rows = [row for each in having for row in each.items(fault.suite).get(fault.id, ())]
            state = standing(fault, [row.item_sha256 for row in rows])
            yield results.Fault(fault.suite, fault.id, state, fault.reason)

    def items(self) -> Iterator[results.Item]:
        for suite, having in self._suites.items():
            held = {each.name: each.items(suite) for each in having if each.has_rows}
            for item in sorted({item for items in held.values() for item in items}):
                for name, items in held.items():
                    if rows := items.get(item):
                        names = suite, item, name, rows[0].item_sha256
                        yield results.Item(*names, *tally(rows)[:3], **self._means(rows))

    def samples(self) -> Iterator[results.Sample]:
        found = [
            results.Sample(
                suite, r.id, name, run.id, r.outcome, r.reason, r.sample, **self._means([r])
            )
            for suite, name, run in self._runs()
            if run.has_rows
            for r in run.samples[suite]
        ]
        return iter(sorted(found, key=lambda line: (line.suite, line.id, line.sample)))

    def _means(self, rows: Sequence[Row]) -> dict[str, Any]:
        """The columns that an item and a sample share."""
        calls = [call for row in rows for call in counted_calls(row)]
        scores = [row.score for row in rows if row.score is not None]
        return {
            "label_fault": self._fault(rows[0]),
            "score": _mean(scores, len(scores)),
            "prompt_tokens": _mean([call.prompt_tokens for call in calls], len(rows)),
            "output_tokens": _mean([call.output_tokens for call in calls], len(rows)),
            "wall_ms": _mean([row.wall_ms for row in rows], len(rows)),
            "cost": _mean([None if row.cost is UNSET else row.cost for row in rows], len(rows)),
            "concurrency": max((call.concurrency or 1 for call in calls), default=None),
            "noisy": noisy_samples(rows),
        }

    def _fault(self, row: Row) -> str | None:
        return reason_for(self.label_faults, row.suite, row.id, row.item_sha256)

    def _without_faults(self, run: StoredRun, suite: str) -> float | None:
        if not self.label_faults or not run.has_rows:
            return None
        sound = tally([row for row in run.samples[suite] if not self._fault(row)])
        return sound.score(by_credit=run.main_score(suite) != ACCURACY)


def _aspects(candidate: Candidate, suites: Sequence[str]) -> dict[Aspect, Json]:
    """Where a candidate's repeats differ, as their seeds do, every value that they have."""
    values: dict[Aspect, dict[str, Json]] = {}
    for run in candidate.runs:
        for aspect, value in aspects(run, suites).items():
            values.setdefault(aspect, {})[as_text(value)] = value
    return {
        aspect: next(iter(seen.values())) if len(seen) == 1 else " or ".join(sorted(seen))
        for aspect, seen in values.items()
    }


def _mean(parts: Sequence[float | None], per: int) -> float | None:
    return None if (total := usage.total_of(parts)) is None else total / per
