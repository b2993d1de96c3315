import numpy as np
import pytest
from sklearn import metrics as peer

from benchproof.core.errors import BadInput
from benchproof.core.sampling import stratified_sample
from benchproof.gates.fallen_labels import FALSE_ALARMS, surely_fell
from benchproof.gates.judging import judge
from benchproof.gates.thresholds import read_bars
from benchproof.records import Metric
from benchproof.suite import Report
from selftest.bundles import command
from selftest.gates import judged
from selftest.gates.judged import accepted, gates, thresholds
from selftest.project import ticket
from selftest.stats.builders import answered, asking, column, noisy, row, stated

EVERY = {"label": "*"}
LABELS = ("card", "loan", "fraud", "unused")
ROWS = answered(
    [("card", "card")] * 8 + [("loan", "loan")] * 3 + [("loan", "card"), *[("fraud", "card")] * 2],
    LABELS,
)


def bar(folder, rows, **terms):
    [gate] = gates(folder, rows, thresholds=thresholds(terms))
    return gate


def test_a_floor_for_every_label_is_one_gate_that_names_those_under_it(tmp_path):
    gate = bar(tmp_path, ROWS, metric="recall", slice=EVERY, min=0.8)
    assert (gate["verdict"], gate["value"], gate["labels_missed"]) == ("fail", 0, 2)
    assert gate["summary"].startswith("1 of 3 labels pass; the worst is 'fraud'")
    assert [each.split(": ")[1] for each in gate["details"]] == ["'fraud'", "'loan'"]
    assert gate["notes"] == ["labels with no case here, so not judged: 'unused'"]
    assert bar(tmp_path, ROWS[:12], metric="recall", slice=EVERY, min=0.75)["verdict"] == "pass"


def test_precision_counts_the_cases_of_other_labels_and_needs_an_answer(tmp_path):
    assert (
        bar(tmp_path, ROWS, metric="precision", slice={"label": "card"}, min=0)["value"] == 8 / 11
    )
    gate = bar(tmp_path, ROWS, metric="precision", slice=EVERY, min=0.5)
    assert (gate["verdict"], "never the answer" in gate["summary"]) == ("invalid", True)
    assert (
        bar(tmp_path, ROWS, metric="f1", slice={"label": "unused"}, min=0)["verdict"] == "invalid"
    )


@pytest.mark.parametrize("lost", [row("x", "unsupported"), row("x")])
@pytest.mark.parametrize("terms", [{"metric": "recall", "slice": EVERY}, {"metric": "macro_f1"}])
def test_a_case_that_shows_no_label_counts_against_every_label(tmp_path, terms, lost):
    assert bar(tmp_path, [*ROWS, lost], **terms, min=0)["verdict"] == "invalid"
    assert bar(tmp_path, [*ROWS, lost], **terms, min=0, min_attempted=0.9)["verdict"] == "pass"


def test_each_question_has_its_own_labels(tmp_path):
    rows = answered([("ham", "ham"), ("spam", "spam")] * 9, **asking("Is it spam?", "x"))
    rows += answered([("ham", "ham"), ("spam", "ham")] * 2, start=20, **asking("The reply?", "y"))
    gate = bar(tmp_path, rows, metric="recall", slice=EVERY, min=0.8)
    assert "3 of 4 labels pass; the worst is 'spam' of y" in gate["summary"]
    assert bar(tmp_path, rows, metric="f1", slice=EVERY | {"task": "x"}, min=1)["verdict"] == "pass"
    assert "choose a task" in bar(tmp_path, rows, metric="macro_f1", min=0)["summary"]
    assert bar(tmp_path, rows, metric="macro_f1", slice={"task": "x"}, min=0)["value"] == 1


def test_a_users_own_slice_and_metric_of_these_names_keep_their_meaning(tmp_path):
    rows = [each | {"slices": {"label": "old"}} for each in ROWS]
    assert bar(tmp_path, rows, metric="accuracy", slice={"label": "old"}, min=0)["n"] == 14
    own = {"s": lambda rows: Report({"macro_f1": Metric(value=0.25, n=len(rows))})}
    bars = thresholds({"metric": "macro_f1", "min": 0.2})
    [gate] = gates(tmp_path, [row(0)], reporters=own, thresholds=bars)
    assert (gate["verdict"], gate["value"]) == ("pass", 0.25)


def test_error_and_coverage_at_a_fixed_confidence(tmp_path):
    rows = list(noisy(0, ["a", "other", "b"]))
    gold, chosen, confidence = (np.array(column(rows, n)) for n in ("gold", "answer", "confidence"))
    kept = confidence >= 0.5

    def value(metric, **terms):
        gate = bar(tmp_path, rows, metric=metric, min_confidence=0.5, min=0, **terms)
        assert gate["verdict"] == "pass"
        return pytest.approx(gate["value"])

    assert value("coverage") == kept.mean()
    assert value("error_rate") == peer.zero_one_loss(gold[kept], chosen[kept])
    wanted = peer.precision_score(gold == "a", kept & (chosen == "a"))
    assert value("precision", slice={"label": "a"}) == wanted
    wanted = peer.recall_score(gold == "other", ~kept | (chosen == "other"))
    assert value("out_of_scope_recall", slice={"label": "other"}) == wanted


@pytest.mark.parametrize("confidence", [0.6, None])
def test_a_model_that_keeps_nothing_does_not_pass_for_having_no_errors(tmp_path, confidence):
    rows = [stated(n, confidence, True) for n in range(9)]
    gate = bar(tmp_path, rows, metric="error_rate", min_confidence=0.9, max=0.05)
    assert gate["verdict"] == "invalid"


@pytest.mark.parametrize(
    ("terms", "why"),
    [
        ('metric="accuracy"\nmin=0.5\nmin_confidence=0.5', "goes with error_rate"),
        ('metric="error_rate"\nmax=5\nmin_confidence=0.5', "written 0.85"),
        ('metric="coverage"\nmin=0.5\nmin_confidence=90', "min_confidence"),
        ('metric="recall"\nmin=80\nslice={label="*"}', "written 0.85"),
    ],
)
def test_a_bar_that_cannot_be_meant_is_refused(terms, why):
    with pytest.raises(BadInput, match=why):
        read_bars(f"[[threshold]]\n{terms}".encode(), "bars.toml")


def losing(rare, **rest):
    """A baseline's rows, and those of a model that has lost the rare label."""
    common = [("ham", "ham")] * 500
    return [answered(common + [("spam", said)] * rare, **rest) for said in ("spam", "ham")]


def test_a_model_that_lost_a_label_fails_though_its_accuracy_is_within_the_margin(tmp_path):
    before, after = losing(14)
    baseline = accepted(tmp_path, before)
    [gate] = gates(tmp_path, after, baseline, margin=5)
    assert (gate["verdict"], gate["low"] > -0.05) == ("fail", True)
    assert gate["summary"].endswith("surely fell by more than the margin for 'spam'")
    assert gate["details"][0] == "recall fell: 'spam': 100.0% to 0.0% on 14 cases"
    assert gates(tmp_path, before, baseline, margin=5)[0]["verdict"] == "pass"


def test_a_lost_one_of_several_labels_fails(project):
    golds = ["card;loan", "card"] * 250 + ["card;spam"] * 14

    def run(answers, *more):
        lines = (f"t{n},{gold},{answers[n]}\n" for n, gold in enumerate(golds))
        project.write("t.csv", "".join(["text,label,guess\n", *lines]))
        words = ("--cases=t.csv", "--label-separator=;", "--prediction-column=guess")
        return project.run(*words, *more)

    project.benchproof("accept", run(golds).bundle.run_id, "--reason=first", "--output=b.jsonl")
    gating = ("--baseline=b.jsonl", "--margin=5")
    assert run(golds, *gating).code == 0
    [gate] = run([gold.removesuffix(";spam") for gold in golds], *gating).manifest["gates"]
    assert (gate["verdict"], gate["labels_fallen"], gate["low"] > -0.05) == ("fail", 1, True)
    assert gate["details"][0].startswith("recall fell: 'spam': 100.0% to 0.0% on 14")


def test_the_rules_before_labels_still_give_their_verdict(tmp_path, monkeypatch):
    before, after = losing(14)
    monkeypatch.setattr(judged, "judge", lambda *given: judge(*given, rules=2))
    assert gates(tmp_path, after, accepted(tmp_path, before), margin=5)[0]["verdict"] == "pass"


def test_a_label_lost_in_few_groups_is_named_but_is_no_proof(tmp_path):
    before, after = losing(14)
    for n, each in enumerate(after[500:]):
        each["group"] = f"g{n % 3}"
    [gate] = gates(tmp_path, after, accepted(tmp_path, before), margin=5)
    assert (gate["verdict"] != "fail", "labels_fallen" in gate) == (True, False)
    assert "RECALL IS NOW 0, on too few cases to be sure of a fall: 'spam'" in gate["notes"]


@pytest.mark.parametrize(
    ("labels", "clusters", "size", "gained"),
    [(77, 40, 1, 0), (77, 40, 1, 0.3), (2, 300, 1, 0.1), (10, 30, 4, 0.2)],
)
def test_false_alarms_when_every_label_fell_by_just_the_margin(labels, clusters, size, gained):
    rng, runs, alarms = np.random.default_rng(0), 500 if labels < 77 else 200, 0
    moves, odds = [(1, 0), (0, 1), (1, 1)], [gained + 0.05, gained, 0.95 - 2 * gained]
    for run in rng.choice(3, (runs, labels, clusters), p=odds).tolist():
        pairs = ([(c, *moves[move]) for c, move in enumerate(label)] * size for label in run)
        alarms += any(surely_fell(each, 0.05, labels) for each in pairs)
    print(labels, clusters, size, gained, alarms / runs)
    assert alarms / runs <= FALSE_ALARMS


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_has_each_label_in_proportion_and_each_task_as_before(seed):
    labels = {str(n): ["common" if n % 2 else f"rare {n % 20}"] for n in range(400)}
    members = [(id, "task", id) for id in labels]
    chosen = stratified_sample(members, 20, seed, labels)
    assert sorted(labels[id] for id in chosen) == sorted(labels[str(n)] for n in range(20))
    assert chosen < stratified_sample(members[::-1], 21, seed, labels)
    tasks = [(id, str(int(id) < 100), id) for id in labels]
    assert sum(int(id) < 100 for id in stratified_sample(tasks, 20, seed, labels)) == 5


def test_a_run_is_limited_gated_and_verified_by_label(project, capsys, monkeypatch):
    rows = [ticket(f"b{n}") for n in range(36)] + [ticket(f"t{n}", label="tech") for n in range(4)]
    project.write_rows("t.jsonl", rows)
    words = ["--cases=t.jsonl", "--backend=mock", "--limit=10", "--thresholds=bars.toml"]
    project.write("bars.toml", '[[threshold]]\nmetric="recall"\nmin=0.5\nslice={label="teck"}')
    refused = project.run(*words)
    assert (refused.code, "Did you mean" in refused.output, refused.bundles) == (4, True, [])
    project.write("bars.toml", '[[threshold]]\nmetric="recall"\nmin=0.5\nslice={label="*"}')
    result = project.run(*words)
    assert (result.code, result.metric("majority_accuracy")) == (1, 0.9)
    assert "the worst is 'tech'" in result.output
    monkeypatch.chdir(project.folder)
    code, said = command(capsys, "verify", result.bundle.run_id)
    assert (code, "data, gates" in said) == (0, True)


def test_a_limited_run_from_before_labels_were_sampled_is_resumed_and_is_a_baseline(project):
    labels = ["billing", "tech", "tech"] * 20
    project.write_rows("t.jsonl", [ticket(f"t{n}", label=each) for n, each in enumerate(labels)])
    project.write(
        "older.py",
        """
        from benchproof.plugin import selection
        selection.gold_labels = lambda case: ()
        """,
    )
    words = ["--cases=t.jsonl", "--backend=mock", "--limit=21", "--seed=2", "--samples=2"]
    older = project.run(*words, "-p", "older")
    assert project.run(*words).outcomes.keys() != older.outcomes.keys()
    for more in (f"--baseline={older.bundle.manifest_path}", f"--resume={older.bundle.run_id}"):
        again = project.run(*words, more)
        assert again.code == 0, again.output
        assert all(
            each.manifest().suites["t"].selection_sha256 == older.suite["selection_sha256"]
            for each in again.bundles
        )
