"""The tables of a comparison, as plain records. Each is worked out only when it is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from benchproof.audit.compare.candidates import Side, suites_of
from benchproof.audit.compare.differences import Aspect, aspects
from benchproof.audit.compare.effort import effort, mean_of_all
from benchproof.audit.compare.monthly import monthly
from benchproof.audit.compare.pairing import Pair, tally
from benchproof.audit.compare.runs import Sample, StoredRun
from benchproof.audit.compare.series import series
from benchproof.audit.faults import LabelFaults, reason_for, standing
from benchproof.core.json_types import Json, JsonObject, as_text
from benchproof.render.warnings import warnings

Records = Iterator[JsonObject]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each public method is the table of its name."""

    sides: Sequence[Side]
    label_faults: LabelFaults = field(default_factory=dict)
    bar: float | None = None
    volume: int | None = None
    hourly: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def _suites(self) -> dict[str, list[Side]]:
        return suites_of(self.sides)

    @cached_property
    def _pairs(self) -> list[Pair]:
        return [
            Pair(suite, first, other, self.label_faults)
            for suite, (first, *others) in self._suites.items()
            for other in others
        ]

    @cached_property
    def _effort(self) -> list[JsonObject]:
        return [line for pair in self._pairs if not pair.why_not_rows for line in effort(pair)]

    def _runs(self) -> Iterator[tuple[str, Side, StoredRun]]:
        for suite, sides in self._suites.items():
            yield from ((suite, side, run) for side in sides for run in side.runs_of(suite))

    def totals(self) -> Records:
        for suite, side, run in self._runs():
            result = run.manifest["suites"][suite]
            counts, metrics = result["counts"], result["metrics"]
            yield {
                "suite": suite,
                "run": side.name,
                "run_id": run.id,
                "graded": counts["correct"] + counts["wrong"],
                **{
                    name: metrics.get(name, {}).get("value")
                    for name in ("accuracy", "brier", "ece")
                },
                **{end: metrics.get("accuracy", {}).get(end) for end in ("low", "high")},
                "without_faults": self._without_faults(run, suite),
                **{outcome: counts[outcome] for outcome in ("measured", "unsupported", "error")},
                "marks": "; ".join(warnings(run.manifest, suite)),
            }

    def series(self) -> Records:
        for suite, sides in self._suites.items():
            yield from series(suite, sides, self.bar)

    def differences(self) -> Records:
        first, *others = self.sides
        couples = [(first, side) for side in others] + [(p.before, p.after) for p in self._pairs]
        running = {suite: set(sides) for suite, sides in self._suites.items()}
        described = cache(_aspects)
        for base, side in dict.fromkeys(couples):
            names, shared = {"base": base.name, "run": side.name}, []
            for suite, sides in running.items():
                if base in sides and side in sides:
                    shared.append(suite)
                elif base in sides or side in sides:
                    was, now = ("ran" if each in sides else "not run" for each in (base, side))
                    yield names | {"kind": "data", "what": suite, "before": was, "after": now}
            ours, theirs = (described(each, tuple(shared)) for each in (base, side))
            for kind, what in sorted({*ours, *theirs}):
                if (before := ours.get((kind, what))) != (after := theirs.get((kind, what))):
                    yield names | {"kind": kind, "what": what, "before": before, "after": after}
        for pair in self._pairs:
            for what, count in ({} if pair.why_not_rows else pair.reworded()).items():
                if count:
                    said = {"what": f"{pair.suite} {what}", "after": f"differs on {count} items"}
                    yield pair.names | {"kind": "prompts"} | said

    def overlap(self) -> Records:
        return (pair.overlap() for pair in self._pairs if all(run.has_rows for run in pair.runs))

    def paired(self) -> Records:
        for pair in self._pairs:
            if why := pair.why_not_scores:
                yield pair.names | {"reading": f"refused: {why}", "marks": pair.marks}
            else:
                yield from pair.differences()

    def effort(self) -> Records:
        return iter(self._effort)

    def monthly(self) -> Records:
        if self.volume is not None:
            for suite, sides in self._suites.items():
                yield from monthly(suite, sides, self.volume, self.hourly)

    def changes(self) -> Records:
        for pair in self._pairs:
            if not pair.why_not_scores:
                yield from sorted(pair.changes(), key=lambda line: line["change"])

    def faults(self) -> Records:
        for fault in self.label_faults.values():
            sides = [side for side in self._suites.get(fault.suite, ()) if side.has_rows]
            samples = [s for side in sides for s in side.items(fault.suite).get(fault.id, ())]
            state = standing(fault, [sample.item_sha256 for sample in samples])
            yield {"suite": fault.suite, "id": fault.id, "state": state, "reason": fault.reason}

    def items(self) -> Records:
        for suite, sides in self._suites.items():
            held = {side.name: side.items(suite) for side in sides if side.has_rows}
            for item in sorted({item for items in held.values() for item in items}):
                for name, items in held.items():
                    if samples := items.get(item):
                        yield self._naming(samples[0], name) | _item_figures(samples)

    def samples(self) -> Records:
        found = [
            self._naming(sample, side.name)
            | {"run_id": run.id, "sample": sample.sample, "outcome": sample.outcome}
            | {"reason": sample.reason, "score": sample.score}
            | _expense([sample])
            for suite, side, run in self._runs()
            if run.has_rows
            for sample in run.samples[suite]
        ]
        return iter(sorted(found, key=lambda line: (line["suite"], line["id"], line["sample"])))

    def _naming(self, sample: Sample, side: str) -> JsonObject:
        return {
            "suite": sample.suite,
            "id": sample.id,
            "run": side,
            "item_sha256": sample.item_sha256,
            "label_fault": self._fault(sample),
        }

    def _fault(self, sample: Sample) -> str | None:
        return reason_for(self.label_faults, sample.suite, sample.id, sample.item_sha256)

    def _without_faults(self, run: StoredRun, suite: str) -> float | None:
        if not self.label_faults or not run.has_rows:
            return None
        sound = tally([sample for sample in run.samples[suite] if not self._fault(sample)])
        return sound.correct / sound.graded if sound.graded else None


def _aspects(side: Side, suites: Sequence[str]) -> dict[Aspect, Json]:
    """Where the repeats of one side differ, as their seeds do, every value that they have."""
    values: dict[Aspect, dict[str, Json]] = {}
    for run in side.runs:
        for aspect, value in aspects(run, suites).items():
            values.setdefault(aspect, {})[as_text(value)] = value
    return {
        aspect: next(iter(seen.values())) if len(seen) == 1 else " or ".join(sorted(seen))
        for aspect, seen in values.items()
    }


def _item_figures(samples: Sequence[Sample]) -> JsonObject:
    scores = [sample.score for sample in samples if sample.score is not None]
    return (
        tally(samples)._asdict() | {"score": mean_of_all(scores, len(scores))} | _expense(samples)
    )


def _expense(samples: Sequence[Sample]) -> JsonObject:
    """Means for a sample, with what else had the machine while they were taken."""
    calls = [call for sample in samples for call in sample.calls]
    parts = {
        "prompt_tokens": [call.prompt_tokens for call in calls],
        "output_tokens": [call.output_tokens for call in calls],
        "wall_ms": [sample.wall_ms for sample in samples],
        "cost": [sample.cost for sample in samples],
    }
    guarded = [sample for sample in samples if sample.contention]
    return {name: mean_of_all(values, len(samples)) for name, values in parts.items()} | {
        "concurrency": max((call.concurrency for call in calls), default=None),
        "noisy": sum(sample.is_noisy for sample in guarded) if guarded else None,
    }
