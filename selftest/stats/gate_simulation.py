"""How often the regression gate errs. `python -m selftest.stats.gate_simulation` prints it all."""

import numpy as np

from benchproof.plugin.stop_early import wave_after
from benchproof.stats.paired import interval, margin_verdict, spread
from benchproof.stats.sequential import MarginTest

SIZES = (20, 100, 1000)
# The correlation within groups of 1 to 10 items; None is independent items.
DESIGNS = (None, 0.3, 1.0)
# A margin, and the share of items fixed. That share plus the margin is broken.
ON_THE_MARGIN = ((0.05, 0.0), (0.05, 0.05), (0.2, 0.0), (0.2, 0.1))


def draws(runs, n, correlation, broken, fixed):
    """For each run, its clusters' changes in score."""
    rng = np.random.default_rng([n, round(broken * 1000), round(fixed * 1000)])
    for _ in range(runs):
        sizes = np.ones(n, int) if correlation is None else rng.integers(1, 11, n)
        cluster = np.repeat(np.arange(n), sizes)[:n]
        follows = rng.random(n) < np.sqrt(correlation or 0)
        luck = np.where(follows, rng.random(n)[cluster], rng.random(n))
        changes = ((luck > 1 - fixed).astype(float) - (luck < broken)).tolist()
        ends = [*(np.flatnonzero(np.diff(cluster)) + 1).tolist(), n]
        yield [changes[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def stopping_early(clusters, margin):
    """The verdict and the calls made, by a model that answers in whole batches."""
    test, read, calls = MarginTest(margin, max(map(len, clusters))), 0, 0
    n = sum(map(len, clusters))
    for cluster in clusters:
        read += len(cluster)
        while calls < read:
            calls += wave_after(calls)
        if calls < n and (verdict := test.add(sum(cluster), len(cluster))):
            return verdict, calls
    return margin_verdict(spread(clusters), margin), n


def rates(runs, n, correlation, margin, broken, fixed):
    """The shares of runs that pass, that pass with --stop-early, and whose interval covers."""
    outcomes = []
    for clusters in draws(runs, n, correlation, broken, fixed):
        low, high = interval(seen := spread(clusters))
        verdicts = margin_verdict(seen, margin), stopping_early(clusters, margin)[0]
        outcomes.append([*(each == "pass" for each in verdicts), low <= fixed - broken <= high])
    return np.mean(outcomes, axis=0)


def on_the_margin(runs, n, correlation):
    """The worst of each rate, for models that are worse by exactly the margin."""
    each = [rates(runs, n, correlation, m, m + fixed, fixed) for m, fixed in ON_THE_MARGIN]
    return *np.max(each, axis=0)[:2], np.min(each, axis=0)[2]


def equal_models(runs, correlation):
    return rates(runs, 1000, correlation, 0.05, 0.05, 0.05)[:2]


def clear_drop(runs, fixed):
    """The share of 15-point drops that fail at margin 2, and the median of the calls made."""
    ends = [stopping_early(each, 0.02) for each in draws(runs, 1000, None, 0.15 + fixed, fixed)]
    return np.mean([verdict == "fail" for verdict, _ in ends]), np.median([n for _, n in ends])


def main(runs=1000):
    for fixed in (0, 0.05, 0.13):
        print(
            "15-point drop, {:.0%} fixed: {:.1%} fail, {:g} calls".format(
                fixed, *clear_drop(runs, fixed)
            )
        )
    for correlation in DESIGNS:
        print(f"correlation {correlation}: passes / with --stop-early / coverage")
        print("  equal models: {:.1%} / {:.1%}".format(*equal_models(runs, correlation)))
        for n in SIZES:
            worst = on_the_margin(runs, n, correlation)
            print("  on the margin, n = {}: {:.1%} / {:.1%} / {:.1%}".format(n, *worst))


if __name__ == "__main__":
    main()
