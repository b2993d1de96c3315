"""Lines a run's items up with a baseline's, and says what stands between the two."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from benchproof import registry
from benchproof.gates.baseline import Baseline, concealed_settings
from benchproof.gates.baseline_rows import BaselineRow, baseline_row, by_suite
from benchproof.gates.gate import gating_of, is_left_out, narrowed, some
from benchproof.gates.thresholds import Bar
from benchproof.records import Manifest, Remark, Row
from benchproof.records.model_files import FILES
from benchproof.stats.remarks import NOT_A_MODEL

# These choose cases or their order, and are reported in other ways.
_SELECTING = ("limit", "stop_early")
# A suite may outgrow its baseline by one case, or by this share, before it must be accepted again.
_MOST_GROWTH = 0.1
_MEANINGS = {
    "vanished": "the baseline has it, and this run does not",
    "skipped": "it was skipped",
    "edited": "its content is not what the baseline answered",
    "unsupported": "the baseline attempted it, and this model does not",
    "now supported": "the baseline could not attempt it",
    "new": "not in the baseline, so not judged",
}


class Change(NamedTuple):
    kind: str
    suite: str
    id: str
    what: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.suite} {self.id}: {self.what}"


@dataclass
class Match:
    """One suite. `pairs` hold each item's samples before and after, where both attempted it."""

    pairs: list[tuple[list[BaselineRow], list[BaselineRow]]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    # The items that neither side attempted.
    declined: list[str] = field(default_factory=list)


def is_declined(samples: list[BaselineRow]) -> bool:
    return any(row.outcome == "unsupported" for row in samples)


def outgrown(baseline: Baseline, suite: str, unjudged: int) -> str | None:
    """Why the baseline cannot speak for a run that has so many cases beyond it."""
    held, is_a_part = len(baseline.suites.get(suite, ())), baseline.is_a_part(suite)
    if unjudged <= (0 if is_a_part else max(1, _MOST_GROWTH * held)):
        return None
    source = ", which is of a narrowed run," * is_a_part
    return (
        f"the baseline{source} has no answer to {unjudged:,} of the cases of {suite}: "
        "accept a run of them all, or select only the baseline's cases"
    )


class Comparison:
    """A run beside its baseline."""

    def __init__(self, manifest: Manifest, rows: Iterable[Row], baseline: Baseline) -> None:
        self.manifest, self.baseline = manifest, baseline
        self.run = by_suite(map(baseline_row, rows))
        judged = (name for name in baseline.suites if not is_left_out(manifest, name))
        self.matches = {suite: self._match(suite) for suite in judged}
        file = gating_of(manifest).thresholds
        bars = msgspec.convert(file.bars if file else [], list[Bar])
        self._bars = [bar for bar in bars if not bar.pooled]

    def _match(self, suite: str) -> Match:
        manifest, found, unselected = self.manifest, Match(), 0
        before, after = self.baseline.suites[suite], self.run.get(suite, {})
        missing = gating_of(manifest).missing.get(suite, {})
        lost = "skipped" if suite in manifest.skipped else "vanished"
        for id, then in before.items():
            kind: str | None = None
            if (now := after.get(id)) is None:
                kind = missing.get(id) if suite in manifest.suites else lost
                unselected += kind is None
            elif now[0].item_sha256 != then[0].item_sha256:
                kind = "edited"
            elif is_declined(then) and is_declined(now):
                found.declined.append(id)
            elif is_declined(then) or is_declined(now):
                kind = "unsupported" if is_declined(now) else "now supported"
            elif all(row.outcome != "error" for row in now):
                found.pairs.append((then, now))
            if kind:
                found.changes.append(Change(kind, suite, id, _MEANINGS[kind]))
        new = (id for id in after if id not in before)
        found.changes += [Change("new", suite, id, _MEANINGS["new"]) for id in new]
        if unselected and manifest.suites[suite].planned < manifest.suites[suite].available:
            what = f"{unselected:,} of the baseline's {len(before):,} cases of {suite}"
            found.notes.append(narrowed(manifest, f"{what} are not judged"))
        if ids := found.declined:
            what = f"{len(ids):,} of {len(before):,} cases of {suite} are unsupported"
            found.notes.append(Remark(f"{what} in the baseline too, so not judged: {some(ids)}"))
        return found

    def mostly_declined(self, suites: Iterable[str]) -> str | None:
        """Why too little is compared. A suite that the model cannot take at all is not counted."""
        allowed = {bar.suite for bar in self._bars if bar.min_attempted is not None}
        found = (self.matches[suite] for suite in suites if allowed.isdisjoint({suite, None}))
        held = [match for match in found if match.pairs]
        declined, compared = sum(len(m.declined) for m in held), sum(len(m.pairs) for m in held)
        if declined <= compared:
            return None
        return (
            f"{declined:,} of {declined + compared:,} cases are unsupported on both sides: "
            "a threshold with `min_attempted` allows for that"
        )

    def outgrown_suites(
        self, suites: Iterable[str], needs_judging: Callable[[list[BaselineRow]], bool]
    ) -> dict[str, str]:
        """Those of `suites`, and of the ones that nothing judges, with too many such cases."""
        barred = {bar.suite for bar in self._bars}
        new = [s for s in self.run if s not in self.baseline.suites and not barred & {s, None}]
        sizes = {s: sum(map(needs_judging, self.run.get(s, {}).values())) for s in (*suites, *new)}
        return {s: why for s, size in sizes.items() if (why := outgrown(self.baseline, s, size))}

    def caveats(self) -> list[Remark]:
        """What holds for every gate on this baseline."""
        manifest, header, notes = self.manifest, self.baseline.header, []
        if not header.is_model:
            said = f"the baseline is {NOT_A_MODEL}: it came from {header.backend.get('name')}"
            notes.append(Remark.warning(said, "not_a_model"))
        if left_out := [name for name in self.baseline.suites if name not in self.matches]:
            notes.append(narrowed(manifest, f"not judged: {some(left_out)}"))
        if new := [name for name in manifest.suites if name not in header.suites]:
            notes.append(Remark(f"suites that are not in the baseline, so not judged: {some(new)}"))
        both = manifest.suites.keys() & header.suites.keys()
        then = registry.relevant(header.settings, both) | header.backend
        now = concealed_settings(manifest.settings, both) | manifest.backend.identity
        # The first baselines did not hash the model's files.
        unknown = {FILES} - then.keys()
        keys = sorted({*then, *now} - {"is_model", *_SELECTING, *unknown})
        if differing := [k for k in keys if _identity(then.get(k)) != _identity(now.get(k))]:
            notes.append(Remark(f"differs from the baseline in: {', '.join(differing)}"))
        return notes


def _identity(value: object) -> object:
    if isinstance(value, dict):
        return {key: each for key, each in value.items() if key != "observed"}
    return value
