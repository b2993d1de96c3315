"""A whole run in a few sentences, with what failed first."""

from collections.abc import Iterator, Sequence

from benchproof.gates.gate import some
from benchproof.records import Gate
from benchproof.render.report.runs import Shown
from benchproof.render.report.terms import spoken
from benchproof.render.report.verdict import Reading, beats_chance, ends_of, judged_figure, tone
from benchproof.render.scoreboard import bar_title
from benchproof.render.table import written

_NAMED = 3
_WORST_FIRST = ("fail", "invalid", "inconclusive", "pass")
# The kinds of change that fail a parity gate, as they follow a count of cases.
_CHANGES = {
    "changed": "another answer than the baseline's",
    "pinned": "another answer than the pinned one",
    "drifted": "other probabilities than the baseline's",
    "unsupported": "become unsupported",
    "now supported": "become supported",
}


def worst_first(gates: Sequence[Gate]) -> list[Gate]:
    return sorted(gates, key=lambda gate: _WORST_FIRST.index(gate.verdict))


def of_scores(run: Shown) -> Iterator[Reading]:
    if bars := run.manifest.bars:
        missed = [bar_title(bar) for bar in bars if bar.verdict == "fail"]
        met = sum(bar.verdict == "pass" for bar in bars)
        said = f"Meets {met} of {_counted(len(bars), 'bar')}"
        if unjudged := len(bars) - met - len(missed):
            said += f", {unjudged} with no verdict"
        said += f". Misses: {some(missed, _NAMED)}" * bool(missed)
        yield said, "bad" if missed else "good" if met == len(bars) else "unsure"
    beats = {suite: beats_chance(run, suite) for suite in run.manifest.suites}
    # Not every suite has a chance level, so these say which ones they mean.
    if below := [suite for suite in beats if beats[suite] is False]:
        yield f"Not clearly above chance on {some(below, _NAMED)}", "bad"
    if above := [suite for suite in beats if beats[suite]]:
        yield f"Above chance on {some(above, _NAMED)}", "good"


def of_gates(run: Shown) -> Iterator[Reading]:
    gates = worst_first(run.manifest.gates)
    missed = [gate for gate in gates if gate.verdict != "pass"]
    for gate in missed[:_NAMED]:
        if gate.verdict == "fail":
            yield f"Failed: {_fault(run, gate)}", "bad"
        else:
            opening = "No verdict" if gate.verdict == "invalid" else "Not settled"
            yield f"{opening} on {gate.title()}: {gate.summary}", "unsure"
    if rest := missed[_NAMED:]:
        yield f"{_counted(len(rest), 'more gate')} did not pass", tone(rest[0].verdict)
    if gates and not missed:
        yield "Passes its gate" if len(gates) == 1 else f"Passes all {len(gates)} gates", "good"


def _fault(run: Shown, gate: Gate) -> str:
    """From the gate's figures. Where it lacks them, in its own words."""
    worded = {"parity": _of_parity, "regression": _of_regression}.get(gate.name, _of_threshold)
    return worded(run, gate) or f"{gate.title()}: {gate.summary}"


def _of_parity(run: Shown, gate: Gate) -> str | None:
    counts = gate.facts.get("counts", {})
    return "; ".join(
        f"{_counted(n, 'case')} {'has' if n == 1 else 'have'} {what}"
        for kind, what in _CHANGES.items()
        if (n := counts.get(kind))
    )


def _of_regression(run: Shown, gate: Gate) -> str | None:
    facts, said = gate.facts, []
    scores = {facts.get("score", "accuracy"): facts}
    scores.setdefault("mean_score", facts.get("mean_score", {}))
    for name, figures in scores.items():
        if figures.get("high", 0) * 100 < -facts.get("margin", 0):
            said.append(f"{spoken(name)} fell {-figures['value'] * 100:.1f} points")
    fallen = facts.get("labels_fallen")
    if not (said or fallen):
        return None
    said += [f"recall fell for {_counted(fallen, 'label')}"] if fallen else []
    return f"against the baseline on {gate.suite}, {' and '.join(said)}"


def _of_threshold(run: Shown, gate: Gate) -> str | None:
    figure, ends = judged_figure(run, gate), ends_of(gate)
    if figure.value is None or not gate.metric or not ends:
        return None
    limits = " and ".join(f"{words} {written(end, figure.unit)}" for words, end in ends.items())
    name, value = spoken(gate.metric), written(figure.value, figure.unit)
    where = gate.suite or some(gate.facts.get("pooled", []), _NAMED)
    where += "".join(f", {key} {each}" for key, each in gate.slice.items() if each != "*")
    if (least := gate.facts.get("min_confidence")) is not None:
        where += f", from a confidence of {least:g}"
    if labels := gate.facts.get("labels"):
        missed = f"{gate.facts['labels_missed']:,} of {labels:,} labels"
        return f"on {where}, {name} is not {limits} for {missed} (the worst has {value})"
    reading = run.display(gate.suite or "").reading
    return f"on {where}, {name} is {value} and must be {limits}" + f" ({reading})" * bool(reading)


def _counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"
