import json
import re
import subprocess

from benchproof.cli import main
from selftest.project import ticket


def test_show_prints_the_latest_run_or_the_one_named(project):
    first = project.run("--suite=triage", "--backend=mock")
    project.run("--suite=triage", "--backend=oracle")
    assert re.search(
        r"oracle \(NOT A MODEL\)(.|\n)*triage +189 +100.0%", project.benchproof("show").output
    )
    for name in (first.bundle.run_id, first.bundle.manifest_path, first.bundle.raw_path):
        assert project.benchproof("show", name).output.startswith("mock")
    detailed = project.benchproof(
        "show", first.bundle.run_id, "--slices", "--metrics", "--misses"
    ).output
    assert all(text in detailed for text in ("triage by tier", "smooth_ece", "expected 'neutral'"))


def test_show_scores_a_killed_run_from_its_rows(project):
    result = project.run("--suite=triage", "--backend=oracle")
    result.bundle.write_manifest(result.manifest | {"status": "running", "raw_sha256": None})
    rows = result.bundle.raw_path.read_text().splitlines(keepends=True)
    result.bundle.raw_path.write_text("".join(rows[:50]) + rows[50][:30])
    shown = project.benchproof("show").output
    assert re.search(r"triage +50 +100.0%.*PARTIAL: 50 of 189", shown)
    assert "RUNNING" in shown


def test_show_names_what_it_cannot_read(project):
    assert "there is no run in results" in project.benchproof("show").output
    project.write("results/a.manifest.json", "{")
    project.write(
        "results/b.manifest.json", json.dumps({"format": 99, "suites": {}, "backend": {}})
    )
    assert "cannot read" in project.benchproof("show", "a").output
    assert "upgrade benchproof" in project.benchproof("show", "b").output
    assert project.benchproof("show", "c").code == 4


def test_list_gives_sizes_and_the_fetch_command(project):
    listed = project.benchproof("list").output
    assert re.search(r"triage +189", listed)
    assert "benchproof fetch jabr-v2" in listed
    project.write_rows("t.jsonl", [ticket("a")])
    assert re.search(
        r"\nt +1 +1 +0", project.benchproof("list", "--cases=t.jsonl", "--backend=mock").output
    )


def test_list_names_the_families_and_follows_the_options_that_size_a_suite(project):
    assert re.search(r"\nfamilies: .*documents-text.*jabr", project.benchproof("list").output)
    listed = project.benchproof("list", "--suite=long-context", "--context-lengths=2000").output
    assert re.search(r"long-context +5 +facts .*\n +generated from seed 0", listed)


def test_list_names_the_faults_of_every_gold_file(project):
    project.write("ours/invoices.csv", "file,total_amount\nnone.txt,1\n")
    project.write("ours/inbox.csv", "text,category\nhello,no-such-label\n")
    result = project.benchproof("list", "--documents=ours")
    assert result.code == 4
    assert "invoices.csv:2" in result.output
    assert "inbox.csv:2" in result.output


def test_show_survives_an_ascii_terminal_and_a_closed_pipe(project):
    project.write_rows("t.jsonl", [ticket(f"caf\u00e9-{n}", label="tech") for n in range(3000)])
    project.run("--cases=t.jsonl", "--backend=mock")
    project.env["PYTHONIOENCODING"] = "ascii"
    assert r"caf\xe9-0" in project.benchproof("show", "--misses").output
    with project.start("show", "--misses", stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_list_refuses_the_options_that_run_does(capsys):
    for options, said in (
        (["--cases=a.csv", "--suite=triage"], "cannot be combined with --suite"),
        (["--text-column=body"], "need the file that --cases names"),
        (["--blank=absent"], "--blank is about your own files"),
    ):
        assert main(["list", *options]) == 4
        assert said in capsys.readouterr().err


def test_a_label_names_its_one_run(project):
    words = ("--backend=mock", "--suite=triage", "--limit=2", "--label=mine")
    run_id = project.run(*words).bundle.run_id
    assert run_id in project.benchproof("show", "mine").output
    project.run(*words)
    assert "2 runs in results match 'mine'" in project.benchproof("verify", "mine").output
