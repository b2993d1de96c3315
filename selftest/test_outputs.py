import os
import subprocess
from pathlib import Path

import pytest

from benchproof.core.errors import BadInput
from benchproof.core.outputs import FAILURES, check_appendable, writing
from benchproof.records.bundle import Bundle
from selftest.bundles import command, item, store

CASES = '{"id": "a", "prompt": "baseline_format", "lane": "x"}\n'
WRITERS = {
    "failures": ["show", "m", "--failures={}"],
    "report": ["report", "m", "--output={}"],
    "baseline": ["accept", "m", "--reason=r", "--output={}"],
}


@pytest.fixture
def write(tmp_path, capsys):
    store(tmp_path, "m", [item(1), item(2, "wrong")])

    def write(kind, path):
        words = [word.format(path) for word in WRITERS[kind]]
        return command(capsys, *words, f"--results-dir={tmp_path}/results")

    return write


@pytest.mark.parametrize("kind", WRITERS)
def test_a_command_replaces_its_own_output_and_nothing_else(write, tmp_path, kind):
    own, link = tmp_path / "new/own", tmp_path / "link"
    assert write(kind, own)[0] == 0
    own.chmod(0o600)
    link.symlink_to(own)
    assert write(kind, link)[0] == 0
    assert (link.is_symlink(), own.stat().st_mode & 0o777) == (True, 0o600)
    for other in WRITERS.keys() - {kind}:
        assert write(other, own)[0] == 4
    for text in (CASES, "text,label\n", "<!doctype html><title>Home</title>"):
        own.write_text(text)
        code, said = write(kind, link)
        assert (code, "left alone" in said, own.read_text()) == (4, True, text)


@pytest.mark.parametrize("option", ["--report", "--junitxml", "--job-summary"])
def test_a_run_is_refused_before_it_spoils_a_file(project, option):
    path = project.write("cases.jsonl", CASES)
    result = project.run("--suite=triage", "--backend=mock", f"{option}=cases.jsonl")
    assert (result.code, result.bundles, path.read_text()) == (4, [], CASES)


def test_a_job_summary_may_follow_prose_but_not_data(tmp_path):
    for name in ("step_summary_1", "notes.md", "cases.csv"):
        (tmp_path / name).write_text("text")
    check_appendable(tmp_path / "step_summary_1")
    check_appendable(tmp_path / "notes.md")
    with pytest.raises(BadInput, match="left alone"):
        check_appendable(tmp_path / "cases.csv")


def test_a_pipe_is_written_to_and_not_replaced():
    out, into = os.pipe()
    with writing(Path(f"/dev/fd/{into}"), FAILURES) as file:
        file.write(b"line")
    assert os.read(out, 9) == b"line"
    os.close(out)
    os.close(into)


@pytest.mark.parametrize("own_rules", [None, "build/", "build/\n/scans/*.raw"])
def test_git_sees_a_runs_manifest_and_the_users_files_alone(tmp_path, own_rules):
    if own_rules:
        (tmp_path / ".gitignore").write_text(own_rules)
    bundle = Bundle.new(tmp_path, "m")
    private = [f"{bundle.run_id}{end}" for end in (".raw", ".log", ".videos/a.gif")]
    shared = {bundle.manifest_path.name, "main.baseline.jsonl", "my.log", "images/cat.png"}
    for name in (*private, f"images/{'a' * 64}", *shared, *["build/x"] * bool(own_rules)):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    with bundle.claimed():
        listing = ["git", "-C", tmp_path, "ls-files", "--others", "--exclude-standard"]
        seen = subprocess.check_output(listing, text=True).split()
    assert set(seen) == shared | ({".gitignore"} if own_rules else set())
    rules = (tmp_path / ".gitignore").read_text()
    with bundle.claimed():
        assert (tmp_path / ".gitignore").read_text() == rules


def test_a_gitignore_that_asks_for_raw_files_is_left_alone(tmp_path):
    (tmp_path / ".gitignore").write_text("!*.raw\n")
    with Bundle.new(tmp_path, "m").claimed():
        assert (tmp_path / ".gitignore").read_text() == "!*.raw\n"
