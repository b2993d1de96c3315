import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.sampling import stratified_sample
from selftest.project import ROOT, ticket


def test_the_checkout_runs_its_suites_on_the_mock(project):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "suites/",
        "--backend=mock",
        "-p",
        "no:cacheprovider",
    ]
    options = {"cwd": ROOT, "env": project.env, "capture_output": True, "text": True}
    done = subprocess.run([*command, f"--results-dir={project.folder}"], **options)
    assert done.returncode == 0, done.stdout
    assert "benchproof: mock (NOT A MODEL)" in done.stdout
    assert "warning" not in done.stdout


def test_nobody_gets_a_score_without_naming_a_model(project):
    result = project.run()
    assert (result.code, result.bundles) == (4, [])
    assert "--model=NAME" in result.output


@pytest.mark.parametrize("model", [[], ["--model=no/such-model"]])
def test_collect_only_needs_no_model_and_writes_nothing(project, model):
    result = project.run("--co", "-q", "--suite=triage", *model)
    assert (result.code, result.bundles) == (0, [])
    assert "test_triage[entailment-0]" in result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--suite=triag"], "Did you mean triage?"),
        (["--backend=mok"], "Did you mean mock?"),
        (["--limit=0"], "a whole number from 1"),
        (["--cases=absent.csv"], "absent.csv"),
        (["--cases=t.jsonl", "--suite=triage"], "cannot be combined"),
        (["--backend=replay"], "--model=FILE"),
        (["--results-dir=t.jsonl"], "cannot write evidence"),
        (["--question=Why?"], "--cases"),
        (["--suite=triage", "--repeats=3"], "give --samples"),
    ],
)
def test_a_usage_error_names_its_cause_and_leaves_no_bundle(project, arguments, message):
    project.write_rows("t.jsonl", [ticket("a")])
    backend = [] if arguments[0].startswith("--backend") else ["--backend=mock"]
    result = project.run(*backend, *arguments)
    assert (result.code, result.bundles) == (4, [])
    assert message in result.output
    assert "Traceback" not in result.output


def test_a_bad_row_stops_the_run_before_any_call(project):
    project.write_rows("t.jsonl", [ticket("a"), ticket("b", label="sales")])
    result = project.run("--cases=t.jsonl", "--backend=mock")
    assert (result.code, result.bundles) == (4, [])
    assert "t.jsonl:2:" in result.output


def test_a_spreadsheet_runs_alone_as_a_suite_named_after_it(project):
    project.write("tickets.csv", "text;label\nbilling is off;billing\nshipping is late;shipping\n")
    result = project.run("--cases=tickets.csv", "--question=Which team?", "--backend=mock")
    assert list(result.manifest["suites"]) == ["tickets"]
    assert result.metric("accuracy") == 1
    assert result.rows[0]["calls"][0]["request"]["question"]["instructions"] == "Which team?"
    assert "options: billing, shipping" in result.output


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("questions", {"prompt": "2 + 2?", "answer": 4}),
        ("invoices", {"prompt": "Is it paid?", "answer": "yes"}),
        ("tables", {"prompt": "Total 7", "fields": {"total": 7}}),
        ("receipts", {"prompt": "Total 7", "fields": {"total": 7}}),
    ],
)
def test_a_case_file_named_like_a_suite_gets_its_score_and_none_of_the_bars(project, name, row):
    project.write_rows(f"{name}.jsonl", [row])
    result = project.run(f"--cases={name}.jsonl", "--backend=oracle")
    assert (result.code, result.metric("accuracy")) == (0, 1), result.output
    assert not result.manifest.get("bars")
    assert project.benchproof("verify", result.bundle.run_id).code == 0


def test_an_unselected_suite_loads_no_data(project):
    project.write("data/jabr/v1.toml", "damaged")
    assert project.run("--suite=triage", "--backend=mock").code == 0
    damaged = project.run("--suite=jabr-v1", "--backend=mock")
    assert (damaged.code, "differs from the pinned version" in damaged.output) == (4, True)


def test_missing_data_is_one_skip_and_a_run_of_nothing_fails(project):
    nothing = project.run("--suite=jabr-v1", "--backend=mock")
    assert (nothing.code, nothing.manifest["status"]) == (1, "incomplete")
    assert nothing.output.count("benchproof fetch jabr-v1") == 1
    some = project.run("--suite=jevbench,triage", "--backend=mock")
    assert (some.code, list(some.manifest["skipped"])) == (0, ["jevbench"])


def test_a_limit_is_stratified_and_the_same_for_every_model(project):
    mock, oracle, reseeded = (
        project.run("--suite=triage", "--limit=28", *options)
        for options in (["--backend=mock"], ["--backend=oracle"], ["--backend=mock", "--seed=1"])
    )
    assert set(mock.outcomes) == set(oracle.outcomes) != set(reseeded.outcomes)
    per_task = Counter(row["slices"]["task"] for row in mock.rows)
    assert (len(per_task), per_task.total()) == (14, 28)
    assert max(per_task.values()) <= 3
    assert mock.suite["data_sha256"] == reseeded.suite["data_sha256"]
    assert "PARTIAL: 28 of 189" in mock.output


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), st.integers(1, 100), st.integers(0, 9))
def test_samples_are_proportional_nested_and_free_of_order(sizes, limit, seed):
    members = [
        (f"{s}-{n}", str(s), f"{s}-{n}") for s, size in enumerate(sizes) for n in range(size)
    ]
    sample = stratified_sample(members, limit, seed)
    assert len(sample) == min(limit, len(members))
    assert sample == stratified_sample(members[::-1], limit, seed)
    assert sample <= stratified_sample(members, limit + 1, seed)
    for stratum, size in enumerate(sizes):
        taken = sum(id.startswith(f"{stratum}-") for id in sample)
        assert abs(taken - len(sample) * size / len(members)) <= 1 + len(sizes) * size / len(
            members
        )


def test_a_sample_keeps_paraphrases_together():
    members = [(f"{pair}{side}", "", str(pair)) for pair in range(50) for side in "ab"]
    assert len({id[:-1] for id in stratified_sample(members, 20, 0)}) == 10


def test_the_same_cases_in_two_tests_or_variants_never_share_a_row(project):
    project.write_rows("t.jsonl", [ticket("a"), ticket("b")])
    result = project.guest(
        """
        cases = pytest.mark.parametrize("case", load_cases("t.jsonl"))

        @cases
        async def test_one(bench_model, case):
            assert_true(True)

        @cases
        async def test_two(bench_model, case):
            assert_true(True)

        @pytest.mark.parametrize("style", ["x", "y"])
        @pytest.mark.parametrize("case", load_cases("t.jsonl", suite="styled"))
        async def test_styles(bench_model, case, style):
            assert_true(True)
        """,
        "--bench-backend=mock",
    )
    totals = {name: suite["counts"]["total"] for name, suite in result.manifest["suites"].items()}
    assert totals == {"t": 2, "t:test_own:test_two": 2, "styled": 4}
    assert result.by_id["a[x]"]["group"] == result.by_id["a[y]"]["group"] == "a"


def test_tests_of_one_name_in_several_folders_never_share_a_row(project):
    for folder in "abc":
        body = "from benchproof.graders import *\nasync def test_it(bench_model): assert_true(True)"
        project.write(f"{folder}/test_r.py", body)
    result = project.guest("", "--bench-backend=mock", "--import-mode=importlib")
    assert len({(row["suite"], row["id"]) for row in result.rows}) == 3


def test_a_run_with_repeats_can_be_regraded_without_its_timed_cases(project):
    result = project.run("--backend=mock", "--suite=triage,latency", "--repeats=2", "--limit=2")
    regraded = project.benchproof("regrade", result.bundle.run_id)
    assert (result.code, regraded.code) == (0, 0), regraded.output
