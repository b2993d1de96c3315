"""What an earlier release stored must open whole. Each format keeps a sample here, never remade."""

from pathlib import Path

import pytest

from benchproof.records import FORMAT
from benchproof.records.bundle import Bundle
from benchproof.stats.figures import figures_of
from selftest.project import ROOT, SCHEMAS


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_stored_bundle_and_its_baseline_open_whole(project, format):
    folder = Path(__file__).with_name(f"format-{format}")
    for bundle in Bundle.all_in(folder):
        manifest = bundle.manifest()
        assert (manifest.format, manifest.raw_sha256) == (format, bundle.raw_sha256())
        figures = figures_of(bundle.rows(), {})
        for name, suite in manifest.suites.items():
            assert figures[name].counts == suite.counts
            for metric, stored in suite.metrics.items():
                assert figures[name].metrics[metric].to_json() == pytest.approx(stored.to_json())
        assert project.benchproof("show", bundle.manifest_path, "--metrics", "--misses").code == 0
    baseline = f"--baseline={folder / 'sample.baseline.jsonl'}"
    gated = project.run("--suite=triage", "--limit=3", "--backend=random", baseline)
    assert [gate["verdict"] for gate in gated.manifest["gates"]] == ["pass"]


def test_the_reference_results_fit_the_schema():
    labels = set()
    for bundle in Bundle.all_in(ROOT / "results"):
        manifest = bundle.manifest()
        SCHEMAS["manifest"].validate(manifest.to_json())
        labels.add(manifest.label)
    assert {"smollm2-decisions", "smollm2-bakeoff", "smollm2-vizdoom"} <= labels
