"""Runs that ask about the same items in other words, or with other shots."""

import json
from pathlib import Path

import pytest

from benchproof import BadInput, evaluate
from benchproof.backends import Capabilities
from benchproof.cli import main

CASES = "text,label\nrefund please,billing\nit crashed,tech\nblack screen,tech\n"
TRAINING = "text,label\nmy invoice,billing\nan error,tech\nwrong price,billing\n"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.csv").write_text(TRAINING)


class Copycat:
    """It answers as its last example did."""

    capabilities = Capabilities(examples=True)

    def decide(self, state, question):
        return question.examples[-1].label if question.examples else "tech"


def run(label, cases=CASES, model="mock", **options):
    Path("cases.csv").write_text(cases)
    return evaluate(model, "cases.csv", label=label, quiet=True, **options)


def compared(capsys):
    capsys.readouterr()
    assert main(["compare", "one", "two", "--format=json"]) == 0
    tables = json.loads(capsys.readouterr().out)
    prompts = [line for line in tables["differences"] if line["kind"] == "prompts"]
    return tables, {line["what"]: (line["before"], line["after"]) for line in prompts}


def test_another_question_is_paired_and_named_but_an_edited_case_is_not(capsys):
    run("one", question="Which team?")
    edited = CASES.replace("crashed,tech", "crashed,billing").replace("black", "blue")
    run("two", edited, question="Who answers?")
    tables, prompts = compared(capsys)
    assert [(line["shared"], line["changed"]) for line in tables["overlap"]] == [(1, 2)]
    assert prompts["cases wording of 1 case"] == ("Which team?", "Who answers?")
    assert "the wording differs on 1 case" in tables["paired"][0]["marks"]
    assert main(["report", "one", "two", "--without-cases", "--output=page.html"]) == 0
    assert "Who answers?" not in Path("page.html").read_text()


def test_other_options_make_another_task(capsys):
    run("one", question="Which team?")
    run("two", question="Who answers?", options=["billing", "sales", "tech"])
    assert compared(capsys)[0]["overlap"][0]["shared"] == 0


def test_an_item_that_fails_in_one_wording_still_counts_against_it(capsys):
    def fragile(state, question):
        assert "screen" not in state
        return "tech"

    run("one", question="Which team?")
    run("two", model=fragile, question="Who answers?")
    assert [line["items"] for line in compared(capsys)[0]["paired"]] == [2, 3]


def test_chat_rows_pair_across_a_request_and_shots(capsys):
    sums = "question,answer\nWhat is 1 + 1?,2\nWhat is 0 + 3?,3\nWhat is 2 + 2?,4\n"
    Path("train.csv").write_text("question,answer\nWhat is 5 + 5?,10\n")
    run("one", sums)
    edited = sums.replace("2 + 2", "3 + 1")
    run("two", edited, question="Think first.", shots=1, shots_from="train.csv")
    tables, prompts = compared(capsys)
    assert tables["overlap"][0]["shared"] == 2
    assert prompts["cases wording of 2 cases"] == (None, "Think first.")
    assert prompts["cases shots.count"] == (None, 1)


def test_shots_are_paired_named_and_held_to(capsys):
    options = {"model": Copycat(), "checkpoint": "first", "shots_from": "train.csv"}
    run("one", shots=0, **options)
    second = run("two", shots=3, **options)
    assert {len(row.calls[0].request["examples"]) for row in second.rows} == {3}
    tables, _ = compared(capsys)
    assert tables["paired"][0]["items"] == 3
    assert "the shots differ" in tables["paired"][0]["marks"]
    assert main(["verify", second.manifest.run_id]) == 0

    Path("train.csv").write_text(TRAINING.replace("my invoice", "my bill"))
    with pytest.raises(BadInput, match="its shots differ"):
        run("two", shots=3, resume=second.manifest.run_id, **options)
    main(["verify", second.manifest.run_id])
    assert "the shots here differ" in capsys.readouterr().out


def test_nothing_pretends_to_have_used_shots():
    blind = run("one", model=lambda state, question: "tech", shots=1, shots_from="train.csv")
    assert {row.outcome for row in blind.rows} == {"unsupported"}
    with pytest.raises(BadInput, match="has no examples to show"):
        evaluate("mock", "triage", shots=1, quiet=True)
    with pytest.raises(BadInput, match="3 repeat a case"):
        run("one", shots=1, shots_from="cases.csv")
