"""Everyday edits to a file of cases, between a baseline and the run that it gates."""

import csv
import difflib
import json

import pytest

from selftest.bundles import command
from selftest.project import Project

# It knows two labels. `broken.json` lists the texts that it gets the other way round.
MODEL = """
    import json
    def decide(state, question):
        is_bill = ("refund" in state) != (state in json.load(open("broken.json")))
        odds = {"billing": 0.9, "tech": 0.1} if is_bill else {"billing": 0.2, "tech": 0.8}
        return dict.fromkeys(question.options, 0.0) | odds
"""
BASELINE = "--baseline=main.baseline.jsonl"
MARGIN = "--margin=10"
# The model is wrong on the last four.
ROWS = [(f"secret refund {n}", "billing") for n in range(48)]
ROWS += [(f"secret crash {n}", "tech") for n in range(48)]
ROWS += [(f"secret hard {n}", "billing") for n in range(4)]


def run(project, rows, *options, broken=()):
    project.write("model.py", MODEL)
    project.write("broken.json", json.dumps([text for text, _ in broken]))
    project.write(
        "t.csv", "".join(f"{text},{label}\n" for text, label in [("text", "team"), *rows])
    )
    return project.run("--cases=t.csv", "--label-column=team", "--backend=model:decide", *options)


def accept(project, result, capsys=None):
    words = ("accept", result.bundle.manifest_path, "--reason=x")
    path = project.folder / "main.baseline.jsonl"
    if capsys:
        assert command(capsys, *words, f"--output={path}")[0] == 0
    else:
        assert project.benchproof(*words, f"--output={path}").code == 0
    return path.read_text()


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("accepted"))
    return accept(project, run(project, ROWS))


@pytest.fixture
def gated(project, baseline):
    project.write("main.baseline.jsonl", baseline)
    return project


def the_gate(result):
    return result.bundle.manifest().gates[0]


def named(gate):
    return [(each.kind, each.id, each.label, each.before, each.after) for each in gate.cases]


@pytest.mark.parametrize("options", [[], [MARGIN]])
def test_a_corrected_label_is_listed_and_the_stored_answer_is_graded_by_it(gated, options):
    rows = [*ROWS[:-1], ("secret hard 3", "tech")]
    result = run(gated, rows, BASELINE, *options)
    gate = the_gate(result)
    assert (result.code, gate.facts["n"]) == (0, 100)
    assert named(gate) == [("relabelled", "case-100", "tech", "tech", "tech")]
    # Both sides gain the case, so it is no gain for this run.
    assert gate.facts.get("value", 0) == 0
    assert "the label was 'billing', and is 'tech'" in result.output
    assert "RELABELLED 1 of the cases of t, 1 of them to what this run answers" in result.output


def test_a_corrected_label_does_not_hide_a_changed_answer(gated):
    rows = [("secret refund 0", "tech"), *ROWS[1:]]
    gate = the_gate(run(gated, rows, BASELINE, broken=rows[:1]))
    assert (gate.verdict, gate.facts["counts"]) == ("fail", {"changed": 1, "relabelled": 1})


@pytest.mark.parametrize("options", [[], [MARGIN]])
def test_a_deleted_row_is_listed_and_the_rest_are_judged(gated, options):
    result = run(gated, ROWS[:5] + ROWS[6:], BASELINE, *options)
    gate = the_gate(result)
    assert (result.code, gate.facts["n"]) == (0, 99)
    assert named(gate) == [("vanished", "case-6", "billing", "billing", None)]
    assert "DROPPED 1 of the baseline's 100 cases of t, of which it had 0 wrong" in result.output


@pytest.mark.parametrize("options", [[], [MARGIN]])
def test_a_case_with_a_new_label_leaves_the_others_judged(gated, options):
    rows = [*ROWS, ("secret prices", "sales")]
    result = run(gated, rows, BASELINE, *options, broken=ROWS[:1])
    gate = the_gate(result)
    assert (gate.verdict, gate.facts["n"]) == ("pass" if options else "fail", 100)
    assert named(gate) == [
        ("broken" if options else "changed", "case-1", "billing", "billing", "tech"),
        ("new", "case-101", "sales", None, "tech"),
    ]
    assert "NOT HELD" not in result.output


def test_a_row_at_the_top_of_a_file_without_ids_is_one_new_case(gated, baseline, capsys):
    result = run(gated, [("secret first crash", "tech"), *ROWS], BASELINE)
    gate = the_gate(result)
    assert (result.code, gate.facts["n"], gate.facts["counts"]) == (0, 100, {"new": 1})
    assert gate.cases[0].id == "case-1"
    again = accept(gated, result, capsys)
    diff = difflib.ndiff(baseline.splitlines()[1:], again.splitlines()[1:])
    assert [line[0] for line in diff if line[0] in "+-"].count("+") == 3


def test_a_narrowed_run_tells_a_moved_case_from_one_that_is_gone(gated):
    result = run(gated, ROWS[1:], BASELINE, "--limit=10")
    assert (result.code, the_gate(result).facts["counts"]) == (0, {"vanished": 1})
    assert "89 of the baseline's 100 cases of t are not judged" in result.output


def test_an_edited_text_counts_as_dropped(gated):
    result = run(gated, [("secret refund please", "billing"), *ROWS[1:]], BASELINE)
    assert (result.code, the_gate(result).facts["counts"]) == (0, {"edited": 1})
    assert "DROPPED 1 of" in result.output


def test_dropping_the_cases_that_broke_makes_no_pass(gated):
    assert the_gate(run(gated, ROWS, BASELINE, MARGIN, broken=ROWS[:8])).verdict == "inconclusive"
    result = run(gated, ROWS[8:], BASELINE, MARGIN, "--stop-early", broken=ROWS[:8])
    assert (result.code, the_gate(result).verdict) == (1, "invalid")
    assert "the pass may rest on dropping 8 of the baseline's cases" in result.output


def test_dropping_hard_cases_is_said_beside_the_threshold_that_it_meets(gated, monkeypatch, capsys):
    gated.write("bars.toml", '[[threshold]]\nmetric = "accuracy"\nmin = 0.99')
    result = run(gated, ROWS[:-4], BASELINE, "--thresholds=bars.toml", "--job-summary=s.md")
    said = "of which it had 4 wrong: that alone takes its accuracy from 96.00% to 100.00%"
    for gate in result.bundle.manifest().gates:
        assert any(note.is_warning and said in note.text for note in gate.notes)
    assert said in (gated.folder / "s.md").read_text()
    monkeypatch.chdir(gated.folder)
    assert command(capsys, "verify", result.bundle.run_id)[0] == 0
    words = ("accept", result.bundle.run_id, "--reason=x", "--output=main.baseline.jsonl")
    after = command(capsys, *words)[1].partition("against the baseline that it replaces: ")[2]
    assert (after.startswith("4 vanished"), said in " ".join(after.split())) == (True, True)


def test_stopping_early_follows_cases_that_have_moved(gated):
    rows = [("secret first crash", "tech"), *reversed(ROWS)]
    result = run(gated, rows, BASELINE, MARGIN, "--stop-early", broken=ROWS[:96])
    assert (the_gate(result).verdict, len(result.rows) < 60) == ("fail", True)


@pytest.mark.parametrize("is_asked", [False, True])
def test_a_reviewer_sees_each_broken_case(gated, is_asked, monkeypatch, capsys):
    options = [BASELINE, MARGIN, "--job-summary=s.md", *["--job-summary-text"] * is_asked]
    result = run(gated, ROWS, *options, "--junitxml=j.xml", broken=ROWS[:30])
    said = "broken: t case-3: was 'billing', is 'tech'; the label is 'billing'"
    summary = (gated.folder / "s.md").read_text()
    assert f"{said}\n      line 4: secret refund 2\n" in result.output
    assert (said in summary, "secret" in summary) == (True, is_asked)
    for path in (result.bundle.manifest_path, gated.folder / "j.xml"):
        assert "secret" not in path.read_text()

    monkeypatch.chdir(gated.folder)
    assert command(capsys, "show", "--gate-cases", "--csv=cases.csv")[0] == 0
    lines = list(csv.DictReader((gated.folder / "cases.csv").read_text().splitlines()))
    assert [line["text"] for line in lines] == [text for text, _ in ROWS[:30]]
    assert {(line["label"], line["before"], line["after"]) for line in lines} == {
        ("billing", "billing", "tech")
    }


def test_extraction_is_gated_and_compared_by_its_fields(project, monkeypatch, capsys):
    """Fewer documents are wholly right, and far more fields."""
    gold = {name: name.upper() for name in "abcde"}
    rows = [{"id": f"d{n}", "prompt": f"Invoice {n}", "fields": gold} for n in range(60)]
    project.write_rows("bills.jsonl", rows)

    def extracted(label, right, *options):
        replies = [
            {k: v if at < right(n) else "x" for at, (k, v) in enumerate(gold.items())}
            for n in range(60)
        ]
        said = [{"id": f"d{n}", "reply": json.dumps(each)} for n, each in enumerate(replies)]
        project.write_rows(f"{label}.jsonl", said)
        words = ("--cases=bills.jsonl", "--backend=replay", f"--model={label}.jsonl")
        return project.run(*words, f"--label={label}", *options)

    old = extracted("old", lambda n: 5 * (n % 2))
    options = (f"--baseline={old.bundle.manifest_path}", "--margin=5", "--stop-early")
    new = extracted("new", lambda n: 4, *options)
    gate = the_gate(new)
    assert (new.code, gate.facts["score"], len(new.rows)) == (0, "mean_score", 60)
    assert gate.facts["value"] == pytest.approx(new.metric("field_accuracy") - 0.5) == 0.3

    monkeypatch.chdir(project.folder)
    tables = json.loads(command(capsys, "compare", "old", "new", "--format=json", "--bar=70")[1])
    main, other = tables["paired"]
    assert (main["reading"], main["difference"]) == ("better", pytest.approx(0.3))
    assert (other["reading"], other["difference"]) == ("not the main score", -0.5)
    assert [line["verdict"] for line in tables["series"]] == ["miss", "met"]
    assert [line["main_score"] for line in tables["totals"]] == pytest.approx([0.5, 0.8])
    assert len(tables["changes"]) == main["fixed"] + main["broken"] == len(gate.cases)
