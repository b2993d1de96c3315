"""Parity: no answer has changed, from a baseline's or from the one that its case pins."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from benchproof.core.json_types import JsonObject
from benchproof.gates.baseline import Baseline
from benchproof.gates.baseline_rows import Answer, BaselineRow, concealed
from benchproof.gates.gate import gate, gating_of, narrowed, unfinished
from benchproof.gates.matching import Change, Comparison
from benchproof.gates.option_names import OptionNames
from benchproof.records import Gate, GateVerdict, Manifest, Parity, Remark, RowKey
from benchproof.stats.rows import GRADED

# How far a probability may move. In bfloat16 a batch's size alone can move one by 0.06.
TOLERANCES = {"float32": 0.001, "float16": 0.02, "bfloat16": 0.08, "quantised": 0.08}
_HARMLESS = ("tie", "new")
_UNJUDGED = ("skipped", "unanswered")
# The worst first, so that a list that is cut short keeps them.
_ORDER = ("changed", "pinned", "vanished", "unsupported", "edited", "now supported", "drifted")

_COUNTED = {"pinned": "not as pinned", "tie": "tied"}

_Naming = Callable[[str], str]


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
        notes, is_empty, unread = compared.caveats(), True, 0
        for suite, found in compared.matches.items():
            changes += found.changes
            notes += found.notes
            for before, after in found.pairs:
                name = partial(names.of, suite, after[0].id)
                # Samples of one number had one seed. Any others have no counterpart.
                earlier = {row.sample: row for row in before}
                for now in (row for row in after if row.sample in earlier):
                    by_text = has_texts and (is_exact or now.is_unread)
                    if change := _change(earlier[now.sample], now, tolerance, by_text, name):
                        id = f"{now.id} (sample {now.sample})" if len(after) > 1 else now.id
                        changes.append(Change(change[0], suite, id, change[1]))
                judged.add((suite, after[0].id))
                unread += any(row.is_unread for row in after)
                is_empty = False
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
    order = (*_ORDER, *_UNJUDGED, *_HARMLESS)
    changes.sort(key=lambda change: (order.index(change.kind), change))
    counts = Counter(change.kind for change in changes)
    verdict, why = _verdict(manifest, counts, is_empty, gaps)
    tally = ", ".join(f"{count:,} {_COUNTED.get(kind, kind)}" for kind, count in counts.items())
    summary = (
        f"{len(judged):,} cases compared{' by exact text' * is_exact}: {tally or 'none changed'}"
    )
    if compared:
        summary += f" (probabilities within {figures['tolerance']:g} count as equal)"
    figures |= {"n": len(judged), "counts": dict(counts)}
    summary = f"{why}; {summary}" if why else summary
    return gate("parity", verdict, summary, details=list(map(str, changes)), notes=notes, **figures)


def _gaps(compared: Comparison, pinned: set[tuple[str, str]]) -> list[str]:
    """Why the baseline does not speak for the run."""
    accepted = compared.baseline.suites

    def needs_judging(samples: list[BaselineRow]) -> bool:
        row = samples[0]
        is_held = row.id in accepted.get(row.suite, ()) or (row.suite, row.id) in pinned
        return bool(row.answers) and not is_held

    outgrown = compared.outgrown_suites(accepted, needs_judging).values()
    return [*outgrown, *filter(None, [compared.mostly_declined(compared.matches)])]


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


def _change(
    then: BaselineRow, now: BaselineRow, tolerance: float, by_text: bool, name: _Naming
) -> tuple[str, str] | None:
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
    if by_text and then.text != now.text:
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
