"""benchproof as users get it: built, and installed outside the checkout, with no network."""

import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from selftest.project import ROOT, Project

LINKED = ("backends", "fixtures", "graders", "suites")
UNRELATED = """
import sys
import pytest

@pytest.mark.parametrize("model", ["a", "b"])
def test_passes(model, request):
    assert not [name for name in sys.modules if name.startswith("benchproof")]
    assert not [name for name in vars(request.config.option) if name.startswith("bench_")]

@pytest.mark.parametrize("benchmark", ["a"])
def test_has_a_benchmark_of_its_own(benchmark):
    pass

def test_fails():
    assert 1 == 2

async def test_is_not_taken_over():
    pass

def test_has_no_such_fixture(bench_model):
    pass
"""


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(source, site):
    """The dependencies, and the build's, are those of this environment."""
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--no-compile")
    run(sys.executable, "-m", "pip", "install", *offline, f"--target={site}", source)
    return site


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("git") / "benchproof.git"
    git = ("git", f"--git-dir={folder}", f"--work-tree={ROOT}")
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    run("git", "init", "--bare", folder)
    run(*git, "add", "--all")
    run(*git, *author, "commit", "--no-gpg-sign", "--no-verify", "--message=Everything")
    return folder


@pytest.fixture(scope="module")
def from_git(repository, tmp_path_factory):
    return install(f"git+{repository.as_uri()}", tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def from_sdist(repository, tmp_path_factory):
    """`build` makes the sdist, and the wheel from that."""
    source, dist = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("dist")
    run("git", "clone", repository, source)
    run(sys.executable, "-m", "build", "--no-isolation", f"--outdir={dist}", source)
    return install(next(dist.glob("*.whl")), tmp_path_factory.mktemp("site"))


class Installed(Project):
    """A folder in which `benchproof` is the copy in `site`."""

    def __init__(self, site, folder):
        super().__init__(folder)
        self.env["PYTHONPATH"] = str(site)

    def pytest(self, *arguments):
        return self._python("-m", "pytest", *arguments)


@pytest.mark.parametrize("way", ["from_sdist", "from_git"])
def test_every_file_is_installed_and_nothing_else(request, repository, way):
    site = request.getfixturevalue(way)
    listed = ("ls-tree", "-rz", "--name-only", "HEAD", "src/benchproof", *LINKED)
    names = run("git", f"--git-dir={repository}", *listed).split("\0")[:-1]
    wanted = {Path("benchproof", n.removeprefix("src/benchproof/")) for n in names}
    found = {path.relative_to(site) for path in site.rglob("*") if path.is_file()}
    packed = {p for p in found if "__pycache__" not in p.parts and "dist-info" not in p.parts[0]}
    links = {Path("benchproof", name) for name in LINKED}
    assert packed == wanted - links | {Path("bin/benchproof")}
    assert {".toml", ".jinja", ".json", ".ini", ".ttf"} <= {path.suffix for path in packed}


@pytest.mark.parametrize("kind", ["--wheel", "--sdist"])
def test_a_clone_without_symbolic_links_refuses_to_build(repository, tmp_path, kind):
    run("git", "clone", "--config=core.symlinks=false", repository, tmp_path)
    command = [sys.executable, "-m", "build", "--no-isolation", kind, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode
    assert "git clone -c core.symlinks=true" in done.stdout + done.stderr
    assert not list(tmp_path.glob("dist/*"))


def test_without_pytest_benchmark_its_options_say_what_to_install(project):
    """A module that is None in `sys.modules` cannot be found."""
    hidden = "import sys; sys.modules['pytest_benchmark'] = None; from benchproof.cli import main"
    words = ("-c", f"{hidden}; sys.exit(main())", "run", "--backend=mock", "--suite=latency")
    assert project._python(*words).code == 0
    assert project._python(*words, "--help").code == 0
    refused = project._python(*words, "--benchmark-save=old")
    assert refused.code == pytest.ExitCode.USAGE_ERROR
    assert "pip install pytest-benchmark" in refused.output


def test_a_wheel_built_from_the_sdist_runs_every_suite(from_sdist, tmp_path):
    result = Installed(from_sdist, tmp_path).run("--backend=mock", "--limit=1", "-v")
    assert f"rootdir: {from_sdist}" in result.output
    assert result.code == 0, result.output
    assert {"triage", "numeric", "agent", "code"} <= result.manifest["suites"].keys()


def test_the_command_from_a_git_url_runs(from_git, tmp_path):
    command = [from_git / "bin/benchproof", "run", "--backend=mock", "--suite=triage", "-v"]
    env = Installed(from_git, tmp_path).env
    output = subprocess.check_output(command, cwd=tmp_path, env=env, text=True)
    assert f"rootdir: {from_git}" in output
    assert re.search(r"\ntriage +189 ", output)


def test_the_example_passes_its_gate_and_a_worse_model_does_not(from_sdist, tmp_path):
    project = Installed(
        from_sdist, shutil.copytree(ROOT / "examples/ticket-router", tmp_path / "own")
    )
    good = project.pytest("--bench-model=keywords.json")
    assert good.code == 0, good.output
    assert (good.metric("accuracy"), good.metric("security_missed")) == (pytest.approx(12 / 14), 0)
    assert [gate["verdict"] for gate in good.manifest["gates"]] == ["pass", "pass"]
    assert "t14" in project.benchproof("show", "--misses").output
    keywords = (project.folder / "keywords.json").read_text()
    project.write("keywords.json", keywords.replace(', "stolen"', ""))
    worse = project.pytest("--bench-model=keywords.json")
    assert (worse.code, worse.metric("security_missed")) == (1, 1)
    assert worse.manifest["gates"][1]["verdict"] == "fail"


def plugins_that_come_with(distribution, seen):
    """The names of the pytest plugins that it and its dependencies have pytest load."""
    names = {entry.name for entry in distribution.entry_points.select(group="pytest11")}
    for needed in map(Requirement, distribution.requires or ()):
        if needed.name not in seen and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            seen.add(needed.name)
            names |= plugins_that_come_with(metadata.distribution(needed.name), seen)
    return names


@pytest.fixture
def unrelated(from_sdist, tmp_path):
    """A project in which pytest loads only the plugins that installing benchproof brings."""
    [installed] = metadata.distributions(path=[str(from_sdist)])
    assert not installed.entry_points.select(group="pytest11")
    brought = plugins_that_come_with(installed, set())
    page = (ROOT / "docs/your-tests.md").read_text()
    assert [name for name in brought if f"`{name}`" not in page] == []
    others = set(metadata.entry_points(group="pytest11").names) - brought
    project = Installed(from_sdist, tmp_path)
    project.env["PYTEST_ADDOPTS"] = " ".join(f"-p no:{name}" for name in others)
    return project


def test_an_unrelated_projects_run_is_the_same(unrelated):
    def outcome(*arguments):
        result = unrelated.pytest("-q", "-rA", "--tb=no", "--disable-warnings", *arguments)
        report = re.sub(r" in [\d.]+s.*", "", result.output)
        return result.code, report, sorted(os.listdir(unrelated.folder))

    unrelated.write("test_other.py", UNRELATED)
    before = outcome("--disable-plugin-autoload")
    assert "2 failed, 3 passed, 1 error" in before[1]
    assert outcome() == before
