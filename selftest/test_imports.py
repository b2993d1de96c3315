import ast
import subprocess
import sys

import pytest

from selftest.project import ROOT

PACKAGE = ROOT / "src/benchproof"
# What each package may import. All may use the plain modules beside them, `cases` and `reading`.
# "core" is those plain modules.
ALLOWED = {
    "core": set(),
    "reading": set(),
    "cases": set(),
    "stats": set(),
    "export": set(),
    "graders": set(),
    "evidence": {"stats", "gates"},
    "gates": {"stats", "evidence"},
    "comparison": {"stats", "evidence"},
    "report": {"stats", "evidence", "gates", "comparison"},
    "backends": {"stats", "evidence", "export"},
    "plugin": {"stats", "evidence", "gates", "comparison", "report"},
    "fixtures": {"backends", "graders", "plugin"},
    "suites": {"stats", "gates", "backends", "graders", "plugin", "fixtures"},
}
# The parts that put the others together.
WIRING = (
    "cli/",
    "__main__.py",
    "plugin/__init__.py",
    "plugin/plan.py",
    "plugin/rehearsal.py",
    "plugin/xdist/gateways.py",
)


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_every_package_has_its_place():
    folders = {path.name for path in PACKAGE.iterdir() if path.is_dir()} - {"__pycache__"}
    assert folders == {*ALLOWED, "cli"} - {"core"}


@pytest.mark.parametrize("package", ALLOWED)
def test_imports_run_one_way(package):
    forbidden = {*ALLOWED, "cli"} - ALLOWED[package] - {package, "cases", "reading"}
    paths = list(PACKAGE.glob("*.py") if package == "core" else (PACKAGE / package).rglob("*.py"))
    assert paths
    for path in paths:
        if not str(path.relative_to(PACKAGE)).startswith(WIRING):
            used = {name.split(".")[1] for name in imported(path) if name.startswith("benchproof.")}
            assert not forbidden & used, path


def test_a_mock_run_of_one_suite_imports_nothing_heavy(project):
    command = [sys.executable, "-X", "importtime", "-m", "benchproof", "run", "--backend=mock"]
    options = {"cwd": project.folder, "env": project.env, "capture_output": True, "text": True}
    done = subprocess.run([*command, "--suite=triage", "-s"], check=True, **options)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "scipy", "aiohttp", "hypothesis", "jsonschema", "PIL", "jinja2"}
    on_demand = ("plugin.plan", "plugin.report", "plugin.gating", "comparison", "report.page")
    assert not imported & {f"benchproof.{name}" for name in on_demand}
