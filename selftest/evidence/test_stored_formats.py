"""What an earlier release stored must open whole. Each format keeps a sample here, never remade."""

from pathlib import Path

import pytest

from benchproof.records import FORMAT
from benchproof.records.bundle import Bundle, read_raw
from benchproof.stats.figures import figures_of
from selftest.project import ROOT, SCHEMAS


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_stored_bundle_and_its_baseline_open_whole(project, format):
    folder = Path(__file__).with_name(f"format-{format}")
    [bundle] = Bundle.all_in(folder)
    manifest = bundle.read_manifest()
    assert bundle.raw_sha256() == manifest["raw_sha256"]
    figures = figures_of(read_raw(bundle.raw_path), {})
    for name, suite in manifest["suites"].items():
        assert figures[name]["counts"] == suite["counts"]
        for metric, stored in suite["metrics"].items():
            assert figures[name]["metrics"][metric] == pytest.approx(stored)
    assert project.benchproof("show", bundle.manifest_path, "--metrics", "--misses").code == 0
    baseline = f"--baseline={folder / 'sample.baseline.jsonl'}"
    gated = project.run("--suite=triage", "--limit=3", "--backend=random", baseline)
    assert [gate["verdict"] for gate in gated.manifest["gates"]] == ["pass"]


def test_the_reference_results_fit_the_schema():
    labels = set()
    for bundle in Bundle.all_in(ROOT / "results"):
        manifest = bundle.read_manifest()
        SCHEMAS["manifest"].validate(manifest)
        labels.add(manifest["invocation"].get("label"))
    assert {"smollm2-decisions", "smollm2-bakeoff", "smollm2-vizdoom"} <= labels
