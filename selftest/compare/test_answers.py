"""Changed answers and the mean KL divergence."""

import json
import math

import numpy as np
import pytest
from scipy.stats import entropy

from benchproof.records import raw
from benchproof.stats.divergence import mean_distance
from selftest.bundles import command, item, store
from selftest.gates.test_rescoring import decision, reply
from selftest.stats.builders import call


@pytest.fixture
def answers(tmp_path, capsys):
    def compared(before, after):
        runs = [store(tmp_path, name, rows) for name, rows in [("a", before), ("b", after)]]
        words = ("compare", *(run.manifest_path for run in runs), "--table=answers")
        return json.loads(command(capsys, *words, "--format=json")[1])["answers"]

    return compared


def unlabelled(n, *odds, **rest):
    calls = [
        call(request={"state": state}, answer=max(each, key=each.get), probabilities=each)
        for state, each in odds
    ]
    return item(n, "measured", calls=calls, **rest)


def test_the_figures_are_those_of_scipy(answers):
    old, new = np.random.default_rng(0).dirichlet(np.ones(3), (2, 50))
    sides = (
        [decision(n, dict(zip("abc", p, strict=True))) for n, p in enumerate(side.tolist())]
        for side in (old, new)
    )
    [line] = answers(*sides)
    changed = int((old.argmax(1) != new.argmax(1)).sum())
    assert (line["items"], line["changed"], line["marks"]) == (50, changed, "")
    assert line["low"] < line["share"] == changed / 50 < line["high"]
    assert line["kl"] == pytest.approx(entropy(old, new, axis=1).mean())
    assert 0 < line["kl_low"] < line["kl"] < line["kl_high"]


def test_it_needs_no_labels_and_the_order_of_options_is_no_change(answers):
    [line] = answers(
        [unlabelled(n, ("x", {"a": 0.7, "b": 0.3})) for n in range(5)],
        [unlabelled(n, ("x", {"b": 0.3, "a": 0.7})) for n in range(5)],
    )
    assert (line["changed"], line["kl"], line["kl_high"]) == (0, 0, 0)


def test_what_has_no_distribution_or_a_zero_is_said(answers):
    [line] = answers(
        [unlabelled(n, ("x", {"a": 0.5, "b": 0.5})) for n in range(3)],
        [unlabelled(n, ("x", p)) for n, p in enumerate([{"a": 1, "b": 0}, {"a": 0.6}, {"a": "x"}])],
    )
    assert line["kl"] == pytest.approx(0.5 * math.log(0.5) + 0.5 * math.log(0.5 / 1e-6))
    assert line["kl_low"] is None
    assert "ONLY the 1 with" in line["marks"]
    assert "in 1 an option fell to 0" in line["marks"]


def test_an_episode_is_compared_only_while_its_questions_are_the_same(answers):
    left, right = {"a": 0.9, "b": 0.1}, {"a": 0.1, "b": 0.9}
    [line] = answers(
        [unlabelled(0, ("start", left), ("hall", left))],
        [unlabelled(0, ("start", left), ("yard", right))],
    )
    assert (line["changed"], line["kl"]) == (0, 0)


def test_numbers_change_by_sample_and_other_replies_have_no_line(answers):
    def samples(*said):
        return [reply(0, each, "7") | {"sample": n} for n, each in enumerate(said)]

    [line] = answers(samples("7", "8", "9"), samples("7", "9"))
    assert (line["items"], line["samples"], line["changed"], line["kl"]) == (1, 2, 1, None)
    assert answers(*([reply(0, each, "x", "json")] for each in "ab")) == []


@pytest.mark.parametrize(("clusters", "size"), [(40, 1), (400, 1), (40, 5)])
def test_the_interval_holds_the_mean_of_skewed_distances(clusters, size):
    rng, held = np.random.default_rng(0), 0
    for run in rng.gamma(0.5, 2, (1000, clusters)).tolist():
        found = mean_distance([*enumerate(run)] * size)
        held += found.low <= 1 <= found.high
    print(clusters, size, held / 1000)
    assert held / 1000 >= 0.92


def test_each_row_is_decoded_once_and_straight_into_its_type(tmp_path, capsys, monkeypatch):
    """Options without descriptions are stored with nulls, and repeats are told by their rows."""
    for label in "aabb":
        store(tmp_path, label, [decision(n, {"a": 0.9, "b": 0.1}) for n in range(5)])
    decoded, decode = [], raw._decode
    monkeypatch.setattr(raw, "_decode", lambda line: decoded.append(line) or decode(line))
    monkeypatch.setattr(raw, "unpacked", None)
    code, said = command(capsys, "compare", "a", "b", f"--results-dir={tmp_path / 'results'}")
    assert (code, len(decoded), b"null" in decoded[0]) == (0, 20, True), said
