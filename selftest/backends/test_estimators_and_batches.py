import asyncio
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchproof import BadInput, Question, Unsupported, evaluate
from benchproof.backends.custom.estimator import Estimator
from benchproof.core.decisions import DecisionRequest
from benchproof.core.settings import ModelSettings

TEXTS = ["refund my order", "the app crashes", "refund the fee", "screen crashes", "a refund"]
TEAMS = ["billing", "tech", "billing", "tech", "billing"]
ASKED = [*TEXTS, "refund, it crashes", "hello"]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fitted(labels=TEAMS, head=None):
    return make_pipeline(TfidfVectorizer(), head or LogisticRegression(C=10)).fit(TEXTS, labels)


def rows(labels=TEAMS):
    gold = [*labels, labels[1], labels[1]]
    return [{"id": n, "text": t, "label": gold[n]} for n, t in enumerate(ASKED)]


def run(model, cases=None, **options):
    return evaluate(model, cases or rows(), quiet=True, **options)


def in_order(result):
    return sorted(result.rows, key=lambda row: row.id)


def answers(result):
    return [row.grades[0].answer for row in in_order(result)]


def remarks(result):
    return [remark.text for remark in result.manifest.backend.remarks]


@pytest.mark.parametrize(
    ("first", "second"),
    [("tech", "billing"), (10, 2), (1, 0), (True, False), (2.0, 7.0), (np.int8(3), np.int8(1))],
)
def test_each_class_gets_its_own_probability_whatever_its_type(first, second):
    labels = [first if team == "tech" else second for team in TEAMS]
    model = fitted(labels)
    result = run(model, rows(labels))
    gold = [list(model.classes_).index(row["label"]) for row in rows(labels)]
    grades = [row.grades[0] for row in in_order(result)]
    assert [grade.probabilities[grade.gold] for grade in grades] == pytest.approx(
        model.predict_proba(ASKED)[range(len(ASKED)), gold]
    )
    assert result.metrics["accuracy"].value == model.score(ASKED, model.classes_[gold])
    assert remarks(result) == ["predict_proba"]


def test_numbered_classes_are_never_matched_to_names_by_position():
    result = run(fitted([0, 1, 0, 1, 0]))
    assert {(row.outcome, row.reason) for row in result.rows} == {("unsupported", "labels")}


@pytest.mark.parametrize("labels", [TEAMS, ["no", "yes", "no", "yes", "no"]])
def test_a_model_with_a_threshold_of_its_own_is_graded_on_what_it_predicts(labels):
    model = fitted(labels, FixedThresholdClassifier(LogisticRegression(C=10), threshold=0.01))
    result = run(model, rows(labels))
    assert answers(result) == list(model.predict(ASKED)) == [labels[1]] * len(ASKED)
    differ = sum(model.predict_proba(ASKED).argmax(1) == 0)
    assert f"{differ} from predict, against the likeliest label" in remarks(result)


def test_a_model_without_probabilities_has_answers_and_no_calibration():
    model = fitted(head=LinearSVC())
    result = run(model)
    assert answers(result) == list(model.predict(ASKED))
    assert (result.metrics["brier"].value, remarks(result)) == (None, ["predict"])


def test_a_model_that_was_fitted_on_a_frame_gets_its_columns():
    def frame(texts):
        return pd.DataFrame({"body": texts, "size": [len(text) for text in texts]})

    columns = make_column_transformer((TfidfVectorizer(), "body"), remainder="passthrough")
    model = make_pipeline(columns, LogisticRegression()).fit(frame(TEXTS), TEAMS)
    question = Question.choice("?", ["billing", "tech"]).wire()
    cases = [
        {"id": f"{n}", "state": state, "questions": {"q": question}, "labels": {"q": "tech"}}
        for n, state in enumerate([*({"size": len(t), "body": t} for t in ASKED), "mere text"])
    ]
    *scored, text = in_order(run(model, cases))
    assert [row.grades[0].probabilities["tech"] for row in scored] == pytest.approx(
        model.predict_proba(frame(ASKED))[:, 1]
    )
    assert (text.outcome, "'body'" in text.message) == ("unsupported", True)


def test_what_is_no_fitted_choice_is_refused():
    with pytest.raises(BadInput, match="fit it first"):
        run(make_pipeline(TfidfVectorizer(), LogisticRegression()))
    several = fitted(np.eye(3, dtype=int)[[0, 1, 2, 0, 1]], KNeighborsClassifier())
    with pytest.raises(BadInput, match="several outputs"):
        run(several)


def test_a_class_that_was_never_trained_is_missed_unless_it_may_be_misspelt():
    result = run(fitted(), [*rows(), {"id": 7, "text": "refund my order", "label": "oos"}])
    last = in_order(result)[-1]
    assert (last.reason, last.grades[0].probabilities["oos"]) == ("mismatch", 0)
    assert "NO CLASS 'oos'" in remarks(result)
    renamed = run(fitted(["bills", "tech", "bills", "tech", "bills"]))
    assert {row.outcome for row in renamed.rows} == {"unsupported"}


def test_a_multi_label_model_rates_the_label_that_is_asked_about():
    marks = np.array([[1, 0], [0, 1], [1, 1], [0, 1], [1, 0]])
    model = fitted(marks, OneVsRestClassifier(LogisticRegression()))
    model[-1].classes_ = np.array(["money", "app"])
    backend = Estimator(model, ModelSettings())
    question = replace(Question.noul("?"), label="app")
    decision = asyncio.run(backend.decide(DecisionRequest(TEXTS[0], question)))
    assert decision.distribution["yes"] == model.predict_proba(TEXTS[:1])[0, 1]
    assert {row.outcome for row in run(model).rows} == {"unsupported"}


def test_a_pickle_is_loaded_only_when_its_loader_is_named(project):
    joblib.dump(fitted(), "teams.joblib")
    pd.DataFrame(rows()).to_csv("cases.csv", index=False)
    refused = project.run("--cases=cases.csv", "--model=teams.joblib")
    assert (refused.bundles, "--backend=joblib:load" in refused.output) == ([], True)
    result = project.run("--cases=cases.csv", "--model=teams.joblib", "--backend=joblib:load")
    assert result.metric("accuracy") == fitted().score(ASKED, [row["label"] for row in rows()])
    assert "(predict_proba)" in result.output
    assert "model" in result.manifest["backend"]["files_sha256"]
    assert project.benchproof("verify", result.bundle.manifest_path).code == 0


def team(text):
    return "billing" if "refund" in text else "tech"


@pytest.mark.parametrize("form", [list, np.array, iter, pd.Series, pd.get_dummies])
def test_a_batch_function_gets_the_cases_in_order(form):
    seen = []

    def route(states, question, seeds):
        seen.append((states, len(set(seeds))))
        given = form([team(state) for state in states])
        return given.astype(float) if form is pd.get_dummies else given

    result = run(route)
    assert answers(result) == [team(text) for text in ASKED]
    assert [state for states, _ in seen for state in states] == ASKED
    assert len(seen) < len(ASKED)
    assert all(len(states) == seeds for states, seeds in seen)


def test_a_batch_has_one_question_and_no_more_cases_than_the_concurrency():
    sizes = []

    async def last(states, question):
        sizes.append(len(states))
        await asyncio.sleep(0.01)
        assert {state[0] for state in states} == {question.instructions}
        return [question.options[-1]] * len(states)

    cases = [
        {
            "id": f"{word}{n}",
            "state": f"{word}{n}",
            "questions": {"q": Question.choice(word, ["x", word]).wire()},
            "labels": {"q": word},
        }
        for n in range(6)
        for word in "ab"
    ]
    assert run(last, cases, concurrency=6).metrics["accuracy"].value == 1
    assert max(sizes) == 3


def test_a_fault_in_a_batch_falls_on_the_case_that_causes_it():
    def route(states, question):
        if "hello" in states:
            raise Unsupported("context", "too short")
        return [team(state) if "fee" not in state else 1 / 0 for state in states]

    outcomes = [row.outcome for row in in_order(run(route))]
    assert outcomes == ["correct", "correct", "error", "correct", "correct", "wrong", "unsupported"]


@pytest.mark.parametrize(
    "answer", [lambda texts: ["tech"] * (len(texts) + 1), lambda texts: dict.fromkeys(texts)]
)
def test_answers_that_cannot_be_matched_to_their_cases_are_errors(answer):
    result = run(lambda states, question: answer(states))
    assert {row.outcome for row in result.rows} == {"error"}
    assert "an answer for each" in result.rows[0].message


def test_rows_of_unnamed_probabilities_are_held_to_the_options_order():
    model = fitted()

    def route(states, question):
        return model.predict_proba(states)

    assert answers(run(route, options=["billing", "tech"])) == list(model.predict(ASKED))
    assert {row.outcome for row in run(route, options=["tech", "billing"]).rows} == {"error"}


def test_a_batch_that_hangs_is_stopped():
    async def stuck(states, question):
        await asyncio.Event().wait()

    assert "--timeout" in run(stuck, timeout=0.05).rows[0].message


def test_a_batch_of_conversations():
    sizes = []

    def double(conversations):
        sizes.append(len(conversations))
        return [str(2 * int(turns[-1].content.split()[1])) for turns in conversations]

    cases = [{"id": f"{n}", "prompt": f"Double {n} please", "answer": 2 * n} for n in range(5)]
    assert run(double, cases).metrics["accuracy"].value == 1
    assert max(sizes) > 1
