import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from benchproof.stats.answers import Item
from benchproof.stats.intervals import proportion
from selftest.stats.builders import metrics, row

ACCURACIES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.97, 0.99)
RUNS = 200


def independent(right, n):
    return proportion([(Item(str(i), None, None), i < right) for i in range(n)])


def width(metric):
    return metric["high"] - metric["low"]


def test_76_of_78():
    got = metrics(row(i, i < 76) for i in range(78))
    assert (round(got["accuracy"]["low"], 3), round(got["accuracy"]["high"], 3)) == (0.911, 0.993)
    assert got["macro_accuracy"] == got["accuracy"] | {"tasks": 1}


@given(st.integers(0, 200), st.integers(0, 200))
def test_independent_items_get_scipys_wilson_interval(right, wrong):
    n = max(right + wrong, 1)
    got, want = independent(right, n), binomtest(right, n).proportion_ci(method="wilson")
    assert (got["low"], got["high"]) == pytest.approx(tuple(want), abs=1e-12)
    assert 0 <= got["low"] <= got["value"] <= got["high"] <= 1


@given(
    st.lists(
        st.tuples(st.booleans(), st.sampled_from([None, "g", "h"]), st.sampled_from("abc")),
        min_size=1,
        max_size=40,
    ),
    st.integers(2, 7),
)
def test_repeats_that_agree_change_no_interval(items, k):
    once = [row(i, ok, group=g, slices={"task": t}) for i, (ok, g, t) in enumerate(items)]
    before, after = metrics(once), metrics(r | {"sample": s} for r in once for s in range(k))
    for name in ("accuracy", "macro_accuracy"):
        assert after[name] == before[name] | {"n": k * len(items)}


def test_repeats_that_differ_narrow_it_but_no_more_than_new_items_would():
    got = metrics(row(i, s < 2, sample=s) for i in range(50) for s in range(4))["accuracy"]
    assert width(independent(100, 200)) - 1e-12 <= width(got) < 0.6 * width(independent(25, 50))


def test_groups_that_agree_count_about_once_each():
    got = metrics(row(i, i < 400, group=f"g{i // 10}") for i in range(500))["accuracy"]
    assert 1 <= width(got) / width(independent(40, 50)) < 1.1


def test_a_group_is_not_the_item_that_shares_its_name():
    def interval(group):
        return metrics([row("a"), row("b", False, group=group), row("c")])["accuracy"]

    assert interval("a") == interval("z")


def check(coverages):
    print(f"coverage: mean {np.mean(coverages):.1%}, lowest {min(coverages):.1%}")
    assert np.mean(coverages) >= 0.94
    assert min(coverages) >= 0.90


@pytest.mark.parametrize("n", [20, 100, 1000])
def test_coverage_of_independent_items(n):
    # Exact, since the count is all that varies. Lower counts cover none of these accuracies.
    counts = np.arange(n // 4, n + 1)
    low, high = np.array([(m["low"], m["high"]) for m in (independent(x, n) for x in counts)]).T
    grid = np.arange(50, 100) / 100
    check([binom.pmf(counts, n, p)[(low <= p) & (p <= high)].sum() for p in grid])


def simulate(items, chances, by_task=False):
    """`chances(rng, accuracy)` gives each row's chance of being right."""
    rng = np.random.default_rng(0)
    coverages = []
    for accuracy in ACCURACIES:
        covered = 0
        for _ in range(RUNS):
            hits = (rng.random(len(items)) < chances(rng, accuracy)).tolist()
            got = proportion(list(zip(items, hits, strict=True)), by_task=by_task)
            covered += got["low"] <= accuracy <= got["high"]
        coverages.append(covered / RUNS)
    check(coverages)


def clustered(cluster_of, correlation):
    def chances(rng, accuracy):
        clusters = cluster_of.max() + 1
        if correlation == 1:
            return (rng.random(clusters) < accuracy)[cluster_of]
        strength = 1 / correlation - 1
        return rng.beta(accuracy * strength, (1 - accuracy) * strength, clusters)[cluster_of]

    return chances


@pytest.mark.parametrize("correlation", [0.3, 1])
@pytest.mark.parametrize("n", [20, 100, 1000])
def test_coverage_with_groups(n, correlation):
    sizes = [1, 2, 3, 4, 10] * (n // 20)
    group_of = np.repeat(np.arange(len(sizes)), sizes)
    items = [Item(str(i), f"g{group}", None) for i, group in enumerate(group_of)]
    simulate(items, clustered(group_of, correlation))


@pytest.mark.parametrize("n", [20, 100, 1000])
def test_coverage_with_repeats(n):
    item_of = np.repeat(np.arange(n), 3)
    simulate([Item(str(i), None, None) for i in item_of], clustered(item_of, 0.5))


@pytest.mark.parametrize("small_task_is_hard", [False, True])
@pytest.mark.parametrize("sizes", [(2, 4, 14), (3, 7, 20, 70), (4, 16, 80, 300, 600)], ids=sum)
def test_macro_coverage_with_unequal_tasks(sizes, small_task_is_hard):
    task_of = np.repeat(np.arange(len(sizes)), sizes)

    def chances(_rng, accuracy):
        shift = min(1 - accuracy, accuracy / len(sizes)) * small_task_is_hard
        return np.where(task_of == 0, accuracy - shift * (len(sizes) - 1), accuracy + shift)

    simulate([Item(str(i), None, str(t)) for i, t in enumerate(task_of)], chances, by_task=True)
