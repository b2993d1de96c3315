import random

import numpy as np
import pytest
from sklearn import metrics as peer
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import MultiLabelBinarizer

from benchproof import read_run
from benchproof.records import as_row
from benchproof.stats.answers import Item
from benchproof.stats.f1 import Labelled, label_scores, macro_scores
from benchproof.stats.labels import Questions
from selftest.bundles import command, item, store
from selftest.stats.builders import (
    answered,
    asking,
    classified,
    column,
    invalid,
    metrics,
    noisy,
    row,
    summary,
    values,
)

approx = pytest.approx


def scores_of(rows):
    [asked] = Questions(map(as_row, rows)).found()
    return label_scores(asked.samples)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(5))
def test_every_figure_is_scikit_learns(seed):
    rows = list(noisy(seed, "abcdef", never_gold="e", never_chosen="f"))
    for each in rows[:20]:
        each["grades"][0] |= {"correct": False, "answer": None, "probabilities": None}
        each["outcome"] = "wrong"
    gold, chosen = column(rows, "gold"), [each or "?" for each in column(rows, "answer")]
    got = values([*rows, row("u", "unsupported"), row("x", "error")])
    labels = list("abcdef")
    assert got["macro_f1"] == approx(peer.f1_score(gold, chosen, labels=labels, average="macro"))
    assert got["balanced_accuracy"] == approx(peer.balanced_accuracy_score(gold, chosen))
    assert got["majority_accuracy"] == approx(DummyClassifier().fit(gold, gold).score(gold, gold))
    assert "auc" not in got
    wanted = peer.precision_recall_fscore_support(gold, chosen, labels=labels, zero_division=np.nan)
    for name, figures in zip(("precision", "recall", "f1"), wanted, strict=False):
        found = [each[name] for each in scores_of(rows).values()]
        assert [each.value for each in found] == [
            None if np.isnan(f) else approx(f) for f in figures
        ]
        assert all(each.low <= each.value <= each.high for each in found if each.n)


def test_any_two_labels_have_an_auc():
    rows = list(noisy(0, ["spam", "ham"]))
    odds = [each["spam"] for each in column(rows, "probabilities")]
    assert values(rows)["auc"] == approx(peer.roc_auc_score(column(rows, "gold"), odds))


@pytest.mark.parametrize("never_chosen", [["oos"], []])
def test_an_out_of_scope_label_has_a_recall_and_confidence_detects_it(never_chosen):
    rows = list(noisy(1, ["a", "oos", "b"], never_chosen=never_chosen))
    gold, chosen = (np.array(column(rows, name)) == "oos" for name in ("gold", "answer"))
    in_scope = np.where(chosen, 0, column(rows, "confidence"))
    assert values(rows)["out_of_scope_recall"] == approx(peer.recall_score(gold, chosen))
    assert values(rows)["out_of_scope_auc"] == approx(peer.roc_auc_score(gold, -in_scope))


def test_cases_with_several_labels_are_scored_as_in_scikit_learn():
    rng, among = random.Random(0), list("abcde")
    gold, chosen = ([rng.sample("abcd", rng.randint(0, 3)) for _ in range(80)] for _ in "gc")
    grades = [
        {"grader": "label_set", "correct": {*g} == {*c}, "gold": g, "answer": c, "among": among}
        for g, c in zip(gold, chosen, strict=True)
    ]
    got = values([row(n, each["correct"], grades=[each]) for n, each in enumerate(grades)])
    tables = [*map(MultiLabelBinarizer(classes=among).fit_transform, (gold, chosen))]
    for kind in ("micro", "macro"):
        wanted = peer.f1_score(*tables, average=kind, zero_division=np.nan)
        assert got[f"{kind}_f1"] == approx(wanted)
    assert not got.keys() & {"majority_accuracy", "balanced_accuracy"}


def test_repeats_do_not_narrow_an_interval_and_groups_widen_it():
    def widths(rows):
        found = [metrics(rows)["macro_f1"], *(m.to_json() for m in scores_of(rows)["a"].values())]
        return np.array([each["high"] - each["low"] for each in found])

    rows = list(noisy(2, "abc", 120))
    assert widths([each | {"sample": n} for each in rows for n in range(3)]) == approx(widths(rows))
    copies = [each | {"id": f"{each['id']}-{n}"} for each in rows for n in range(3)]
    grouped = [each | {"group": each["id"].split("-")[0]} for each in copies]
    assert all(widths(grouped) > 1.5 * widths(copies))


@pytest.mark.parametrize(("sizes", "n"), [([9, 1], 100), ([1] * 5, 50), ([1] * 30, 300)])
def test_coverage_of_the_intervals(sizes, n):
    rng, k = np.random.default_rng(0), len(sizes)
    confusion = np.full((k, k), 0.2 / (k - 1))
    np.fill_diagonal(confusion, 0.8)
    joint = confusion * np.array(sizes)[:, None] / sum(sizes)
    f1 = 2 * joint.diagonal() / (joint.sum(0) + joint.sum(1))
    held = []
    for _ in range(200):
        cells = rng.choice(k * k, n, p=joint.ravel()).tolist()
        drawn = [Labelled(Item(i, None, None), [c // k], [c % k]) for i, c in enumerate(cells)]
        last = label_scores(s for s in drawn if k - 1 in (*s.gold, *s.chosen))[k - 1]["f1"]
        means = macro_scores(drawn)
        pairs = [(means["f1"], f1.mean()), (means["recall"], 0.8), (last, f1[-1])]
        held.append([found.low <= true <= found.high for found, true in pairs])
    print(sizes, n, np.mean(held, axis=0))
    assert np.mean(held, axis=0).min() >= 0.92


def test_labels_of_different_questions_are_never_averaged():
    mostly_ham = [("ham", "ham")] * 9 + [("spam", "spam")]
    mostly_spam = [("spam", "spam")] * 9 + [("ham", "ham")]
    first = answered(mostly_ham, **asking("Is it spam?", "x"))
    same = values(first + answered(mostly_spam, start=10, **asking("Is it spam?", "y")))
    assert (same["macro_f1"], same["majority_accuracy"]) == (1, 0.5)
    other = values(first + answered(mostly_spam, start=10, **asking("Is the reply spam?", "y")))
    assert ("macro_f1" in other, other["majority_accuracy"]) == (False, 0.9)


def test_what_is_no_classification_has_none_of_these_figures():
    own_options = [classified(n, {f"x{n}": 1, f"y{n}": 0}, f"x{n}") for n in range(30)]
    chains = answered([("ham", "ham"), ("spam", "ham")] * 5)
    chains[0]["grades"] *= 2
    for rows in (own_options, chains):
        assert not values(rows).keys() & {"macro_f1", "majority_accuracy", "auc"}
    with_others = values([*noisy(0, "ab"), row("text")])
    assert ("macro_f1" in with_others, "majority_accuracy" in with_others) == (True, False)


def test_a_manifest_does_not_grow_with_the_labels():
    few, many = (summary(noisy(0, [f"label {n}" for n in range(k)])) for k in (3, 40))
    assert few["metrics"].keys() == many["metrics"].keys()
    assert "label 1" not in str(many)


def shown(folder, capsys, rows):
    path = store(folder, "a", [item(each["id"]) | each for each in rows]).manifest_path
    assert command(capsys, "report", path, f"--output={folder / 'a.html'}")[0] == 0
    return command(capsys, "show", path)[1], (folder / "a.html").read_text()


def test_a_model_that_always_says_ham_is_not_above_chance(tmp_path, capsys):
    rows = answered([("ham", "ham")] * 170 + [("spam", "ham")] * 30)
    text, page = shown(tmp_path, capsys, rows)
    assert "SAME ANSWER every time" in text
    assert "s: not clearly above always giving the commonest label" in text
    assert "Above chance" not in page
    assert all(each in page for each in ("not clearly above the commonest label", "SAME ANSWER"))


def test_a_model_that_reads_is_above_the_commonest_label(tmp_path, capsys):
    rows = answered([("ham", "ham")] * 170 + [("<b>", "<b>")] * 30, ("ham", "<b>"))
    text, page = shown(tmp_path, capsys, rows)
    assert not any(each in text + page for each in ("SAME ANSWER", "not clearly"))
    assert all(
        each in page for each in ("Above chance", "<bdi>&lt;b&gt;</bdi></a></td>", "100.0 (89-100)")
    )


def test_no_answer_at_all_is_not_the_same_answer():
    found = metrics([*map(invalid, range(9))])["majority_accuracy"]
    assert "same_answer" not in found


def test_each_label_is_shown_within_80_columns_and_is_given_to_python(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setenv("COLUMNS", "80")
    long = "balance_not_updated_after_cheque_or_cash_deposit"
    rows = answered([("ham", "ham")] * 1000 + [(long, "ham"), (long, long)], ("ham", long))
    path = store(tmp_path, "a", rows).manifest_path
    lines = command(capsys, "show", path, "--labels")[1].partition("s: labels")[2].splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[2] == long
    assert lines[3].split()[:4] == ["2", "100.0", "(21-100)", "50.0"]
    assert read_run(path).labels()[long]["recall"].value == 0.5
