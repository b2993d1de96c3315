"""Every command's default output fits 80 columns."""

import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchproof.cli import _COMMANDS
from selftest.bundles import command
from selftest.project import ROOT, Project, ticket

LONG = "a-rather-long-name-for-a-model-at-Q4_K_M"


def assert_fits(output):
    """Only a single word, such as a path, may be wider: it is never broken."""
    assert output.strip()
    assert "../" not in output
    wide = [line for line in output.splitlines() if len(line) > 80]
    assert not [line for line in wide if " " in line.removesuffix(" \\").strip()], output


@pytest.fixture
def fits(project, monkeypatch, capsys):
    monkeypatch.chdir(project.folder)
    for environment in (project.env, os.environ):
        monkeypatch.setitem(environment, "COLUMNS", "80")

    def fits(*words, code=0):
        if words[0] in ("run", "export", "regrade"):
            result = project.benchproof(*words)
            found, output = result.code, result.output
        else:
            found, output = command(capsys, *words)
        assert found == code, output
        assert_fits(output)
        return output

    return fits


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """`make bench`, with few cases of each suite."""
    project = Project(tmp_path_factory.mktemp("first"))
    # Off the PATH, the command is named by a path whose length depends on the clone's.
    project.env |= {"COLUMNS": "80", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    arguments = ("--backend=mock", "--limit=1", "-o", f"cache_dir={project.folder}/cache")
    return project._python("-m", "pytest", ROOT / "suites", *arguments)


def test_the_first_run_is_short_and_says_what_to_type_next(first_run):
    assert first_run.code == 0, first_run.output
    assert_fits(first_run.output)
    closing = first_run.output.partition("(NOT A MODEL) =")[2].splitlines()[1:]
    assert closing[0].startswith("Complete, with no gate: ")
    assert sum(line.startswith("suite ") for line in closing) == 1
    assert len(closing) < 70
    assert not [line for line in closing if line.startswith("handwriting")]
    assert re.search(r"^unsupported \(image\): .*handwriting \(1\)", first_run.output, re.M)
    assert "benchproof run --model=MODEL --limit=20" in first_run.output


def test_show_has_the_detail_of_the_first_run(first_run, fits):
    run = first_run.bundle.manifest_path
    for detail in ("weakest fields", "published: Von", "Invoices from text"):
        assert detail in fits("show", run)
        assert detail not in first_run.output
    fits("show", run, "--slices", "--metrics", "--misses", "--mistakes", "--fields", "--labels")
    fits("show", run, "--calibration")
    fits("verify", run)


@pytest.mark.parametrize("run", sorted(ROOT.glob("results/*.manifest.json")), ids=lambda r: r.name)
def test_a_stored_run_fits(fits, run):
    fits("show", run)


def test_gates_errors_and_the_commands_on_stored_runs(project, fits):
    project.write_rows("t.jsonl", [ticket(f"{LONG}-{n}") for n in range(12)])
    project.write_rows("few.jsonl", [{"id": f"{LONG}-0", "choice": "tech"}])
    project.write_rows(
        f"{LONG}.jsonl", [{"id": f"{LONG}-{n}", "choice": "tech"} for n in range(12)]
    )
    cases, worse = "--cases=t.jsonl", f"--model={LONG}.jsonl"
    fits("run", cases, "--backend=mock", "--label=base")
    fits("accept", "base", "--reason=the first", "--output=main.baseline.jsonl")
    gated = fits("run", cases, worse, "--baseline=main.baseline.jsonl", "--label=new", code=1)
    assert re.search(r"^FAILED: 1 of 1 gate did not pass\.\ngate ", gated, re.M)
    assert "to resume:" in fits("run", cases, worse, "--model=few.jsonl", code=1)
    for words in ("compare base new", "show base new", "verify base new", "regrade base"):
        fits(*words.split())
    for n in (1, 2):
        fits("run", cases, "--backend=mock", f"--shard={n}/2", "--results-dir=shards")
    fits("merge", *sorted(project.folder.glob("shards/*.manifest.json")))
    fits("export", cases, f"--out={LONG}")
    fits("run", cases, "--backend=mock", "--plan", "--input-price=1", "--output-price=2")


def test_the_other_commands(fits, monkeypatch):
    fits("list", "--suite=agent,jabr,screenspot,speed,vizdoom", "--backend=mock")
    fits("list", "--suite=agent,screenspot,speed")
    fits("fetch", "triage")
    fits("run", "--suite=no-such-suite", "--backend=mock", code=4)
    fits("show", "--suite=no-such-suite", LONG, code=4)


def test_fetch_and_doctor(fits, project_with_data, monkeypatch):
    monkeypatch.setenv("BENCHPROOF_DATA", project_with_data.env["BENCHPROOF_DATA"])
    assert "already here" in fits("fetch", "jabr")
    assert_fits(project_with_data.benchproof("doctor").output)


@pytest.mark.parametrize("words", [[], *([name] for name in _COMMANDS)], ids=str)
def test_help(fits, capsys, words):
    from benchproof.cli import main

    try:
        assert main([*words, "--help"]) == 0
    except SystemExit as ending:
        assert ending.code == 0  # noqa: PT017
    assert_fits(capsys.readouterr().out)


def test_a_terminal_gets_one_progress_line_that_is_written_over(project):
    project.write_rows("t.jsonl", [ticket(f"t{n}") for n in range(3)])
    project.write("hurry.py", "import benchproof.plugin.progress as p\np._IN_PLACE_EVERY_S = 0")
    words = [
        sys.executable,
        "-m",
        "benchproof",
        "run",
        "--cases=t.jsonl",
        "--backend=mock",
        "-phurry",
    ]
    ours, theirs = pty.openpty()
    environment = project.env | {"COLUMNS": "80", "NO_COLOR": "1"}
    subprocess.run(words, cwd=project.folder, env=environment, stdout=theirs, check=True)
    output = os.read(ours, 65536).decode()
    for end in (ours, theirs):
        os.close(end)
    [line] = [line for line in output.split("\r\n") if "/3 cases" in line]
    assert re.findall(r"\r(\d)/3 cases", line) == ["1", "2", "3"]
    assert line.rpartition("\r")[2].strip() == ""
