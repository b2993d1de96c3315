"""What the source imports. `make lint` checks that its own imports run one way."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from selftest.project import ROOT

INTERNALS = ROOT / "src/benchproof/plugin/internals.py"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = [each for name, each in PROJECT["optional-dependencies"].items() if name != "dev"]
DECLARED = [Requirement(text) for group in (PROJECT["dependencies"], *EXTRAS) for text in group]
# Parts of pytest and xdist that are private, though their names do not say so.
UNDOCUMENTED = {"workerinput", "workeroutput", "nodemanager", "item_index", "currentfspath"}


@pytest.fixture(scope="module")
def sources():
    folders = ("src/benchproof", "backends", "fixtures", "graders", "suites")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    return {path: list(ast.walk(ast.parse(path.read_bytes()))) for path in paths}


def packages_imported(nodes):
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


def private_uses(nodes):
    packages = packages_imported(nodes)
    found = packages & {"_pytest", "xdist", "pytest_benchmark"}
    for node in nodes if "pytest" in packages else ():
        if isinstance(node, ast.Attribute):
            is_private = re.match("_[a-z]", node.attr) and ast.unparse(node.value) != "self"
            found |= {node.attr} if is_private or node.attr in UNDOCUMENTED else set()
        elif isinstance(node, ast.Call):
            call = ast.unparse(node)
            found |= {*re.findall(r"get_plugins?\((?!'terminalreporter')", call)}
            found |= {*re.findall(r"^(?:get|set|has)attr\([^,]+, '(_[a-z]\w*|workerinput)", call)}
    return found


def test_private_apis_are_used_in_one_module(sources):
    users = {path: found for path, nodes in sources.items() if (found := private_uses(nodes))}
    assert {"_pytest", "_setupstate", "workerinput", "get_plugin("} <= users.pop(INTERNALS)
    assert not users


@pytest.mark.parametrize("name", ["pytest", "pytest-xdist", "pytest-benchmark"])
def test_a_package_whose_private_api_is_used_has_an_upper_bound(name):
    [requirement] = [each for each in DECLARED if each.name == name]
    assert "<" in {part.operator for part in requirement.specifier}


def test_what_is_imported_is_declared_and_what_is_declared_is_imported(sources):
    inside_sandbox = {path.stem for path in (ROOT / "graders/sandbox/inside").glob("*.py")}
    imported = set().union(*map(packages_imported, sources.values())) - sys.stdlib_module_names
    # xdist is loaded as a plugin. Only a user who has pandas asks for a DataFrame.
    imported = (imported | {"xdist"}) - {"benchproof", "_pytest", "pandas", *inside_sandbox}
    providers = metadata.packages_distributions()
    needed = {canonicalize_name(providers[package][0]) for package in imported}
    assert needed == {canonicalize_name(each.name) for each in DECLARED}


def test_a_mock_run_of_one_suite_imports_nothing_heavy(project):
    command = [sys.executable, "-X", "importtime", "-m", "benchproof", "run", "--backend=mock"]
    options = {"cwd": project.folder, "env": project.env, "capture_output": True, "text": True}
    done = subprocess.run([*command, "--suite=triage", "-s"], check=True, **options)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    heavy = {"torch", "mpmath", "aiohttp", "hypothesis", "jsonschema", "PIL", "jinja2"}
    on_demand = ("plugin.plan", "plugin.report", "plugin.gating", "audit.compare")
    heavy |= {f"benchproof.{name}" for name in (*on_demand, "render.report.page")}
    assert not imported & heavy
