import json
import subprocess
from xml.etree import ElementTree

import pytest
from jsonschema import Draft202012Validator

from benchproof.core.errors import BadInput
from benchproof.gates.baseline import load_baseline
from benchproof.gates.judging import judge
from benchproof.gates.thresholds import read_bars
from benchproof.stats.summary import standard_units
from selftest.project import ROOT, Project, ticket

MODEL = """
    import asyncio, json, benchproof
    class Model:
        concurrency = 8
        async def decide(self, state, question):
            p = json.load(open("answers.json")).get(state.removeprefix("secret "), 0.9)
            if p is None:
                raise benchproof.Unsupported("context", "too long")
            # Wrong answers come first.
            for _ in range(20 * (p > 0.5)):
                await asyncio.sleep(0)
            return {"billing": p, "tech": 1 - p}
"""
BASELINE = "--baseline=results/main.baseline.jsonl"
CASES = [ticket(f"t{i}", f"secret t{i}") for i in range(200)]


def run(project, *options, cases=CASES, **answers):
    project.write("model.py", MODEL)
    project.write("answers.json", json.dumps({"t0": 0.5004} | answers))
    project.write_rows("t.jsonl", cases)
    return project.run("--cases=t.jsonl", "--backend=model:Model", *options)


def verdicts(result):
    return result.code, *(gate["verdict"] for gate in result.manifest["gates"])


def wrong(ids):
    return {f"t{i}": 0.1 for i in ids}


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("accepted"))
    bundle = run(project).bundle
    assert project.benchproof("accept", bundle.run_id, "--reason=first").code == 0
    return bundle, (bundle.folder / "main.baseline.jsonl").read_text()


@pytest.fixture
def gated(project, accepted):
    project.write("results/main.baseline.jsonl", accepted[1])
    return project


def test_a_baseline_is_sorted_valid_and_without_case_text(accepted, tmp_path):
    bundle, text = accepted
    schema = json.loads((ROOT / "src/benchproof/records/schemas/baseline.schema.json").read_text())
    lines = [json.loads(line) for line in text.splitlines()]
    for line in lines[:3] + lines[200:204]:
        Draft202012Validator(schema).validate(line)
    assert [line["id"] for line in lines[1:201]] == sorted(case["id"] for case in CASES)
    assert "secret" not in text
    (cut := tmp_path / "cut.jsonl").write_text("\n".join(text.splitlines()[:-1]))
    with pytest.raises(BadInput, match="header counts"):
        load_baseline(cut)
    assert len(load_baseline(bundle.manifest_path).suites["t"]) == 200
    (copy := tmp_path / bundle.manifest_path.name).write_bytes(bundle.manifest_path.read_bytes())
    (tmp_path / bundle.raw_path.name).write_bytes(bundle.raw_path.read_bytes()[1:])
    with pytest.raises(BadInput, match="has changed"):
        load_baseline(copy)


def test_one_flipped_answer_fails_and_is_named_everywhere(gated):
    result = run(gated, BASELINE, "--junitxml=j.xml", "--job-summary=s.md", t7=0.1)
    assert verdicts(result) == (1, "fail")
    [failed] = ElementTree.parse(gated.folder / "j.xml").findall(".//testcase[failure]")
    assert failed.get("name") == "parity"
    for text in (result.output, failed[-1].text, (gated.folder / "s.md").read_text()):
        assert "changed: t t7: was 'billing' at 0.9000, is 'tech'" in text


def test_a_tie_and_a_new_case_pass_and_are_named(gated):
    result = run(gated, BASELINE, cases=[*CASES, ticket("extra")], t0=0.4996, t1=0.9009)
    assert verdicts(result) == (0, "pass")
    assert "tie: t t0" in result.output
    assert "new: t extra" in result.output


@pytest.mark.parametrize(("options", "verdict"), [((), "fail"), (("--margin=50",), "invalid")])
def test_cases_that_cannot_be_compared_are_named(gated, options, verdict):
    result = run(gated, BASELINE, *options, cases=[*CASES[:-2], ticket("t198")], t3=None, t4=0.8)
    assert verdicts(result) == (1, verdict)
    drift = [] if options else ["drifted: t t4"]
    for named in ("vanished: t t199", "edited: t t198", "unsupported: t t3", *drift):
        assert named in result.output


def test_a_narrowed_run_says_so_and_an_empty_one_is_invalid(gated):
    result = run(gated, BASELINE, "-k", "t19", t7=0.1)
    assert verdicts(result) == (0, "pass")
    assert "189 of the baseline's 200 cases of t are not judged" in result.output
    empty = run(gated, BASELINE, "-k", "nothing")
    assert (empty.code, "invalid: no case" in empty.output) == (1, True)


@pytest.mark.parametrize(
    ("broken", "expected"), [(1, (0, "pass")), (8, (1, "inconclusive")), (40, (1, "fail"))]
)
def test_margin(gated, broken, expected):
    result = run(gated, BASELINE, "--margin=5", **wrong(range(broken)))
    assert verdicts(result) == expected
    assert ("would settle it" in result.output) == (expected[1] == "inconclusive")


def test_stopping_early_reads_the_shuffled_order_whatever_finishes_first(gated):
    options, answers = (BASELINE, "--margin=2", "--stop-early"), wrong(range(0, 200, 3))
    results = [run(gated, *options, f"--concurrency={n}", **answers) for n in (1, 32)]
    one, many = (result.manifest["gates"][0] for result in results)
    assert one["summary"] == many["summary"]
    assert len(results[0].rows) == one["n"] < 60
    for result in results:
        assert (verdicts(result), result.manifest["status"]) == ((1, "fail"), "complete")
        assert "STOPPED EARLY" in result.output
        assert "resume" not in result.output
    baseline = load_baseline(gated.folder / "results/main.baseline.jsonl")
    [again] = judge(result.bundle.manifest(), result.bundle.rows, baseline)
    assert again.to_json() == many
    assert "stopped early" in gated.benchproof("accept", result.bundle.run_id, "--reason=x").output


def test_each_model_has_its_gate_and_stops_by_itself(gated):
    gated.write_rows("t.jsonl", CASES)
    for name, choice in (("same", "billing"), ("worse", "tech")):
        gated.write_rows(f"{name}.jsonl", [{"id": c["id"], "choice": choice} for c in CASES])
    models = ("--model=same.jsonl", "--model=worse.jsonl")
    result = gated.run("--cases=t.jsonl", *models, BASELINE, "--margin=10", "--stop-early", "-rf")
    gates = {
        m["backend"]["model"]: m["gates"][0] for m in (b.read_manifest() for b in result.bundles)
    }
    assert [gates[name]["verdict"] for name in sorted(gates)] == ["pass", "fail"]
    assert max(gate["n"] for gate in gates.values()) < 100
    assert (result.code, "regression[worse.jsonl:t]" in result.output) == (1, True)


def test_an_incomplete_run_is_invalid_until_resumed_under_the_same_gate(gated):
    broken = run(gated, BASELINE, "--margin=5", t5="crash")
    assert verdicts(broken) == (1, "invalid")
    assert "incomplete" in gated.benchproof("accept", broken.bundle.run_id, "--reason=x").output
    assert "--margin differs" in run(gated, BASELINE, "--margin=9", "--resume").output
    assert verdicts(run(gated, BASELINE, "--margin=5", "--resume")) == (0, "pass")


@pytest.mark.parametrize(("answer", "expected"), [(0.1, (1, "fail")), (None, (1, "invalid"))])
def test_pinned_answers_are_a_gate(project, answer, expected):
    cases = [ticket("t1", "t1", expected={"team": "billing"})]
    assert verdicts(run(project, cases=cases, t1=answer)) == expected


def test_a_guest_gates_written_answers(project):
    tests = """
        @pytest.mark.scored
        @pytest.mark.parametrize("n", [1, 2])
        async def test_sum(bench_model, n):
            assert_number(await bench_model.chat(f"say {n + SHIFT}"), 1)
    """
    first = project.guest(tests.replace("SHIFT", "0"), "--bench-backend=mock")
    options = ("--bench-backend=mock", f"--bench-baseline={first.bundle.manifest_path}")
    result = project.guest(tests.replace("SHIFT", "(n - 1) * 10"), *options)
    assert verdicts(result) == (1, "fail")
    assert "was '2', is '12'" in result.output


def test_thresholds_and_a_bar_that_was_moved(project):
    bars = """threshold = [
        {metric = "accuracy", min = 0.9, min_attempted = 0.99},
        {metric = "accuracy", min = 0.9, min_attempted = 0.99, whole_interval = true},
        {metric = "accuracy", min = 0.5},
        {metric = "nll", slice = {type = "choice"}, max = BAR, min_attempted = 0.9},
    ]"""
    project.write("bars.toml", bars.replace("BAR", "0.01"))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "bars.toml"], ["commit", "-m", "Set bars"]):
        subprocess.run([*git, *words], cwd=project.folder, check=True, capture_output=True)
    answers = wrong(range(16)) | {"t99": None}
    result = run(project, "--thresholds=bars.toml", **answers)
    assert verdicts(result) == (1, "pass", "inconclusive", "invalid", "fail")
    assert "straddles" in result.manifest["gates"][0]["summary"]
    assert result.manifest["gating"]["thresholds"]["changed"] is False
    project.write("bars.toml", bars.replace("BAR", "2"))
    moved = run(project, "--thresholds=bars.toml", **answers)
    assert (verdicts(moved)[-1], "CHANGED since" in moved.output) == ("pass", True)


@pytest.mark.parametrize(
    "names", ['metric="acuracy"', 'metric="ece"\nsuite="x"', 'metric="ece"\nslice={tier="x"}']
)
def test_a_threshold_that_names_nothing_stops_the_run_before_any_call(project, names):
    project.write("bars.toml", f"[[threshold]]\nmax = 0.5\n{names}")
    result = run(project, "--thresholds=bars.toml")
    assert (result.code, result.bundles) == (4, [])
    assert " no " in result.output


@pytest.mark.parametrize(
    "keys", ["", "min=nan", "max=inf", "max=5", "min=true", "mini=0.1", "min=0.6\nmax=0.5"]
)
def test_bad_bars_are_refused(keys):
    with pytest.raises(BadInput):
        read_bars(f'[[threshold]]\nmetric="ece"\n{keys}'.encode(), "bars.toml")


def test_a_threshold_can_name_every_metric_of_a_run(project):
    options = ("--suite=triage,numeric", "--limit=40", "--samples=2", "--rotate-options")
    suites = project.run("--backend=random", *options).manifest["suites"].values()
    assert {name for suite in suites for name in suite["metrics"]} <= standard_units().keys()
