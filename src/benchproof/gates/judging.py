"""Every gate of a run, from its manifest, its rows and the baseline that the manifest names."""

from collections import defaultdict
from collections.abc import Iterator

from benchproof.gates.bars import threshold_gates
from benchproof.gates.baseline import Baseline
from benchproof.gates.edits import EDITS
from benchproof.gates.gate import RULES, ReadRows
from benchproof.gates.matching import Comparison
from benchproof.gates.option_names import OptionNames
from benchproof.gates.parity import parity_gate
from benchproof.gates.regression import regression_gates
from benchproof.records import Gate, Manifest, Remark, Row
from benchproof.stats.labels import Questions


def judge(
    manifest: Manifest, read_rows: ReadRows, baseline: Baseline | None, rules: int = RULES
) -> list[Gate]:
    """The manifest's `gates`. All else that they depend on is in its `gating`.

    Earlier `rules` give their verdicts, to verify a run that they judged.
    """
    if (gating := manifest.gating) is None:
        return []
    is_lenient, questions = rules < 2, defaultdict[str, Questions](Questions)

    def rows() -> Iterator[Row]:
        for row in read_rows():
            if gating.margin is not None and rules > 2:
                questions[row.suite].add(row)
            yield row

    names = OptionNames(read_rows, baseline.labels if baseline else dict)
    compared = Comparison(manifest, rows(), baseline, names, rules) if baseline else None
    has_pins = any("parity_agreement" in each.metrics for each in manifest.suites.values())
    pins = {row.key: row.parity for row in read_rows() if row.parity} if has_pins else {}
    exact = compared if gating.margin is None else None
    gates = []
    if exact or pins or gating.unanswered_pins:
        gates.append(parity_gate(manifest, pins, exact, names, is_lenient))
    # These two are about the whole run, so they wait for the merge.
    if compared and not exact and not manifest.shard:
        gates += regression_gates(compared, questions, is_lenient)
    if gating.thresholds and not manifest.shard:
        bars = threshold_gates(manifest, gating.thresholds, read_rows, is_lenient)
        gates += [_with_edits(each, compared) for each in bars] if compared else bars
    if gating.added_on_resume:
        late = Remark("the gates were chosen on resuming, when some results were known")
        return [each.replace(notes=[*each.notes, late]) for each in gates]
    return gates


def _with_edits(threshold: Gate, compared: Comparison) -> Gate:
    """Dropping or relabelling hard cases lifts a metric, so a threshold on it says so too."""
    suites = [threshold.suite, *threshold.facts.get("pooled", ())]
    notes = (
        note for name in suites if name in compared.matches for note in compared.matches[name].notes
    )
    edits = [note for note in notes if note.kind in EDITS]
    return threshold.replace(notes=[*threshold.notes, *edits])
