"""Regression with noise: a suite's accuracy is no more than a margin below the baseline's."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.gates.baseline_rows import BaselineRow
from benchproof.gates.fallen_labels import Fallen, fallen_labels
from benchproof.gates.gate import gate, gating_of, some, unfinished
from benchproof.gates.matching import Comparison, is_declined, outgrown
from benchproof.records import Gate, GateVerdict, Remark, StoppedEarly
from benchproof.stats import paired
from benchproof.stats.labels import Questions
from benchproof.stats.rows import GRADED
from benchproof.stats.sequential import MarginTest, place

_HARMLESS = ("new", "now supported")


def share_right(outcomes: Sequence[str]) -> float | None:
    """An item's score, over its samples; None unless every one was graded."""
    is_graded = all(outcome in GRADED for outcome in outcomes)
    return outcomes.count("correct") / len(outcomes) if is_graded else None


def score(samples: list[BaselineRow]) -> float | None:
    return share_right([row.outcome for row in samples])


def has_partial_credit(samples: list[BaselineRow]) -> bool:
    return any(row.outcome == "wrong" and row.score for row in samples)


def regression_gates(
    compared: Comparison, questions: Mapping[str, Questions], is_lenient: bool
) -> list[Gate]:
    """One a suite: pooled, a gain in a large suite would hide a loss in a small one."""
    notes, accepted = compared.caveats(), compared.baseline.suites
    graded = [name for name in compared.matches if any(map(_is_graded, accepted[name].values()))]
    if ungraded := [name for name in compared.matches if name not in graded]:
        notes.append(Remark(f"no accuracy in the baseline, so not judged: {some(ungraded)}"))
    gates = [_suite_gate(compared, name, questions[name], notes, is_lenient) for name in graded]
    if gates and not is_lenient:
        unjudged = compared.outgrown_suites(ungraded, _is_graded)
        gates += [gate("regression", "invalid", why, suite=name) for name, why in unjudged.items()]
    return gates or [gate("regression", "invalid", "there is no case to judge", notes=notes)]


def _is_graded(samples: list[BaselineRow]) -> bool:
    return score(samples) is not None


def _suite_gate(
    compared: Comparison, suite: str, questions: Questions, notes: list[Remark], is_lenient: bool
) -> Gate:
    manifest, baseline, found = compared.manifest, compared.baseline, compared.matches[suite]
    seed, margin = manifest.settings["seed"], gating_of(manifest).margin or 0.0
    faults = Counter(change.kind for change in found.changes if change.kind not in _HARMLESS)
    pairs, credits, moves = {}, [], []
    for then, now in found.pairs:
        old, new, item = score(then), score(now), now[0]
        if old is not None and new is not None:
            pairs[item.id] = (place(seed, suite, item.id, item.group), old, new)
            credits.append((pairs[item.id][0], _credit(then), _credit(now)))
            if new != old:
                moves.append(f"{'broken' if new < old else 'fixed'}: {suite} {item.id}")
        elif old is not None and not is_declined(now):
            faults["no longer graded"] += 1
    unjudged = sum(map(_is_graded, compared.run.get(suite, {}).values())) - len(pairs)
    gap = outgrown(baseline, suite, unjudged) or compared.mostly_declined([suite])
    figures: JsonObject = {"suite": suite, "margin": margin}
    verdict: GateVerdict = "invalid"
    if why := unfinished(manifest):
        summary = why
    elif faults:
        tally = ", ".join(f"{count:,} {kind}" for kind, count in sorted(faults.items()))
        summary = f"not every case of the baseline can be compared: {tally}"
    elif not pairs:
        summary = "there is no case to judge"
    elif gap and not is_lenient:
        summary = gap
    elif manifest.suites[suite].scorer_version != baseline.header.suites[suite].scorer_version:
        summary = "the baseline was scored in another way: regrade its run, and accept that"
    elif stop := manifest.suites[suite].stopped_early:
        verdict, summary = _sequential([*pairs.values()], margin, stop, figures)
    else:
        verdict, summary = _fixed("accuracy", [*pairs.values()], margin, figures)
        # Where few documents are flawless, every field could be lost at the same accuracy.
        has_credit = any(has_partial_credit(then) for then, _ in found.pairs)
        if has_credit and verdict != "fail" and not is_lenient:
            figures["mean_score"] = {}
            by_credit, said = _fixed("mean score", credits, margin, figures["mean_score"])
            verdict, summary = verdict if by_credit == "pass" else by_credit, f"{summary}; {said}"
    fell = Fallen([], [], [])
    if verdict != "invalid":
        fell = fallen_labels(questions, pairs, margin, manifest.suites[suite].stopped_early)
    if fell.labels:
        verdict, figures["labels_fallen"] = "fail", len(fell.labels)
        summary += f"; recall surely fell by more than the margin for {some(fell.labels)}"
    changes = sorted(found.changes, key=lambda change: change.kind in _HARMLESS)
    details = [*fell.details, *map(str, changes), *sorted(moves)]
    notes = notes + found.notes + fell.notes
    return gate("regression", verdict, summary, details=details, notes=notes, **figures)


def _credit(samples: list[BaselineRow]) -> float:
    """A test's own score may be on any scale, and then earns nothing here."""
    scores = [row.score or 0 for row in samples]
    return math.fsum(each for each in scores if 0 <= each <= 1) / len(scores)


def _fixed(
    name: str, pairs: Sequence[paired.Pair], margin: float, figures: JsonObject
) -> tuple[GateVerdict, str]:
    figures |= paired.paired_difference(pairs).to_json()
    del figures["unit"]
    seen, n = paired.spread(paired.changes_by_cluster(pairs)), len(pairs)
    verdict = paired.margin_verdict(seen, margin / 100)
    value, low, high = (figures[key] * 100 for key in ("value", "low", "high"))
    clusters = f" in {figures['clusters']:,} clusters" if figures["clusters"] < n else ""
    summary = (
        f"{name} {value:+.1f} points (95% interval {low:+.1f} to {high:+.1f}) "
        f"on {n:,} items{clusters}, against a margin of {margin:g}"
    )
    if verdict == "inconclusive":
        figures["items_needed"] = needed = paired.items_to_settle(seen, n, margin / 100)
        summary += (
            f"; about {needed:,} such items would settle it"
            if needed
            else "; it lies on the margin, so more such items would not settle it"
        )
    return verdict, summary


def _sequential(
    pairs: Sequence[tuple[str, float, float]],
    margin: float,
    stop: StoppedEarly,
    figures: JsonObject,
) -> tuple[GateVerdict, str]:
    """Replays the test that stopped the run. Cases that were in flight by then are not read."""
    changes = defaultdict(list)
    for cluster, old, new in pairs:
        changes[cluster].append(new - old)
    read = [changes[cluster] for cluster in sorted(changes)[: stop.clusters]]
    test = MarginTest(margin / 100, stop.largest_cluster)
    for cluster_changes in read:
        test.add(math.fsum(cluster_changes), len(cluster_changes))
    if test.verdict is None:
        return "invalid", "the run stopped early, but its rows do not reach the bound"
    n = sum(map(len, read))
    value = math.fsum(change for cluster in read for change in cluster) / n
    figures |= {"value": value, "n": n, "clusters": len(read)}
    side = "within" if test.verdict == "pass" else "past"
    return test.verdict, (
        f"stopped early, as accuracy is surely {side} the margin of {margin:g}: "
        f"{value * 100:+.1f} points on the first {n:,} items in shuffled order"
    )
