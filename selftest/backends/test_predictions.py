"""Predictions that sit in a column, and the mistakes that `show` lists of them."""

import csv
from pathlib import Path

import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from benchproof import BadInput, evaluate
from benchproof.cli import main
from benchproof.render.mistakes import mistakes_of

CASES = "id,text,label\na,Win cash,spam\nb,Lunch?,ham\nc,Free prize,spam\nd,See you,ham\n"
OWN = (
    "Exported today\n\n"
    "text,label,pred,sure,p_spam\n"
    'Win cash,spam,Spam,90%,0.9\n"Lunch\nat one?",ham,spam,"0,6",0.6\n'
    "=1+1 free,spam,ham,0.8,0.2\nSee you,ham,ham,0.7,0.3\n"
)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def score(cases, predictions=None, **options):
    Path("cases.csv").write_text(cases)
    if predictions:
        Path("predictions.csv").write_text(predictions)
    options.setdefault("prediction_column", "pred")
    return evaluate(predictions and "predictions.csv", "cases.csv", quiet=True, **options)


def figures(run):
    return {name: metric.value for name, metric in run.manifest.suites["cases"].metrics.items()}


def outcomes(run):
    return {row.id: row.outcome for row in run.rows}


def test_a_column_is_a_models_and_has_no_figure_that_it_does_not_hold(capsys):
    run = score(OWN)
    found = figures(run)
    assert found["accuracy"] == 0.5
    assert [found.get(name) for name in ("brier", "ece", "nll", "auc", "latency_p50_ms")] == [
        None
    ] * 5
    assert main(["verify", run.manifest.run_id]) == 0
    assert main(["show"]) == 0
    assert "NOT A MODEL" not in capsys.readouterr().out


def test_a_confidence_gives_only_the_figures_of_the_chosen_label():
    found = figures(score(OWN, confidence_column="sure"))
    assert found["top_brier"] == pytest.approx((0.1**2 + 0.6**2 + 0.8**2 + 0.3**2) / 4)
    assert (found["brier"], found["nll"]) == (None, None)


def test_one_probability_of_two_labels_is_a_distribution():
    found = figures(score(OWN, probability_columns="p_*"))
    assert found["nll"] == pytest.approx(metrics.log_loss([1, 0, 1, 0], [0.9, 0.6, 0.2, 0.3]))


def test_the_prediction_stands_where_a_threshold_overruled_the_likeliest_side():
    cases = "text,label,pred,p_yes\nx,yes,yes,0.3\ny,no,no,0.1\n"
    assert figures(score(cases, probability_columns="p_*"))["accuracy"] == 1


def test_levels_are_read_on_the_scale_of_the_labels():
    run = score("text,label,pred\nx,1,0\ny,2,2\nz,3,2\nw,3,3\n", question_type="score")
    assert [*outcomes(run).values()] == ["wrong", "correct", "wrong", "correct"]


@pytest.mark.parametrize(
    "predictions",
    [
        "id,pred\nd,ham\nb,spam\nz,ham\na,spam\nc,\n",
        "message,pred\nSee you,ham\nLunch?,spam\nWin  cash,spam\nWin cash,spam\n",
    ],
)
def test_another_file_is_matched_by_id_or_text_and_a_gap_is_an_error(predictions):
    found = outcomes(score(CASES, predictions))
    assert found == {"a": "correct", "b": "wrong", "c": "error", "d": "correct"}


@pytest.mark.parametrize(
    ("predictions", "options", "said"),
    [
        ("pred,n\nspam,1\nham,2\nspam,3\nham,4\n", {}, "has the id or the text of a case"),
        ("id,text,pred\na,Lunch?,ham\nb,Win cash,spam\n", {}, "has the text of another case"),
        ("id,text,pred\na,Hello,ham\nb,Bye,spam\n", {}, "ids with other texts"),
        ("text,pred\nLunch?,ham\nLunch?,spam\n", {}, "same text and another prediction"),
        ("id,pred,c\na,spam,93\n", {"confidence_column": "c"}, "'93' is no probability"),
        ("id,pred,spam,ham\na,spam,0.9,0.9\n", {"probability_columns": "*"}, "sum to 1.8"),
        ("id,pred\na,spam\n", {"samples": 2}, "one prediction a case"),
        (None, {"prediction_column": "label"}, "is the column of labels"),
    ],
)
def test_nothing_is_guessed(predictions, options, said):
    with pytest.raises(BadInput, match=said):
        score(CASES, predictions, **options)


def test_several_labels_score_as_in_scikit_learn():
    pairs = [("a;b", "a"), ("b", "b;c"), ("", ""), ("c", "c"), ("a;c", "b"), ("a", "a")]
    rows = "".join(f"text {n},{gold},{given}\n" for n, (gold, given) in enumerate(pairs))
    run = score(f"text,label,pred\n{rows}", label_separator=";")
    binarizer, found = MultiLabelBinarizer(classes=["a", "b", "c"]), figures(run)
    gold, given = (
        binarizer.fit_transform([{*pair[side]} - {";"} for pair in pairs]) for side in (0, 1)
    )
    assert found["accuracy"] == metrics.accuracy_score(gold, given)
    for average in ("micro", "macro"):
        wanted = metrics.f1_score(gold, given, average=average)
        assert found[f"{average}_f1"] == pytest.approx(wanted)
    assert main(["verify", run.manifest.run_id]) == 0
    assert (
        figures(evaluate("oracle", "cases.csv", label_separator=";", quiet=True))["micro_f1"] == 1
    )


def test_json_rows_hold_lists_and_numbers_as_they_are():
    rows = [
        {"text": "x", "labels": ["a", "b"], "pred": ["b"], "p_a": 0.25, "p_b": 1},
        {"text": "y", "labels": [], "pred": [], "p_a": 1e-7, "p_b": 0},
        {"text": "z", "labels": [], "pred": None, "p_a": 0, "p_b": 0},
    ]
    run = evaluate(None, rows, prediction_column="pred", probability_columns="p_*", quiet=True)
    assert [*outcomes(run).values()] == ["wrong", "correct", "error"]
    assert [(m.label, m.answer, m.confidence) for m in mistakes_of(run.rows)] == [
        ("a, b", "b", 0.75)
    ]


def test_mistakes_come_by_confidence_with_their_lines_and_as_harmless_csv(capsys):
    score(OWN, confidence_column="sure")
    for _ in range(2):
        assert main(["show", "--mistakes", "--csv=mistakes.csv"]) == 0
    shown = capsys.readouterr().out
    assert "0.800  line 7: labelled spam, answered ham\n       =1+1 free\n0.600  line 5" in shown
    with open("mistakes.csv", newline="") as file:
        found = [(row["line"], row["confidence"], row["text"]) for row in csv.DictReader(file)]
    assert found == [("7", "0.8", "'=1+1 free"), ("5", "0.6", "Lunch\nat one?")]
    assert main(["show", "--mistakes", "--csv=cases.csv"]) != 0
    assert Path("cases.csv").read_text() == OWN


def test_only_columns_that_nothing_reads_are_named_as_unread(project):
    project.write("cases.csv", OWN)
    options = ("--cases=cases.csv", "--prediction-column=Pred")
    assert (
        "not read from cases.csv: sure\n"
        in project.run(*options, "--probability-columns=p_*").output
    )
    project.write("other.csv", OWN)
    said = project.run(*options, "--model=other.csv").output
    assert "not read from cases.csv: pred, sure, p_spam\n" in said
