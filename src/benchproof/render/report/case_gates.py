"""The cases behind a run's gates, and what the baseline answered to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from benchproof.audit.compare.runs import StoredRun
from benchproof.core.json_types import JsonObject
from benchproof.gates.thresholds import EVERY, LABEL, OF_A_LABEL
from benchproof.records import Gate, Row
from benchproof.render.gate_cases import reviews
from benchproof.stats.summary import standard_units

_MOST_LABELS = 8
_FAILED = ("wrong", "error", "unsupported")
# How a gate, which holds no case text, speaks of a reply.
_HASH = re.compile("#[0-9a-f]{8}")
# Wrong answers do not explain a bar on time, tokens or money.
_UNITS_OF_ANSWERS = ("share", "0-1", "number", "count")

# A row's gold labels and chosen ones, with the name of their confusion matrix.
Answer = tuple[list[str], list[str], str]


class Link(NamedTuple):
    text: str
    view: JsonObject


class Named(NamedTuple):
    """What a gate says of a case, or of one of its samples."""

    kind: str
    sample: int | None
    before: str | None


class _Failure(NamedTuple):
    suite: str
    outcome: str
    slices: dict[str, str]
    answers: Sequence[Answer]
    confidence: float | None


class Gated:
    """Of one run. It is told each row, so that a link's count is that of the rows that it opens."""

    def __init__(self, run: StoredRun) -> None:
        self._run, self._manifest = run, run.manifest
        self._found: set[tuple[str, str, str]] = set()
        self._failures: list[_Failure] = []
        self._has_missed = any(gate.verdict != "pass" for gate in run.manifest.gates)

    @cached_property
    def _named(self) -> dict[tuple[str, str], list[Named]]:
        named = defaultdict(list)
        for case in reviews(self._run.bundle, self._manifest.gates).values():
            before = case.before
            if before is None and case.kind in ("changed", "fixed", "broken"):
                before = "(no answer)"
            elif before and _HASH.fullmatch(before):
                before = f"something else, of which it keeps only a hash ({before})"
            # A case that has vanished has no row, and its id may be another's by now.
            if case.kind != "vanished":
                named[case.suite, case.id].append(Named(case.kind, case.sample, before))
        return named

    def add(self, row: Row, answers: Sequence[Answer], confidence: float | None) -> list[Named]:
        """Returns what the gates say of this row."""
        if self._has_missed and row.outcome in _FAILED:
            self._failures.append(_Failure(row.suite, row.outcome, row.slices, answers, confidence))
        named = self._named.get((row.suite, row.id), ())
        own = [case for case in named if case.sample in (None, row.sample)]
        self._found.update((case.kind, row.suite, row.id) for case in own)
        return own

    def links(self, gate: Gate) -> Iterator[Link]:
        named = dict.fromkeys((case.kind, case.suite, case.id) for case in gate.cases)
        counts = Counter(key[:2] for key in named if key in self._found)
        has_suites = len({suite for _, suite in counts}) > 1
        for (kind, suite), count in counts.items():
            view = {"suite": suite, "show": kind, "against": "baseline"}
            yield Link(f"{count:,} {kind}" + f" in {suite}" * has_suites, view)
        if gate.verdict == "pass":
            return
        suites = [gate.suite] if gate.suite else gate.facts.get("pooled") or self._manifest.suites
        for suite in (each for each in suites if each in self._manifest.suites):
            for text, view in self._failed(gate, suite, is_named=bool(counts)):
                yield Link(text + f" in {suite}" * (len(suites) > 1), view)

    def _failed(self, gate: Gate, suite: str, is_named: bool) -> Iterator[Link]:
        result, slices = self._manifest.suites[suite], dict(gate.slice)
        is_own_slice = gate.metric == "accuracy" and LABEL in result.slices
        is_of_label = gate.metric in OF_A_LABEL and (slices.get(LABEL) == EVERY or not is_own_slice)
        label = slices.pop(LABEL, None) if is_of_label else None
        view: JsonObject = {"suite": suite, "slice": slices}
        rows = [
            r for r in self._failures if r.suite == suite and slices.items() <= r.slices.items()
        ]
        for outcome in _FAILED[1:] if gate.verdict == "invalid" else ():
            if count := sum(row.outcome == outcome for row in rows):
                said = "ended in an error" if outcome == "error" else outcome
                yield Link(f"{count:,} {said}", view | {"show": outcome})
        metric = result.metrics.get(gate.metric or "")
        unit = metric.unit if metric else standard_units().get(gate.metric or "", "share")
        if is_named or unit not in _UNITS_OF_ANSWERS:
            return
        rows, view = [row for row in rows if row.outcome == "wrong"], view | {"show": "wrong"}
        if gate.metric in ("error_rate", "precision") and (
            least := gate.facts.get("min_confidence")
        ):
            rows, view["least"] = (
                [row for row in rows if (row.confidence or 0) >= least],
                str(least),
            )
        if label:
            yield from _of_labels(gate, label, rows, view)
        if rows and label in (None, EVERY):
            yield Link(f"{len(rows):,} wrong" + " in all" * bool(label), view)


def _of_labels(
    gate: Gate, label: str, rows: Sequence[_Failure], view: JsonObject
) -> Iterator[Link]:
    """Recall is lost on the cases of a label, and precision on those that were given it."""
    golds = Counter(name for row in rows for name in {n for a in row.answers for n in a[0]})
    given = Counter(name for row in rows for name in {n for a in row.answers for n in a[1]})
    labels = [label]
    if label == EVERY:
        # The details name each label that missed, the worst first, after its verdict.
        missed = [line.partition(": ")[2] for line in gate.details[:_MOST_LABELS]]
        labels = [name for line in missed for name in golds | given if line.startswith(repr(name))]
    for name in dict.fromkeys(labels):
        if gate.metric != "precision" and golds[name]:
            yield Link(f"{golds[name]:,} wrong of {name}", view | {"label": name})
        if gate.metric in ("precision", "f1") and given[name]:
            yield Link(f"{given[name]:,} wrong with the answer {name}", view | {"answer": name})
