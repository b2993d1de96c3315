import re

import pytest

from selftest.project import ROOT, ticket


def test_samples_have_recorded_seeds_and_their_own_figures(project):
    project.write_rows("t.jsonl", [ticket(f"t{n}") for n in range(200)])
    result = project.run("--cases=t.jsonl", "--backend=random", "--samples=3")
    assert len({row["calls"][0]["seed"] for row in result.rows}) == 600
    figures = [result.metric(name) for name in ("accuracy", "pass_at_k", "all_of_k")]
    assert figures == pytest.approx([1 / 2, 7 / 8, 1 / 8], abs=0.07)
    assert re.search(r"pass@3 [\d.]+%; all of 3 [\d.]+%", result.output)
    assert not result.suite["partial"]
    single = project.run("--cases=t.jsonl", "--backend=random")
    assert single.outcomes == {r["id"]: r["outcome"] for r in result.rows if r["sample"] == 0}


def test_a_limit_counts_cases_and_not_samples(project):
    result = project.run("--suite=triage", "--backend=mock", "--samples=2", "--limit=5")
    assert (len(result.rows), len(result.outcomes)) == (10, 5)


@pytest.fixture
def checkpoints(project):
    project.write_rows("t.jsonl", [ticket("a"), ticket("b", label="tech")])
    for step, choices in {900: "billing billing", 1000: "billing tech"}.items():
        rows = [{"id": id, "choice": c} for id, c in zip("ab", choices.split(), strict=True)]
        project.write_rows(f"step-{step}.jsonl", rows)


def test_a_glob_gives_one_bundle_a_model_and_a_table_of_them_all(project, checkpoints):
    result = project.run("--cases=t.jsonl", "--model=step-*.jsonl")
    manifests = [bundle.read_manifest() for bundle in result.bundles]
    scores = {
        m["backend"]["model"]: m["suites"]["t"]["metrics"]["accuracy"]["value"] for m in manifests
    }
    assert (result.code, scores) == (0, {"step-900.jsonl": 0.5, "step-1000.jsonl": 1})
    together = result.output.partition("all models")[2]
    assert re.search(r"step-900.jsonl .* 50.0% .*\nstep-1000.jsonl .* 100.0% ", together)
    assert "NOT A MODEL" in together


def test_a_model_that_cannot_start_costs_only_its_own_run(project, checkpoints):
    arguments = ["--cases=t.jsonl", "--model=late.jsonl", "--model=step-900.jsonl"]
    result = project.run(*arguments)
    statuses = {
        m["settings"]["model"]: m["status"] for m in (b.read_manifest() for b in result.bundles)
    }
    assert (result.code, statuses) == (
        1,
        {"late.jsonl": "incomplete", "step-900.jsonl": "complete"},
    )
    (project.folder / "step-1000.jsonl").rename(project.folder / "late.jsonl")
    resumed = project.run(*arguments, re.search(r"--resume=\S+", result.output)[0])
    assert (resumed.code, set(resumed.bundles)) == (0, set(result.bundles))


def test_a_slow_suite_runs_with_a_real_model_only_when_named(project):
    project.write(
        "own.py", "def create(): return Own()\nclass Own:\n  def chat(self, messages): return 'x'"
    )
    real = ["--backend=own:create", "--co", "-q"]
    unnamed = project.run(*real).output
    assert "--suite=long-context runs it" in unnamed
    listed = [
        unnamed,
        project.run(*real, "--suite=agent").output,
        project.run("--backend=mock", *real[1:]).output,
    ]
    assert ["::test_long_context[" in output for output in listed] == [False, True, True]


def test_the_preset_sets_defaults_that_options_override(project):
    result = project.run(
        "--suite=triage", "--limit=1", "--backend=mock", "--preset=bakeoff", "--top-k=40"
    )
    expected = {"temperature": 1, "top_p": 0.95, "top_k": 40, "max_tokens": 32768, "thinking": "on"}
    assert result.manifest["settings"].items() >= expected.items()
    assert (len(result.rows), result.manifest["invocation"]["concurrency"]) == (3, 1)


def test_a_model_that_had_finished_when_the_run_was_killed_is_checked_and_closed(project):
    project.write(
        "own.py",
        """
        import os

        def create(model):
            if model == os.environ.get("DIES_AT"):
                os.kill(os.getpid(), 9)
            return Own()

        class Own:
            def decide(self, state, question):
                return question.options[0]
        """,
    )
    arguments = ["--suite=triage", "--backend=own:create", "--model=a", "--model=b"]
    project.env["DIES_AT"] = "b"
    assert project.run(*arguments).code == -9
    del project.env["DIES_AT"]
    resumed = project.run(*arguments, "--resume")
    assert [bundle.read_manifest()["status"] for bundle in resumed.bundles] == ["complete"] * 2


def test_a_model_is_gone_before_the_next_is_made(project):
    own = """
        import weakref
        alive = weakref.WeakSet()
        class Model:
            def __init__(self, name):
                assert not alive
                alive.add(self)
                self.itself = self
            def decide(self, state, question):
                return question.options[0]
    """
    project.write("own.py", own)
    result = project.run("--suite=triage", "--backend=own:Model", "--model=a", "--model=b")
    assert (result.code, len(result.bundles)) == (0, 2), result.output


def test_a_test_that_is_named_twice_is_scored_once(project):
    test = f"{ROOT}/src/benchproof/suites/triage/test_triage.py::test_triage"
    result = project.run("--suite=triage", "--backend=mock", "--keep-duplicates", test, test)
    assert len(result.rows) == len(result.by_id)
