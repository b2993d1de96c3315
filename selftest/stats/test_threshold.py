import csv

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchproof.records import as_row
from benchproof.stats.recalibration import CannotFit, read_decided
from benchproof.stats.threshold import RISK, _at_most, fit_threshold, lowest_proven
from selftest.stats.builders import invalid, stated


def fitted(rows, target=0.95):
    return fit_threshold(read_decided(map(as_row, rows)), target)


@pytest.mark.parametrize(("errors", "n"), [(0, 0), (0, 182), (3, 40), (40, 40), (4900, 100_000)])
def test_the_binomial_tail_is_scipys(errors, n):
    assert _at_most(errors, n, 0.05) == pytest.approx(binom.cdf(errors, n, 0.05))


def test_it_says_how_many_answers_it_takes():
    assert fitted(stated(n, 1.0, True) for n in range(182)).value == 0
    with pytest.raises(CannotFit, match=r"at least 182 .* there are 181"):
        fitted(stated(n, 1.0, True) for n in range(181))
    with pytest.raises(CannotFit, match="100%"):
        fitted((stated(n, 1.0, True) for n in range(500)), 1)


def test_it_stops_above_the_noise_and_counts_every_answer_in_coverage():
    rows = [stated(n, 0.9, True) for n in range(200)] + [invalid(f"i{n}") for n in range(100)]
    fit = fitted(rows + [stated(f"x{n}", 0.6, n % 2) for n in range(100)])
    assert (fit.value, fit.coverage.value, fit.error_rate.value) == (0.61, 0.5, 0)


@pytest.mark.parametrize("key", ["group", "id"])
def test_a_group_or_a_repeated_case_counts_once(key):
    rows = [stated(n, 0.9, True, sample=n) | {key: f"g{n % 100}"} for n in range(1000)]
    with pytest.raises(CannotFit, match="there are 100"):
        fitted(rows)
    assert fitted(rows, 0.9).independent == 100


def trials(confidence, right, size, target, count, splits=False):
    """How often a threshold is given, how often it misses, and its mean coverage.

    A draw with replacement is judged on all the answers, which are then the truth itself.
    """
    rng, missed, kept = np.random.default_rng(0), 0, []
    for _ in range(count):
        drawn = rng.choice(len(right), size, replace=not splits)
        judged = np.delete(np.arange(len(right)), drawn if splits else [])
        if (level := lowest_proven(confidence[drawn], right[drawn], target)) is not None:
            keeps = judged[confidence[judged] >= level]
            missed += right[keeps].mean() < target
            kept.append(len(keeps) / len(judged))
    return len(kept) / count, missed / count, np.mean(kept or [0])


@pytest.mark.parametrize("shape", ["just short everywhere", "short from the middle down"])
def test_the_guarantee_holds_where_it_is_hardest(shape):
    confidence = np.repeat(np.linspace(0.005, 0.995, 100), 1000)
    wrong = np.where((confidence > 0.5) & (shape != "just short everywhere"), 10, 101)
    wrong = np.where((confidence < 0.5) & (shape != "just short everywhere"), 281, wrong)
    given, missed, _ = trials(confidence, np.arange(100_000) % 1000 >= wrong, 2000, 0.9, 300)
    assert missed <= RISK
    assert shape == "just short everywhere" or given == 1


def banking77(folder):
    def read(name):
        path = folder / name
        with path.open(encoding="utf-8", newline="") as file:
            return zip(*list(csv.reader(file))[1:], strict=True)

    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(*read("train.csv"))
    texts, labels = read("test.csv")
    odds = model.predict_proba(texts)
    return odds.max(axis=1), model.classes_[odds.argmax(axis=1)] == labels


def test_over_a_thousand_splits_of_banking77_it_misses_no_more_often_than_it_states(public_data):
    confidence, right = banking77(public_data / "banking77")
    for splits in (True, False):
        given, missed, coverage = trials(confidence, right, len(right) // 2, 0.95, 1000, splits)
        print(f"{splits=}: given {given:.1%}, missed {missed:.1%}, coverage {coverage:.1%}")
        assert (given, missed <= RISK, coverage > 0.7) == (1, True, True)
