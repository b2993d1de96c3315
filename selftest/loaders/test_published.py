"""Public sets, as they are published. Each gold is read here a second time, with no loader."""

import ast
import csv
import json
from collections import Counter

import pytest

from benchproof import load_cases
from benchproof.core.chat_cases import CheckedCase, TextChoiceCase
from benchproof.core.settings import RunSettings
from benchproof.suites.intents.suite import BANKING77, CLINC150


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_gsm8k(public_data):
    path = public_data / "gsm8k/test.jsonl"
    golds = [int(row["answer"].split("#### ")[1].replace(",", "")) for row in rows_of(path)]
    assert ([case.answer for case in load_cases(path)], len(golds)) == (golds, 1319)


@pytest.mark.parametrize("language", ["de", "ja"])
def test_mgsm(public_data, language):
    path = public_data / f"mgsm/mgsm_{language}.tsv"
    cases = load_cases(path, columns="question,answer", answer_form="whole")
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    assert len(cases) == 250
    for case, (question, answer) in zip(cases, rows, strict=True):
        assert case.prompt.startswith(question.strip())
        assert case.answer == int(answer.replace(",", ""))


def test_bbh(public_data):
    kinds = Counter()
    for path in (public_data / "bbh").glob("*.json"):
        examples = json.loads(path.read_text())["examples"]
        for case, row in zip(load_cases(path), examples, strict=True):
            gold = case.checks["answer"][0] if isinstance(case, CheckedCase) else str(case.answer)
            assert row["target"].lower() in (gold.lower(), f"({gold.lower()})")
            assert case.prompt.startswith(row["input"].rstrip())
            kinds[type(case).__name__] += 1
    assert (kinds.total(), kinds["NumberCase"]) == (6511, 500)


def test_the_mmlu_sheets(public_data):
    paths = sorted((public_data / "mmlu-redux").glob("*.csv"))
    assert len(paths) == 6
    for path in paths:
        encoding = "mac-roman" if "scenarios" in path.name else "utf-8-sig"
        cases = load_cases(path, label_column="answer", answer_form="0-based", encoding=encoding)
        with path.open(encoding=encoding, newline="") as file:
            separator = file.readline()[len("question")]
            rows = list(csv.reader(file, delimiter=separator))
        assert len(cases) == 100
        for case, (_, choices, answer, *_) in zip(cases, rows, strict=True):
            assert isinstance(case, TextChoiceCase)
            assert case.answer == "ABCD"[int(answer)]
            assert [*case.texts] == [" ".join(each.split()) for each in ast.literal_eval(choices)]


def test_mbpp(public_data, project):
    path = public_data / "mbpp/mbpp.jsonl"
    cases, rows = load_cases(path), rows_of(path)
    assert [case.id for case in cases] == [str(n) for n in range(1, 975)]
    for case, row in zip(cases, rows, strict=True):
        for test in row["test_list"]:
            assert test.strip() in case.prompt
            assert test.strip() in case.tests
    # They define a built-in name, need their setup, and pass a type.
    project.write_rows("some.jsonl", [rows[n - 1] for n in (126, 367, 533)])
    assert project.run("--cases=some.jsonl", "--backend=oracle").metric("accuracy") == 1


def test_banking77(public_data):
    with (public_data / "banking77/test.csv").open(newline="") as file:
        rows = [(row["text"].strip(), row["category"]) for row in csv.DictReader(file)]
    cases = BANKING77.load(RunSettings(shots=2)).cases
    assert [(case.state, case.label) for case in cases] == rows
    question = cases[0].question
    assert (len(cases), len(question.options), len(question.examples)) == (3080, 77, 2)


def test_clinc150(public_data):
    splits = json.loads((public_data / "clinc150/data_full.json").read_text())
    cases = CLINC150.load(RunSettings(shots=3)).cases
    assert [[case.state, case.label] for case in cases] == splits["test"] + splits["oos_test"]
    question = cases[0].question
    assert (len(cases), len(question.options), len(question.examples)) == (5500, 151, 3)
    assert all([*each] in splits["train"] + splits["oos_train"] for each in question.examples)


def test_the_intent_suites_run_only_when_named(project_with_data):
    assert not any(suite.is_selected(RunSettings()) for suite in (BANKING77, CLINC150))
    result = project_with_data.run("--suite=banking77,clinc150", "--limit=10", "--backend=oracle")
    suites = result.manifest["suites"].values()
    assert [suite["metrics"]["accuracy"]["value"] for suite in suites] == [1, 1]
