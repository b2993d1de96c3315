"""Parity: no answer has changed, from a baseline's or from the one that its case pins."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.gates.answer_changes import Strictness, changes_in, lines_up
from benchproof.gates.baseline import Baseline
from benchproof.gates.baseline_rows import BaselineRow, concealed
from benchproof.gates.changes import Change, in_order
from benchproof.gates.gate import gate, gating_of, narrowed, unfinished
from benchproof.gates.matching import DROPPED, Comparison
from benchproof.gates.option_names import OptionNames
from benchproof.records import Gate, GateCase, GateVerdict, Manifest, Parity, Remark, RowKey

# How far a probability may move. In bfloat16 a batch's size alone can move one by 0.06.
TOLERANCES = {"float32": 0.001, "float16": 0.02, "bfloat16": 0.08, "quantised": 0.08}
_HARMLESS = ("relabelled", "tie", "new")
_UNJUDGED = ("skipped", "unanswered")
_FAILING = ("changed", "pinned", "unsupported", "now supported", "drifted")

_COUNTED = {"pinned": "not as pinned", "tie": "tied"}


def parity_gate(
    manifest: Manifest,
    pins: Mapping[RowKey, Parity],
    compared: Comparison | None,
    names: OptionNames,
    is_lenient: bool,
) -> Gate:
    """`pins` are of the cases that were graded against their `expected`."""
    changes, notes, gaps = list(_pin_changes(manifest, pins, names)), [], []
    judged = {(suite, id) for suite, id, _ in pins}
    figures: JsonObject = {}
    is_empty, is_exact = not judged, gating_of(manifest).parity == "text"
    if compared:
        figures["tolerance"] = tolerance = _tolerance(manifest, compared.baseline)
        has_texts = compared.baseline.has_texts and not is_lenient
        gaps = [] if is_lenient else _gaps(compared, judged)
        notes, is_empty, unread, unheld = compared.caveats(), True, 0, 0
        for suite, found in compared.matches.items():
            changes += found.changes
            notes += found.notes
            for pair in found.pairs:
                changes += changes_in(pair, Strictness(tolerance, has_texts, is_exact), names)
                unheld += not lines_up(pair)
                judged.add((suite, pair.now[0].id))
                unread += any(row.is_unread for row in pair.now)
                is_empty = False
        if unheld:
            said = (
                f"PROBABILITIES NOT HELD for {unheld:,} of the cases, whose options or labels have "
                "changed: accept a run again"
            )
            notes.append(Remark.warning(said, "other_options"))
        if unread and not has_texts:
            said = (
                f"no answer was read in {unread:,} cases, and this baseline is too old to show "
                "whether their replies have changed: accept its run again"
            )
            notes.append(Remark(said))
    else:
        for suite in sorted({suite for suite, _ in judged}):
            if manifest.suites[suite].planned < manifest.suites[suite].available:
                notes.append(narrowed(manifest, f"only the selected cases of {suite} are judged"))
    changes = in_order(changes, (*_FAILING, *_UNJUDGED, *DROPPED, *_HARMLESS))
    counts = Counter(change.kind for change in changes)
    failing = _FAILING if compared and compared.allows_edits else (*_FAILING, *DROPPED)
    verdict, why = _verdict(manifest, counts, failing, is_empty, gaps)
    tally = [f"{count:,} {_COUNTED.get(kind, kind)}" for kind, count in counts.items()]
    if counts.keys().isdisjoint((*failing, "tie")):
        tally.insert(0, "none changed")
    summary = f"{len(judged):,} cases compared{' by exact text' * is_exact}: {', '.join(tally)}"
    if compared:
        summary += f" (probabilities within {figures['tolerance']:g} count as equal)"
    figures |= {"n": len(judged), "counts": dict(counts)}
    summary = f"{why}; {summary}" if why else summary
    details, cases = list(map(str, changes)), [change.case for change in changes]
    return gate("parity", verdict, summary, details=details, cases=cases, notes=notes, **figures)


def _gaps(compared: Comparison, pinned: set[tuple[str, str]]) -> list[str]:
    """Why the baseline does not speak for the run."""
    accepted = compared.baseline.suites

    def needs_judging(samples: list[BaselineRow]) -> bool:
        row, found = samples[0], compared.matches.get(samples[0].suite)
        is_held = (found and row.id in found.known) or (row.suite, row.id) in pinned
        return bool(row.answers) and not is_held

    outgrown = compared.outgrown_suites(accepted, needs_judging).values()
    dropped = (compared.mostly_dropped(s, len(m.dropped)) for s, m in compared.matches.items())
    return [*filter(None, [*dropped, *outgrown, compared.mostly_declined(compared.matches)])]


def _verdict(
    manifest: Manifest,
    counts: Counter[str],
    failing: Sequence[str],
    is_empty: bool,
    gaps: Sequence[str],
) -> tuple[GateVerdict, str | None]:
    if why := unfinished(manifest):
        return "invalid", why
    if any(counts[kind] for kind in failing):
        return "fail", None
    if any(counts[kind] for kind in _UNJUDGED):
        return "invalid", "some of its cases were not answered"
    if gaps or is_empty:
        return "invalid", "; ".join(gaps) or "there is no case to judge"
    return "pass", None


def _tolerance(manifest: Manifest, baseline: Baseline) -> float:
    """The coarser side sets it. A model of unknown precision is held to the finest."""
    if (given := gating_of(manifest).tolerance) is not None:
        return given
    kinds = [
        "quantised" if (each.get("server") or each).get("quantisation") else each.get("dtype")
        for each in (manifest.backend.identity, baseline.header.backend)
    ]
    return max(TOLERANCES.get(str(kind), TOLERANCES["float32"]) for kind in kinds)


def _pin_changes(
    manifest: Manifest, pins: Mapping[RowKey, Parity], names: OptionNames
) -> Iterator[Change]:
    for (suite, id, _), pin in pins.items():
        if not pin.matches:
            both = [pin.expected, pin.answer]
            hidden = [concealed(each) if isinstance(each, str) else None for each in both]
            expected, got, before, after = (
                name(suite, id, option) if option else str(each)
                for name in (names.of, names.bare)
                for each, option in zip(both, hidden, strict=True)
            )
            case = GateCase(
                kind="pinned",
                suite=suite,
                id=id,
                before=before,
                after=after if pin.answer is not None else None,
            )
            yield Change(case, f"expected {expected}, got {got}")
    for suite, ids in gating_of(manifest).unanswered_pins.items():
        for id in ids:
            case = GateCase(kind="unanswered", suite=suite, id=id)
            yield Change(case, "its answer is pinned, but it was not attempted")
