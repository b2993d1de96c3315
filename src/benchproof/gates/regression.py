"""Regression with noise: a suite's main score is no more than a margin below the baseline's."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchproof.core.json_types import JsonObject
from benchproof.gates.changes import Change, change_of, in_order
from benchproof.gates.edits import Samples, score
from benchproof.gates.fallen_labels import Fallen, fallen_labels
from benchproof.gates.gate import gate, gating_of, some, unfinished
from benchproof.gates.matching import DROPPED, Comparison, outgrown
from benchproof.gates.option_names import OptionNames
from benchproof.records import Gate, GateVerdict, Remark, StoppedEarly
from benchproof.stats import paired
from benchproof.stats.labels import Questions
from benchproof.stats.main_score import ACCURACY, main_score
from benchproof.stats.sequential import MarginTest, place

_FAULTS = ("unsupported", "skipped")
_ORDER = (*_FAULTS, "broken", *DROPPED, "relabelled", "fixed", "now supported", "new")
_MEAN_SCORE = "mean score"


class _Judged(NamedTuple):
    """The cases of a suite that both sides have graded, by today's gold."""

    cases: list[tuple[str, Samples, Samples]]
    # The baseline's cases that an edit took away, or left with a score that is not known.
    dropped: list[Samples]

    def pairs(self, by_credit: bool) -> list[tuple[str, float, float]]:
        return [
            (cluster, _earned(then, by_credit), _earned(now, by_credit))
            for cluster, then, now in self.cases
        ]

    def at_worst(self, by_credit: bool) -> list[paired.Pair]:
        """As if this run had got every dropped case wrong."""
        lost = [(n, _earned(then, by_credit), 0.0) for n, then in enumerate(self.dropped)]
        return [*self.pairs(by_credit), *lost]


def has_partial_credit(samples: Samples) -> bool:
    return any(row.outcome == "wrong" and row.score for row in samples)


def _earned(samples: Samples, by_credit: bool) -> float:
    return score(samples, by_credit=by_credit) or 0.0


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


def _is_graded(samples: Samples) -> bool:
    return score(samples) is not None


def _suite_gate(
    compared: Comparison, suite: str, questions: Questions, notes: list[Remark], is_lenient: bool
) -> Gate:
    manifest, found = compared.manifest, compared.matches[suite]
    seed, margin = manifest.settings["seed"], gating_of(manifest).margin or 0.0
    faults = Counter(change.kind for change in found.changes if change.kind in _FAULTS)
    if not compared.allows_edits:
        faults.update(change.kind for change in found.changes if change.kind in DROPPED)
    judged, unknown = _Judged([], [*filter(_is_graded, found.dropped)]), []
    for then, now, rescored in found.pairs:
        if _is_graded(then) and not _is_graded(now):
            faults["no longer graded"] += 1
        elif rescored is None:
            unknown.append(then)
        elif _is_graded(rescored):
            judged.cases.append((place(seed, suite, now[0].id, now[0].group), rescored, now))
    judged.dropped.extend(unknown)
    result = manifest.suites.get(suite)
    by_credit = bool(compared.allows_edits and result and main_score(suite, result) != ACCURACY)
    figures: JsonObject = {"suite": suite, "margin": margin}
    verdict: GateVerdict = "invalid"
    if why := unfinished(manifest) or _why_invalid(compared, suite, judged, faults, is_lenient):
        summary = why
    elif stop := manifest.suites[suite].stopped_early:
        verdict, summary = _sequential(judged.pairs(compared.allows_edits), margin, stop, figures)
    else:
        # Where few documents are flawless, every field could be lost at the same accuracy.
        has_credit = not is_lenient and any(has_partial_credit(pair.then) for pair in found.pairs)
        scores = [True] if by_credit else [False, True] if has_credit else [False]
        verdict, summary = _on_scores(judged, scores, margin, figures)
    changes = in_order([*found.changes, *_moves(judged, by_credit, compared.names)], _ORDER)
    # After an early stop, the count would depend on the cases that were in flight.
    if compared.allows_edits and changes and not (result and result.stopped_early):
        figures["counts"] = counts = dict(Counter(change.kind for change in changes))
        summary += f"; {', '.join(f'{count:,} {kind}' for kind, count in counts.items())}"
    fell = Fallen([], [], [])
    if verdict != "invalid":
        fell = fallen_labels(questions, judged.cases, margin, manifest.suites[suite].stopped_early)
    if fell.labels:
        verdict, figures["labels_fallen"] = "fail", len(fell.labels)
        summary += f"; recall surely fell by more than the margin for {some(fell.labels)}"
    notes = notes + found.notes + fell.notes
    if unknown:
        said = (
            f"NOT JUDGED: {len(unknown):,} of the relabelled cases of {suite}, as the baseline's "
            "answer cannot be graded again"
        )
        notes.append(Remark.warning(said, "not_rescored"))
    details, cases = [*fell.details, *map(str, changes)], [change.case for change in changes]
    return gate(
        "regression", verdict, summary, details=details, cases=cases, notes=notes, **figures
    )


def _why_invalid(
    compared: Comparison, suite: str, judged: _Judged, faults: Counter[str], is_lenient: bool
) -> str | None:
    if faults:
        tally = ", ".join(f"{count:,} {kind}" for kind, count in sorted(faults.items()))
        return f"not every case of the baseline can be compared: {tally}"
    if why := compared.mostly_dropped(suite, len(judged.dropped)):
        return why
    if not judged.cases:
        return "there is no case to judge"
    found, graded = compared.matches[suite], map(_is_graded, compared.run[suite].values())
    # An edited case counts as dropped, and not as new too.
    edited = len(judged.dropped) - sum(change.kind == "vanished" for change in found.changes)
    unjudged = sum(graded) - len(judged.cases) - max(edited, 0)
    gap = outgrown(compared.baseline, suite, unjudged) or compared.mostly_declined([suite])
    if gap and not is_lenient:
        return gap
    then, now = compared.baseline.header.suites[suite], compared.manifest.suites[suite]
    if then.scorer_version != now.scorer_version:
        return "the baseline was scored in another way: regrade its run, and accept that"
    return None


def _on_scores(
    judged: _Judged, scores: Sequence[bool], margin: float, figures: JsonObject
) -> tuple[GateVerdict, str]:
    """`scores` say for each whether it counts partial credit. The first is the main score."""
    verdict: GateVerdict = "pass"
    said: list[str] = []
    for by_credit in scores:
        own = figures.setdefault("mean_score", {}) if said else figures
        name = _MEAN_SCORE if by_credit else ACCURACY
        found, summary = _fixed(name, judged.pairs(by_credit), margin, own)
        verdict = verdict if found == "pass" else found
        said.append(summary)
        if verdict == "fail":
            break
    if scores[0]:
        figures["score"] = "mean_score"
    if verdict == "pass" and judged.dropped:
        worst = (paired.spread(paired.changes_by_cluster(judged.at_worst(each))) for each in scores)
        if any(paired.margin_verdict(seen, margin / 100) != "pass" for seen in worst):
            why = (
                f"the pass may rest on dropping {len(judged.dropped):,} of the baseline's cases: "
                "put them back, or accept a run again"
            )
            return "invalid", "; ".join([why, *said])
    return verdict, "; ".join(said)


def _moves(judged: _Judged, by_credit: bool, names: OptionNames) -> Iterator[Change]:
    for _, then, now in judged.cases:
        if (old := _earned(then, by_credit)) == (new := _earned(now, by_credit)):
            continue
        # Of several samples, those that show the move best.
        best, worst = (max, min) if new < old else (min, max)
        before = best(then, key=lambda row: _earned([row], by_credit))
        after = worst(now, key=lambda row: _earned([row], by_credit))
        said = [f"scored {old:.0%}, now {new:.0%}"] * (after.label is None or abs(new - old) < 1)
        if after.label is not None:
            was, is_now, label = (
                names.quoted(after, x) for x in (before.said, after.said, after.label)
            )
            said += [f"was {was}, is {is_now}", f"the label is {label}"]
        yield change_of("broken" if new < old else "fixed", before, after, names, "; ".join(said))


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
        f"on {n:,} cases{clusters}, against a margin of {margin:g}"
    )
    if verdict == "inconclusive":
        figures["items_needed"] = needed = paired.items_to_settle(seen, n, margin / 100)
        summary += (
            f"; about {needed:,} such cases would settle it"
            if needed
            else "; it lies on the margin, so more such cases would not settle it"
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
        f"stopped early, as the score is surely {side} the margin of {margin:g}: "
        f"{value * 100:+.1f} points on the first {n:,} cases in shuffled order"
    )
