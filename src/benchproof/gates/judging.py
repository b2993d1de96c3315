"""Every gate of a run, from its manifest, its rows and the baseline that the manifest names."""

from benchproof.core.json_types import JsonObject
from benchproof.gates.bars import ReadRows, threshold_gates
from benchproof.gates.baseline import Baseline
from benchproof.gates.option_names import OptionNames
from benchproof.gates.parity import parity_gate
from benchproof.gates.records import by_suite, record_of
from benchproof.gates.regression import regression_gates


def judge(
    manifest: JsonObject, read_rows: ReadRows, baseline: Baseline | None, is_lenient: bool = False
) -> list[JsonObject]:
    """The manifest's `gates`. All else that they depend on is in its `gating`.

    `is_lenient` gives the verdicts of the first rules, to verify a run that they judged.
    """
    if (gating := manifest.get("gating")) is None:
        return []
    run = by_suite(map(record_of, read_rows())) if baseline else {}
    has_pins = any("parity_agreement" in each["metrics"] for each in manifest["suites"].values())
    pins = [
        {key: row[key] for key in ("suite", "id", "parity")}
        for row in (read_rows() if has_pins else ())
        if "parity" in row
    ]
    exact = None if "margin" in gating else baseline
    gates = []
    if exact or pins or gating.get("unanswered_pins"):
        gates.append(parity_gate(manifest, run, pins, exact, OptionNames(read_rows), is_lenient))
    # These two are about the whole run, so they wait for the merge.
    if baseline and not exact and "shard" not in manifest:
        gates += regression_gates(manifest, run, baseline, is_lenient)
    if "thresholds" in gating and "shard" not in manifest:
        gates += threshold_gates(manifest, read_rows, is_lenient)
    if gating.get("added_on_resume"):
        for each in gates:
            each["notes"].append("the gates were chosen on resuming, when some results were known")
    return gates
