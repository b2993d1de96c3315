"""Parity: no answer has changed, from a baseline's or from the one that its case pins."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from benchproof.core.json_types import Json
from benchproof.gates.baseline import Baseline
from benchproof.gates.baseline_rows import Answer, BaselineRow, Items, concealed
from benchproof.gates.gate import gate, gating_of, narrowed, unfinished
from benchproof.gates.matching import (
    Change,
    caveats,
    judged_suites,
    match,
    mostly_declined,
    outgrown,
    unguarded_suites,
)
from benchproof.gates.option_names import OptionNames
from benchproof.records import Gate, GateVerdict, Manifest, Parity, Remark, RowKey
from benchproof.stats.rows import GRADED

# How far a probability may move. In bfloat16 a batch's size alone can move one by 0.06.
TOLERANCES = {"float32": 0.001, "float16": 0.02, "bfloat16": 0.08, "quantised": 0.08}
_HARMLESS = ("tie", "new")
_UNJUDGED = ("skipped", "unanswered")
# The worst first, so that a list that is cut short keeps them.
_ORDER = ("changed", "pinned", "vanished", "unsupported", "edited", "now supported", "drifted")

_Naming = Callable[[str], str]


@dataclass(frozen=True)
class _Standard:
    """What a sample is held to."""

    tolerance: float
    needs_same_text: Callable[[BaselineRow], bool]
    names: OptionNames


def parity_gate(
    manifest: Manifest,
    run: dict[str, Items],
    pins: Mapping[RowKey, Parity],
    baseline: Baseline | None,
    names: OptionNames,
    is_lenient: bool,
) -> Gate:
    """`pins` are of the cases that were graded against their `expected`."""
    changes, notes = list(_pin_changes(manifest, pins, names)), []
    judged = {(suite, id) for suite, id, _ in pins}
    figures: dict[str, Json] = {}
    is_empty, is_exact = not judged, gating_of(manifest).parity == "text"
    gaps: list[str] = []
    if baseline:
        figures["tolerance"] = tolerance = _tolerance(manifest, baseline)
        has_texts = baseline.has_texts and not is_lenient
        standard = _Standard(tolerance, lambda r: has_texts and (is_exact or r.is_unread), names)
        matches = {
            suite: match(manifest, suite, baseline.suites[suite], run.get(suite, {}))
            for suite in judged_suites(manifest, baseline)
        }
        if not is_lenient:
            gaps += _gaps(manifest, run, baseline, judged)
            gaps += filter(None, [mostly_declined(manifest, matches)])
        notes, is_empty, unread = caveats(manifest, baseline), True, 0
        for suite, found in matches.items():
            changes += found.changes
            notes += found.notes
            for then, now in found.pairs:
                changes += _item_changes(then, now, standard)
                judged.add((suite, now[0].id))
                unread += any(record.is_unread for record in now)
                is_empty = False
        if unread and not has_texts:
            said = (
                f"no answer was read in {unread:,} cases, and this baseline is too old to show "
                "whether their replies have changed: accept its run again"
            )
            notes.append(Remark(said))
    else:
        for suite in sorted({suite for suite, _ in judged}):
            result = manifest.suites[suite]
            if result.planned < result.available:
                notes.append(narrowed(manifest, f"only the selected cases of {suite} are judged"))
    order = (*_ORDER, *_UNJUDGED, *_HARMLESS)
    changes.sort(key=lambda change: (order.index(change.kind), change))
    counts = Counter(change.kind for change in changes)
    verdict, why = _verdict(manifest, counts, is_empty, gaps)
    tally = ", ".join(f"{count:,} {_COUNTED.get(kind, kind)}" for kind, count in counts.items())
    summary = (
        f"{len(judged):,} cases compared{' by exact text' * is_exact}: {tally or 'none changed'}"
    )
    if baseline:
        summary += f" (probabilities within {figures['tolerance']:g} count as equal)"
    return gate(
        "parity",
        verdict,
        f"{why}; {summary}" if why else summary,
        details=list(map(str, changes)),
        notes=notes,
        n=len(judged),
        counts=dict(counts),
        **figures,
    )


_COUNTED = {"pinned": "not as pinned", "tie": "tied"}


def _gaps(
    manifest: Manifest, run: dict[str, Items], baseline: Baseline, pinned: set[tuple[str, str]]
) -> Iterator[str]:
    """Why the baseline does not speak for the run."""

    def needs_judging(samples: list[BaselineRow]) -> bool:
        return bool(samples[0].answers) and (samples[0].suite, samples[0].id) not in pinned

    for suite, before in baseline.suites.items():
        new = (samples for id, samples in run.get(suite, {}).items() if id not in before)
        if why := outgrown(baseline, suite, sum(map(needs_judging, new))):
            yield why
    yield from unguarded_suites(manifest, run, baseline, needs_judging).values()


def _verdict(
    manifest: Manifest, counts: Counter[str], is_empty: bool, gaps: Sequence[str]
) -> tuple[GateVerdict, str | None]:
    if why := unfinished(manifest):
        return "invalid", why
    if any(counts[kind] for kind in _ORDER):
        return "fail", None
    if any(counts[kind] for kind in _UNJUDGED):
        return "invalid", "some of its cases were not answered"
    if is_empty:
        return "invalid", "there is no case to judge"
    return ("invalid", "; ".join(gaps)) if gaps else ("pass", None)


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
            expected, got = (
                names.of(suite, id, concealed(each)) if isinstance(each, str) else each
                for each in (pin.expected, pin.answer)
            )
            yield Change("pinned", suite, id, f"expected {expected}, got {got}")
    for suite, ids in gating_of(manifest).unanswered_pins.items():
        for id in ids:
            yield Change("unanswered", suite, id, "its answer is pinned, but it was not attempted")


def _item_changes(
    before: list[BaselineRow], after: list[BaselineRow], standard: _Standard
) -> Iterator[Change]:
    """Samples of one number had one seed. Further samples on either side have no counterpart."""
    earlier = {record.sample: record for record in before}
    for now in after:
        if now.sample in earlier and (found := _change(earlier[now.sample], now, standard)):
            id = f"{now.id} (sample {now.sample})" if len(after) > 1 else now.id
            yield Change(found[0], now.suite, id, found[1])


def _change(then: BaselineRow, now: BaselineRow, standard: _Standard) -> tuple[str, str] | None:
    tolerance, name = standard.tolerance, partial(standard.names.of, now.suite, now.id)
    graded = "" if then.outcome == now.outcome else f" ({then.outcome}, now {now.outcome})"
    if len(then.answers) != len(now.answers):
        return "changed", f"{len(then.answers)} answers, now {len(now.answers)}{graded}"
    both = list(zip(then.answers, now.answers, strict=True))
    flips = [(old, new) for old, new in both if old.answer != new.answer]
    for old, new in flips:
        if not _is_tie(old, new, tolerance):
            return "changed", f"was {_shown(old, name)}, is {_shown(new, name)}{graded}"
    for old, new in both:
        if (old.probabilities or {}).keys() != (new.probabilities or {}).keys():
            return "drifted", "the options that have a probability are not the same"
        moved, option = _drift(old, new)
        if moved > tolerance and old.probabilities and new.probabilities:
            was, is_now = old.probabilities[option], new.probabilities[option]
            return "drifted", f"P({name(option)}) was {was:g}, is {is_now:g}"
    if then.text != now.text and standard.needs_same_text(now):
        why = ", and no answer was read from either" * now.is_unread
        return "changed", f"the reply is not the baseline's{why}{graded}"
    if flips:
        return "tie", f"was {_shown(flips[0][0], name)}, is {_shown(flips[0][1], name)}{graded}"
    # A measured score may be a timing, which never repeats.
    if graded or (now.outcome in GRADED and then.score != now.score):
        return "changed", f"the same answer scored {then.score}, now {now.score}{graded}"
    return None


def _is_tie(old: Answer, new: Answer, tolerance: float) -> bool:
    """Nothing moved past the tolerance, and the two answers were that close all along."""
    before, after = old.probabilities or {}, new.probabilities or {}
    if before.keys() != after.keys() or old.answer not in before or new.answer not in before:
        return False
    gap = abs(before[str(old.answer)] - before[str(new.answer)])
    return _drift(old, new)[0] <= tolerance and gap <= 2 * tolerance


def _drift(old: Answer, new: Answer) -> tuple[float, str]:
    """The furthest that a probability has moved, and whose it is."""
    before, after = old.probabilities or {}, new.probabilities or {}
    if not before:
        return 0.0, ""
    option = max(before, key=lambda each: abs(after[each] - before[each]))
    # Rounded, or 0.501 - 0.5 would be past 0.001.
    return round(abs(after[option] - before[option]), 9), option


def _shown(answer: Answer, name: _Naming) -> str:
    if answer.answer is None:
        return "no answer"
    sure = (answer.probabilities or {}).get(answer.answer)
    return name(answer.answer) + ("" if sure is None else f" at {sure:.4f}")
