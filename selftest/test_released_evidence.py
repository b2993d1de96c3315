"""A project as commit 84d5a74 left it. `printed.json` holds that commit's own figures for it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from selftest.bundles import command

RELEASED = Path(__file__).parent / "evidence/format-1/project"
PRINTED = json.loads((RELEASED / "printed.json").read_text())
BASELINE = "--baseline=tickets.baseline.jsonl"
MARGIN = [BASELINE, "--margin=40", "--thresholds=bars.toml"]


@pytest.fixture(autouse=True)
def released(project, monkeypatch):
    shutil.copytree(RELEASED, project.folder, dirs_exist_ok=True)
    monkeypatch.chdir(project.folder)


def manifest_of(label):
    manifests = (json.loads(path.read_text()) for path in Path("results").glob("*.manifest.json"))
    [found] = [each for each in manifests if each["invocation"].get("label") == label]
    return found


def assert_same_figures(label, then, *, is_timed_anew=False):
    """Today's manifest may hold further figures."""
    now = manifest_of(label)
    assert (now["status"], now["suites"].keys()) == (then["status"], then["suites"].keys())
    for name, suite in then["suites"].items():
        assert now["suites"][name]["counts"] == suite["counts"]
        for metric, ends in suite["metrics"].items():
            if not (is_timed_anew and metric.endswith("_ms")):
                found = now["suites"][name]["metrics"][metric]
                assert [found.get(end) for end in ("value", "low", "high")] == pytest.approx(ends)
    for was, gate in zip(then["gates"], now["gates"], strict=True):
        for key, value in was.items():
            assert gate[key] == pytest.approx(value), key


def run_clerk(project, model, label, *options):
    words = ["--cases=tickets.jsonl", "--backend=clerk:Clerk", f"--model={model}"]
    return project.run(*words, f"--label={label}", *options)


def numbers(line):
    return re.findall(r"(?<![\w.])\d[\d.,]*%?", line)


@pytest.mark.parametrize("label", PRINTED["show"])
def test_show_prints_the_same_figures(capsys, label):
    code, shown = command(capsys, "show", label, "--metrics")
    assert code == 0

    def figures(line):
        """Counts of 0 are now left out, and so is a remark that nothing was cut off."""
        return [each for each in numbers(line.replace("cut off 0.0%", "")) if each != "0"]

    today = [(line.split()[0], figures(line)) for line in shown.splitlines() if line.strip()]
    for line in PRINTED["show"][label]:
        if (then := figures(line)) and not line.startswith(" "):
            # Further remarks may follow them.
            assert (line.split()[0], then) in [(word, now[: len(then)]) for word, now in today]


@pytest.mark.parametrize("label", PRINTED["verify"])
def test_verify_passes(capsys, label):
    code, said = command(capsys, "verify", label)
    assert (code, said.splitlines()[0]) == (0, PRINTED["verify"][label])
    assert "passed: run id, schemas, raw hash, unique ids, rows, figures, plan, data" in said


@pytest.mark.parametrize("labels", PRINTED["compare"])
def test_compare_gives_the_same_tables(capsys, labels):
    then = PRINTED["compare"][labels]
    tables = f"--table={','.join(then)}"
    now = json.loads(command(capsys, "compare", *labels.split(), "--format=json", tables)[1])
    now["paired"] = [
        each for each in now.get("paired", ()) if each["reading"] != "not the main score"
    ]
    for name, lines in then.items():
        assert lines
        for was, line in zip(lines, now[name], strict=True):
            for key in was.keys() - {"marks"}:
                assert line[key] == pytest.approx(was[key]), key


def test_shards_merge_and_are_gated_as_one_run(capsys):
    assert command(capsys, "merge", "shard-1", "shard-2", "--label=merged")[0] == 1
    assert_same_figures("merged", PRINTED["merge"])
    code, said = command(capsys, "verify", "merged")
    assert code == 0
    assert "plan, data, gates" in said


def edit_shard(label, change):
    manifest = manifest_of(label)
    change(manifest)
    Path(f"results/{manifest['run_id']}.manifest.json").write_text(json.dumps(manifest))


def test_what_old_shards_count_is_added_up(capsys):
    edit_shard("shard-1", lambda m: m["backend"].update(remarks=["context ran out in 1 reply"]))
    edit_shard("shard-2", lambda m: m["backend"].update(remarks=["context ran out in 4 replies"]))
    assert "(context ran out in 5 replies)" in command(capsys, "merge", "results")[1]


def test_shards_of_two_scorers_are_refused_with_the_way_on(capsys):
    edit_shard("shard-2", lambda m: m["suites"]["tickets"].update(scorer_version=2))
    code, said = command(capsys, "merge", "results")
    assert (code, "scorer_version was 1 and is now 2. Run every shard" in said) == (4, True)


@pytest.mark.parametrize("label", PRINTED["regrade"])
def test_regrade_gives_the_same_figures(capsys, label):
    code, said = command(capsys, "regrade", label, "--label=again")
    assert code == (label == "unfinished"), said
    assert_same_figures("again", PRINTED["regrade"][label])
    assert command(capsys, "verify", "again")[0] == 0


def test_the_report_shows_the_same_scores(capsys):
    assert command(capsys, "report", *PRINTED["show"], "--output=runs.html")[0] == 0
    page = Path("runs.html").read_text()
    for label, lines in PRINTED["show"].items():
        suite = next(iter(manifest_of(label)["suites"]))
        _, accuracy, *_ = numbers(next(line for line in lines if line.startswith(f"{suite} ")))
        assert accuracy in page


@pytest.mark.parametrize(("label", "model", "code"), [("same", 9, 0), ("changed", 7, 1)])
def test_the_baseline_holds_a_run_of_today_to_its_answers(project, label, model, code):
    assert run_clerk(project, model, label, BASELINE).code == code
    assert_same_figures(label, PRINTED["gate"][label], is_timed_anew=True)


def test_a_margin_across_scorers_says_how_to_go_on_and_then_gives_the_same_gates(project, capsys):
    refused = run_clerk(project, 7, "refused", *MARGIN)
    assert refused.code != 0
    assert "regrade its run, and accept that" in refused.output
    assert command(capsys, "regrade", "accepted", "--label=again")[0] == 0
    output = BASELINE.replace("baseline=", "output=")
    assert command(capsys, "accept", "again", "--reason=a new scorer", output)[0] == 0
    assert run_clerk(project, 7, "margin", *MARGIN).code == 1
    assert_same_figures("margin", PRINTED["gate"]["margin"], is_timed_anew=True)

    assert "`benchproof regrade` the older" in command(capsys, "compare", "accepted", "margin")[1]
    compared = json.loads(command(capsys, "compare", "again", "margin", "--format=json")[1])
    [paired], regression = compared["paired"], PRINTED["gate"]["margin"]["gates"][0]
    assert paired["difference"] == pytest.approx(regression["value"])


def test_a_run_that_another_scorer_began_is_not_resumed_and_says_how_to_go_on(project):
    words = ["--suite=triage", "--backend=mock", "--limit=20"]
    refused = project.run(*words, "--resume=unfinished")
    assert refused.code == 4
    assert "without --resume" in refused.output
