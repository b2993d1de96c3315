"""Every gate of a run, from its manifest, its rows and the baseline that the manifest names."""

from benchproof.gates.bars import threshold_gates
from benchproof.gates.baseline import Baseline
from benchproof.gates.gate import ReadRows
from benchproof.gates.matching import Comparison
from benchproof.gates.option_names import OptionNames
from benchproof.gates.parity import parity_gate
from benchproof.gates.regression import regression_gates
from benchproof.records import Gate, Manifest, Remark


def judge(
    manifest: Manifest, read_rows: ReadRows, baseline: Baseline | None, is_lenient: bool = False
) -> list[Gate]:
    """The manifest's `gates`. All else that they depend on is in its `gating`.

    `is_lenient` gives the verdicts of the first rules, to verify a run that they judged.
    """
    if (gating := manifest.gating) is None:
        return []
    compared = Comparison(manifest, read_rows(), baseline) if baseline else None
    has_pins = any("parity_agreement" in each.metrics for each in manifest.suites.values())
    pins = {row.key: row.parity for row in read_rows() if row.parity} if has_pins else {}
    exact = compared if gating.margin is None else None
    gates = []
    if exact or pins or gating.unanswered_pins:
        gates.append(parity_gate(manifest, pins, exact, OptionNames(read_rows), is_lenient))
    # These two are about the whole run, so they wait for the merge.
    if compared and not exact and not manifest.shard:
        gates += regression_gates(compared, is_lenient)
    if gating.thresholds and not manifest.shard:
        gates += threshold_gates(manifest, gating.thresholds, read_rows, is_lenient)
    if gating.added_on_resume:
        late = Remark("the gates were chosen on resuming, when some results were known")
        return [each.replace(notes=[*each.notes, late]) for each in gates]
    return gates
