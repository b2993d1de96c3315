"""Lines a run's items up with a baseline's, and says what stands between the two."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from benchproof import registry
from benchproof.gates.aligning import aligned, identities
from benchproof.gates.baseline import Baseline, concealed_settings
from benchproof.gates.baseline_rows import Items, baseline_row, by_suite
from benchproof.gates.changes import Change, change_of
from benchproof.gates.edits import (
    Samples,
    dropped_remarks,
    is_relabelled,
    relabelled_remarks,
    rescored,
    score,
)
from benchproof.gates.gate import gating_of, is_left_out, narrowed, some
from benchproof.gates.option_names import OptionNames
from benchproof.gates.thresholds import Bar
from benchproof.records import Manifest, Remark, Row
from benchproof.records.model_files import FILES
from benchproof.stats.remarks import NOT_A_MODEL

# These choose cases or their order, and are reported in other ways.
_SELECTING = ("limit", "stop_early")
# A suite may gain one case or this share of its cases, and lose as many, before it must be
# accepted again.
_MOST_EDITED = 0.1
# The kinds of change that take a case of the baseline out of the comparison by an edit.
DROPPED = ("vanished", "edited")


class Pair(NamedTuple):
    """A case that both sides attempted."""

    then: Samples
    now: Samples
    # As `then`, but graded by this run's gold. None if that cannot be worked out.
    rescored: Samples | None

    @property
    def is_unedited(self) -> bool:
        return self.then[0].item == self.now[0].item


@dataclass
class Match:
    """One suite."""

    pairs: list[Pair] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    # The items that neither side attempted.
    declined: list[str] = field(default_factory=list)
    # The baseline's items that vanished or were edited.
    dropped: list[Samples] = field(default_factory=list)
    # The run's items that the baseline has, in whatever state.
    known: set[str] = field(default_factory=set)


def is_declined(samples: Samples) -> bool:
    return any(row.outcome == "unsupported" for row in samples)


def outgrown(baseline: Baseline, suite: str, unjudged: int) -> str | None:
    """Why the baseline cannot speak for a run that has so many cases beyond it."""
    held, is_a_part = len(baseline.suites.get(suite, ())), baseline.is_a_part(suite)
    if unjudged <= (0 if is_a_part else max(1, _MOST_EDITED * held)):
        return None
    source = ", which is of a narrowed run," * is_a_part
    return (
        f"the baseline{source} has no answer to {unjudged:,} of the cases of {suite}: "
        "accept a run of them all, or select only the baseline's cases"
    )


class Comparison:
    """A run beside its baseline."""

    def __init__(
        self,
        manifest: Manifest,
        rows: Iterable[Row],
        baseline: Baseline,
        names: OptionNames,
        rules: int,
    ) -> None:
        self.manifest, self.baseline, self.names = manifest, baseline, names
        # Earlier rules knew a case by its id and its whole content.
        self.allows_edits = rules > 3
        self.run = by_suite(map(baseline_row, rows))
        judged = (name for name in baseline.suites if not is_left_out(manifest, name))
        self.matches = {suite: self._match(suite) for suite in judged}
        file = gating_of(manifest).thresholds
        bars = msgspec.convert(file.bars if file else [], list[Bar])
        self._bars = [bar for bar in bars if not bar.pooled]

    def _match(self, suite: str) -> Match:
        manifest, found, unselected = self.manifest, Match(), 0
        before, after = self.baseline.suites[suite], self.run.get(suite, {})
        ids, absent = self._lined_up(suite, before, after)
        found.known = set(ids.values())
        for id, then in before.items():
            if id in ids:
                self._compare(found, then, after[ids[id]])
            elif kind := absent.get(id):
                found.changes.append(change_of(kind, then[0], None, self.names))
                found.dropped += [then] * (kind == "vanished")
            else:
                unselected += 1
        new = (now[0] for id, now in after.items() if id not in found.known)
        found.changes += [change_of("new", None, row, self.names) for row in new]
        if self.allows_edits:
            found.notes += self._edit_remarks(suite, found, ids)
        if unselected and manifest.suites[suite].planned < manifest.suites[suite].available:
            what = f"{unselected:,} of the baseline's {len(before):,} cases of {suite}"
            found.notes.append(narrowed(manifest, f"{what} are not judged"))
        if declined := found.declined:
            what = f"{len(declined):,} of {len(before):,} cases of {suite} are unsupported"
            said = f"{what} in the baseline too, so not judged: {some(declined)}"
            found.notes.append(Remark(said))
        return found

    def _lined_up(
        self, suite: str, before: Items, after: Items
    ) -> tuple[dict[str, str], Mapping[str, str]]:
        """The run's id for each of the baseline's, and why others that are selected have no row."""
        manifest = self.manifest
        if (result := manifest.suites.get(suite)) is None:
            return {}, dict.fromkeys(before, "skipped" if suite in manifest.skipped else "vanished")
        absent: dict[str, str] = {**gating_of(manifest).missing.get(suite, {})}
        if not self.allows_edits:
            return {id: id for id in before if id in after}, absent
        if result.counts.total == result.available:
            absent = dict.fromkeys(before, "vanished")
        ids = aligned(identities(before), identities(after))
        # What has taken the id of a case that is gone is that case, edited.
        free = after.keys() - ids.values() - ids.keys()
        return ids | {id: id for id in free if absent.get(id) == "vanished"}, absent

    def _compare(self, found: Match, then: Samples, now: Samples) -> None:
        old, new, kind, what = then[0], now[0], None, None
        is_known = self.allows_edits and old.subject is not None and old.subject == new.subject
        if old.item != new.item and not is_known:
            kind = "edited"
            found.dropped.append(then)
        elif is_declined(then) and is_declined(now):
            found.declined.append(new.id)
        elif is_declined(then) or is_declined(now):
            kind = "unsupported" if is_declined(now) else "now supported"
        elif all(row.outcome != "error" for row in now):
            is_edited = old.item != new.item and score(then) is not None
            found.pairs.append(Pair(then, now, rescored(then, now) if is_edited else then))
            if old.item != new.item and is_relabelled(then, now):
                was, is_now = (self.names.quoted(new, each.label) for each in (old, new))
                kind, what = "relabelled", "what counts as right has changed"
                if old.label is not None and new.label is not None:
                    what = f"the label was {was}, and is {is_now}"
        if kind:
            found.changes.append(change_of(kind, old, new, self.names, what))

    def _edit_remarks(self, suite: str, found: Match, ids: Mapping[str, str]) -> Iterator[Remark]:
        gone = {each[0].id for each in found.dropped}
        kept = [then for id, then in self.baseline.suites[suite].items() if id not in gone]
        yield from dropped_remarks(suite, found.dropped, kept, self.names)
        edited = [(pair.then, pair.now) for pair in found.pairs if not pair.is_unedited]
        relabelled = [pair for pair in edited if is_relabelled(*pair)]
        yield from relabelled_remarks(suite, relabelled)
        if count := len(edited) - len(relabelled):
            said = f"the options or terms of {count:,} of the cases of {suite} have changed"
            yield Remark(f"{said} since the baseline, and may explain another answer", "reasked")
        if count := sum(old != new for old, new in ids.items()):
            yield Remark(f"{count:,} of the cases of {suite} have another id now", "moved")

    def mostly_dropped(self, suite: str, count: int) -> str | None:
        """Why the rest of the baseline cannot stand for a suite that has lost so many cases."""
        held = self.baseline.suites[suite]
        if count <= min(max(1, _MOST_EDITED * len(held)), len(held) - 1):
            return None
        is_old = not any(samples[0].subject for samples in held.values())
        why = ", which is too old to show what was edited," * (is_old and suite in self.run)
        return (
            f"{count:,} of the {len(held):,} cases of {suite} in the baseline{why} have vanished "
            "or were edited: accept a run again"
        )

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
        self, suites: Iterable[str], needs_judging: Callable[[Samples], bool]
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
