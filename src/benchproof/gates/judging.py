"""Every gate of a run, from its manifest, its rows and the baseline that the manifest names."""

from benchproof.gates.bars import threshold_gates
from benchproof.gates.baseline import Baseline
from benchproof.gates.baseline_rows import baseline_row, by_suite
from benchproof.gates.gate import ReadRows
from benchproof.gates.option_names import OptionNames
from benchproof.gates.parity import parity_gate
from benchproof.gates.regression import regression_gates
from benchproof.records import Gate, Manifest, Remark, as_row


def judge(
    manifest: Manifest, read_rows: ReadRows, baseline: Baseline | None, is_lenient: bool = False
) -> list[Gate]:
    """The manifest's `gates`. All else that they depend on is in its `gating`.

    `is_lenient` gives the verdicts of the first rules, to verify a run that they judged.
    """
    manifest, given = Manifest.typed(manifest), read_rows

    def read_rows():  # Until its callers give records.
        return map(as_row, given())

    if (gating := manifest.gating) is None:
        return []
    run = by_suite(map(baseline_row, read_rows())) if baseline else {}
    has_pins = any("parity_agreement" in each.metrics for each in manifest.suites.values())
    pins = {row.key: row.parity for row in read_rows() if row.parity} if has_pins else {}
    exact = baseline if gating.margin is None else None
    gates = []
    if exact or pins or gating.unanswered_pins:
        gates.append(parity_gate(manifest, run, pins, exact, OptionNames(read_rows), is_lenient))
    # These two are about the whole run, so they wait for the merge.
    if baseline and not exact and not manifest.shard:
        gates += regression_gates(manifest, run, baseline, is_lenient)
    if gating.thresholds and not manifest.shard:
        gates += threshold_gates(manifest, gating.thresholds, read_rows, is_lenient)
    if gating.added_on_resume:
        late = Remark("the gates were chosen on resuming, when some results were known")
        return [each.replace(notes=[*each.notes, late]) for each in gates]
    return gates
