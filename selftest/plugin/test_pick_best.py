import json

import pytest

from selftest.project import ticket

MODEL = """
    import pathlib, random

    class Model:
        def __init__(self, name):
            if pathlib.Path(f"broken-{name}").exists():
                raise RuntimeError("no weights")
            self.skill = int(name.split("-")[0])
            self.name = name
            self.log("load")

        def log(self, what):
            with open("log", "a") as log:
                print(what, self.name, file=log)

        def decide(self, state, question):
            self.log("call")
            is_right = random.Random(self.name + state).random() * 100 < self.skill
            return {"billing": float(is_right), "tech": float(not is_right)}

        def close(self):
            self.log("close")
"""


@pytest.fixture
def pick(project):
    project.write("own.py", MODEL)
    project.write_rows("t.jsonl", [ticket(f"t{n}", f"text {n}") for n in range(1200)])

    def pick(names, *options, margin=2):
        models = [f"--model={name}" for name in names.split()]
        asked = ["--cases=t.jsonl", "--backend=own:Model", "--pick-best", f"--margin={margin}"]
        return project.run(*asked, *models, *options)

    return pick


def log(project, *kinds):
    lines = [line.split() for line in (project.folder / "log").read_text().splitlines()]
    return [(kind, name) for kind, name in lines if kind in kinds]


def manifests(result):
    read = [json.loads(bundle.manifest_path.read_text()) for bundle in result.bundles]
    return {each["backend"]["model"]: each for each in read}


def test_it_picks_in_a_project_of_ones_own(project, pick):
    tests = """
        @pytest.mark.scored
        @pytest.mark.parametrize("case", load_cases("t.jsonl"))
        async def test_routing(bench_model, case):
            assert_choice(await bench_model.decide(case.state, case.question), case.label)
    """
    words = ("backend=own:Model", "model=20", "model=90", "pick-best", "margin=2")
    result = project.guest(tests, *(f"--bench-{word}" for word in words))
    assert (result.code, "Pick: 90." in result.output) == (0, True), result.output
    assert [each["status"] for each in manifests(result).values()] == ["complete"] * 2


def test_nobody_leads_if_the_first_model_does_not_load(project, pick):
    project.write("broken-90", "")
    result = pick("90 20")
    assert "No pick: the run stopped before its first case." in result.output
    assert " leads" not in result.output
    assert result.code != 0


def test_it_stops_once_the_leader_is_sure(project, pick):
    result = pick("20 90 78")
    assert result.code == 0, result.output
    assert "Pick: 90. It is within 2 points of the best, at 95% confidence." in result.output
    found = manifests(result)
    decided = found["20"]["pick"]
    assert (decided["leader"], decided["verdict"]) == ("90", "sure")
    worst, best, _ = decided["candidates"]
    assert (worst["run"], worst["beaten_by"], worst["loads"]) == (64, "90", 1)
    assert worst["run"] < best["run"] <= 512
    assert sum(each["run"] for each in decided["candidates"]) == len(log(project, "call"))
    turns = log(project, "load", "close")
    assert [kind for kind, _ in turns] == ["load", "close"] * (len(turns) // 2)
    assert sum(each["loads"] for each in decided["candidates"]) == len(turns) // 2
    for bundle in result.bundles:
        assert project.benchproof("verify", bundle.manifest_path).code == 0
    assert all(each["suites"]["t"]["stopped_early"] for each in found.values())
    shown = project.benchproof("show", result.bundles[0].manifest_path).output
    assert "not for quoting" in shown
    accepted = project.benchproof("accept", result.bundles[0].manifest_path, "--reason=best")
    assert (accepted.code, "stopped early" in accepted.output) == (4, True), accepted.output


def test_equal_models_use_every_case_and_give_no_sure_pick(project, pick):
    result = pick("60-a 60-b", "--limit=300", margin=0.5)
    assert (result.code, len(log(project, "call"))) == (0, 600)
    assert "No sure pick." in result.output
    assert "not for quoting" not in result.output


def test_a_model_that_does_not_start_gives_no_pick_until_the_run_is_resumed(project, pick):
    project.write("broken-90", "")
    result = pick("20 90")
    assert (result.code, len(log(project, "call"))) == (1, 64)
    assert "No pick" in result.output
    (project.folder / "broken-90").unlink()
    resumed = pick("20 90", "--resume")
    assert (resumed.code, len(log(project, "call"))) == (0, 128), resumed.output
    assert "Pick: 90." in resumed.output


@pytest.mark.parametrize(
    ("names", "option", "said"),
    [
        ("20", "-q", "among several"),
        ("20 90", "--stop-early", "takes no gate"),
        ("20 90", "--shard=1/2", "no --shard"),
    ],
)
def test_what_cannot_work_is_refused(pick, names, option, said):
    result = pick(names, option)
    assert (result.code, said in result.output, result.bundles) == (4, True, [])
