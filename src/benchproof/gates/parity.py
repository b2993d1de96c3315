"""Parity: no answer has changed, from a baseline's or from the one that its case pins."""

from collections import Counter
from collections.abc import Iterator, Sequence

from benchproof.gates.baseline import Baseline
from benchproof.gates.gate import GateVerdict, gate, narrowed, unfinished
from benchproof.gates.matching import Change, caveats, judged_suites, match
from benchproof.gates.records import Answer, Items, Record
from benchproof.plain import JsonObject
from benchproof.stats.rows import GRADED

# How far a probability may move. In bfloat16 a batch's size alone can move one by 0.06.
TOLERANCES = {"float32": 0.001, "float16": 0.02, "bfloat16": 0.08, "quantised": 0.08}
_HARMLESS = ("tie", "new")
_UNJUDGED = ("skipped", "unanswered")
# The worst first, so that a list that is cut short keeps them.
_ORDER = ("changed", "pinned", "vanished", "unsupported", "edited", "now supported", "drifted")


def parity_gate(
    manifest: JsonObject,
    run: dict[str, Items],
    pins: Sequence[JsonObject],
    baseline: Baseline | None,
) -> JsonObject:
    """`pins` are the rows of cases that were graded against their `expected`."""
    changes, notes = list(_pin_changes(manifest, pins)), []
    judged = {(row["suite"], row["id"]) for row in pins}
    figures: JsonObject = {}
    is_empty = not judged
    if baseline:
        figures["tolerance"] = tolerance = _tolerance(manifest, baseline)
        notes, is_empty = caveats(manifest, baseline), True
        for suite in judged_suites(manifest, baseline):
            found = match(manifest, suite, baseline.suites[suite], run.get(suite, {}))
            changes += found.changes
            notes += found.notes
            for then, now in found.pairs:
                changes += _item_changes(then, now, tolerance)
                judged.add((suite, now[0].id))
                is_empty = False
    else:
        for suite in sorted({suite for suite, _ in judged}):
            result = manifest["suites"][suite]
            if result["planned"] < result["available"]:
                notes.append(narrowed(manifest, f"only the selected cases of {suite} are judged"))
    order = (*_ORDER, *_UNJUDGED, *_HARMLESS)
    changes.sort(key=lambda change: (order.index(change.kind), change))
    counts = Counter(change.kind for change in changes)
    verdict, why = _verdict(manifest, counts, is_empty)
    tally = ", ".join(f"{count:,} {_COUNTED.get(kind, kind)}" for kind, count in counts.items())
    summary = f"{len(judged):,} cases compared: {tally or 'none changed'}"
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


def _verdict(
    manifest: JsonObject, counts: Counter[str], is_empty: bool
) -> tuple[GateVerdict, str | None]:
    if why := unfinished(manifest):
        return "invalid", why
    if any(counts[kind] for kind in _ORDER):
        return "fail", None
    if any(counts[kind] for kind in _UNJUDGED):
        return "invalid", "some of its cases were not answered"
    return ("invalid", "there is no case to judge") if is_empty else ("pass", None)


def _tolerance(manifest: JsonObject, baseline: Baseline) -> float:
    """The coarser side sets it. A model of unknown precision is held to the finest."""
    if (given := manifest["gating"].get("tolerance")) is not None:
        return float(given)
    kinds = [
        "quantised" if backend.get("server", {}).get("quantisation") else backend.get("dtype")
        for backend in (manifest["backend"], baseline.header.backend)
    ]
    return max(TOLERANCES.get(str(kind), TOLERANCES["float32"]) for kind in kinds)


def _pin_changes(manifest: JsonObject, pins: Sequence[JsonObject]) -> Iterator[Change]:
    for row in pins:
        if not (pin := row["parity"])["matches"]:
            what = f"expected {pin['expected']!r}, got {pin['answer']!r}"
            yield Change("pinned", row["suite"], row["id"], what)
    for suite, ids in manifest["gating"].get("unanswered_pins", {}).items():
        for id in ids:
            yield Change("unanswered", suite, id, "its answer is pinned, but it was not attempted")


def _item_changes(before: list[Record], after: list[Record], tolerance: float) -> Iterator[Change]:
    """Samples of one number had one seed. Further samples on either side have no counterpart."""
    earlier = {record.sample: record for record in before}
    for now in after:
        if now.sample in earlier and (found := _change(earlier[now.sample], now, tolerance)):
            id = f"{now.id} (sample {now.sample})" if len(after) > 1 else now.id
            yield Change(found[0], now.suite, id, found[1])


def _change(then: Record, now: Record, tolerance: float) -> tuple[str, str] | None:
    graded = "" if then.outcome == now.outcome else f" ({then.outcome}, now {now.outcome})"
    if len(then.answers) != len(now.answers):
        return "changed", f"{len(then.answers)} answers, now {len(now.answers)}{graded}"
    both = list(zip(then.answers, now.answers, strict=True))
    flips = [(old, new) for old, new in both if old.answer != new.answer]
    for old, new in flips:
        if not _is_tie(old, new, tolerance):
            return "changed", f"was {_shown(old)}, is {_shown(new)}{graded}"
    for old, new in both:
        if (old.probabilities or {}).keys() != (new.probabilities or {}).keys():
            return "drifted", "the options that have a probability are not the same"
        if (drift := _drift(old, new))[0] > tolerance:
            return "drifted", drift[1]
    if flips:
        return "tie", f"was {_shown(flips[0][0])}, is {_shown(flips[0][1])}{graded}"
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
    before, after = old.probabilities or {}, new.probabilities or {}
    if not before:
        return 0.0, ""
    option = max(before, key=lambda each: abs(after[each] - before[each]))
    # Rounded, or 0.501 - 0.5 would be past 0.001.
    moved = round(abs(after[option] - before[option]), 9)
    return moved, f"P({option}) was {before[option]:g}, is {after[option]:g}"


def _shown(answer: Answer) -> str:
    if answer.answer is None:
        return "no answer"
    sure = (answer.probabilities or {}).get(answer.answer)
    return repr(answer.answer) + ("" if sure is None else f" at {sure:.4f}")
