"""Lines a run's items up with a baseline's, and says what stands between the two."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from benchproof import registry
from benchproof.gates.baseline import Baseline, concealed_settings
from benchproof.gates.baseline_rows import BaselineRow, Items
from benchproof.gates.gate import gating_of, is_left_out, narrowed, some
from benchproof.gates.thresholds import Bar
from benchproof.records import Manifest, Remark
from benchproof.stats.remarks import NOT_A_MODEL

# These choose cases or their order, and are reported in other ways.
_SELECTING = ("limit", "stop_early")
# A suite may outgrow its baseline by one case, or by this share, before it must be accepted again.
_MOST_GROWTH = 0.1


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


def match(manifest: Manifest, suite: str, before: Items, after: Items) -> Match:
    found, unselected = Match(), 0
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
        elif all(record.outcome != "error" for record in now):
            found.pairs.append((then, now))
        if kind:
            found.changes.append(Change(kind, suite, id, _MEANINGS[kind]))
    found.changes += [
        Change("new", suite, id, _MEANINGS["new"]) for id in after if id not in before
    ]
    result = manifest.suites.get(suite)
    if unselected and result and result.planned < result.available:
        what = f"{unselected:,} of the baseline's {len(before):,} cases of {suite} are not judged"
        found.notes.append(narrowed(manifest, what))
    if declined := found.declined:
        what = f"{len(declined):,} of {len(before):,} cases of {suite} are unsupported"
        found.notes.append(Remark(f"{what} in the baseline too, so not judged: {some(declined)}"))
    return found


_MEANINGS = {
    "vanished": "the baseline has it, and this run does not",
    "skipped": "it was skipped",
    "edited": "its content is not what the baseline answered",
    "unsupported": "the baseline attempted it, and this model does not",
    "now supported": "the baseline could not attempt it",
    "new": "not in the baseline, so not judged",
}


def is_declined(samples: list[BaselineRow]) -> bool:
    return any(record.outcome == "unsupported" for record in samples)


def judged_suites(manifest: Manifest, baseline: Baseline) -> list[str]:
    return [name for name in baseline.suites if not is_left_out(manifest, name)]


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


def mostly_declined(manifest: Manifest, matches: Mapping[str, Match]) -> str | None:
    """Why too little is compared. A suite that the model cannot take at all is not counted."""
    allowed = {bar.suite for bar in _bars(manifest) if bar.min_attempted is not None}
    held = [m for suite, m in matches.items() if m.pairs and allowed.isdisjoint({suite, None})]
    declined, compared = sum(len(m.declined) for m in held), sum(len(m.pairs) for m in held)
    if declined <= compared:
        return None
    return (
        f"{declined:,} of {declined + compared:,} cases are unsupported on both sides: "
        "a threshold with `min_attempted` allows for that"
    )


def _bars(manifest: Manifest) -> list[Bar]:
    file = gating_of(manifest).thresholds
    return [bar for bar in msgspec.convert(file.bars if file else [], list[Bar]) if not bar.pooled]


def unguarded_suites(
    manifest: Manifest,
    run: dict[str, Items],
    baseline: Baseline,
    needs_judging: Callable[[list[BaselineRow]], bool],
) -> dict[str, str]:
    """The run's suites that neither the baseline nor a threshold judges, each with what to do."""
    barred = {bar.suite for bar in _bars(manifest)}
    return {
        suite: why
        for suite, items in run.items()
        if suite not in baseline.suites and barred.isdisjoint({suite, None})
        if (why := outgrown(baseline, suite, sum(map(needs_judging, items.values()))))
    }


def caveats(manifest: Manifest, baseline: Baseline) -> list[Remark]:
    """What holds for every gate on this baseline."""
    header, notes = baseline.header, []
    if not header.is_model:
        said = f"the baseline is {NOT_A_MODEL}: it came from {header.backend.get('name')}"
        notes.append(Remark.warning(said, "not_a_model"))
    if left_out := [name for name in baseline.suites if is_left_out(manifest, name)]:
        notes.append(narrowed(manifest, f"not judged: {some(left_out)}"))
    if new := [name for name in manifest.suites if name not in baseline.suites]:
        notes.append(Remark(f"suites that are not in the baseline, so not judged: {some(new)}"))
    both = manifest.suites.keys() & baseline.suites.keys()
    then = registry.relevant(header.settings, both) | header.backend
    now = registry.relevant(concealed_settings(manifest.settings), both) | manifest.backend.identity
    # The first baselines did not hash the model's files.
    unknown = {"files_sha256"} - then.keys()
    keys = sorted({*then, *now} - {"is_model", *_SELECTING, *unknown})
    if differing := [key for key in keys if _identity(then.get(key)) != _identity(now.get(key))]:
        notes.append(Remark(f"differs from the baseline in: {', '.join(differing)}"))
    return notes


def _identity(value: object) -> object:
    if isinstance(value, dict):
        return {key: each for key, each in value.items() if key != "observed"}
    return value
