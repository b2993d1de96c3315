import subprocess
import sys
import zipfile

from selftest.project import ROOT


def test_a_wheel_built_from_the_sdist_runs_outside_the_checkout(project, tmp_path_factory):
    dist, site = tmp_path_factory.mktemp("dist"), tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "build", "--no-isolation", f"--outdir={dist}", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    project.env["PYTHONPATH"] = str(site)
    result = project.run("--backend=oracle", "--limit=2")
    assert f"rootdir: {site}" in result.output
    assert result.code == 0, result.output
    assert {"triage", "numeric", "agent", "code"} <= result.manifest["suites"].keys()
