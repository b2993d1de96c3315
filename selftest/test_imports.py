import ast
import subprocess
import sys

import pytest

from selftest.project import ROOT

# Each layer may import itself, the core, and these.
ALLOWED = {
    "suites": {"graders", "fixtures", "backends"},
    "fixtures": {"backends", "graders"},
    "graders": set(),
    "backends": set(),
}
# The parts of the core that put the layers together.
WIRING = ("cli", "plugin/__init__.py", "plugin/plan.py")


def layers_imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        names = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        names += [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("benchproof."))


@pytest.mark.parametrize("layer", [*ALLOWED, "src/benchproof"])
def test_imports_run_one_way(layer):
    forbidden = ALLOWED.keys() - ALLOWED.get(layer, set()) - {layer}
    paths = [path for path in (ROOT / layer).rglob("*.py") if path.resolve() == path]
    assert paths
    for path in paths:
        if not str(path.relative_to(ROOT / layer)).startswith(WIRING):
            assert not forbidden & set(layers_imported(path)), path


def test_a_mock_run_of_one_suite_imports_nothing_heavy(project):
    command = [sys.executable, "-X", "importtime", "-m", "benchproof", "run", "--backend=mock"]
    options = {"cwd": project.folder, "env": project.env, "capture_output": True, "text": True}
    done = subprocess.run([*command, "--suite=triage", "-s"], check=True, **options)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "scipy", "aiohttp", "hypothesis", "jsonschema", "PIL", "jinja2"}
