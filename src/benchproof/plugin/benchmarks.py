"""pytest-benchmark's table, JSON, saved runs and comparisons, for the cases that are timed.

It gets its rounds from the rows. So they are the manifest's own samples, with no warm-up, wait for
quiet or cache hit among them, whichever process took them. It is loaded only when asked for.
"""

from collections import defaultdict
from collections.abc import Generator

import pytest

from benchproof.plugin import internals
from benchproof.plugin.state import BENCH, ENTRY
from benchproof.records import Row
from benchproof.records.bundle import Bundle


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(
    config: pytest.Config, items: list[pytest.Item]
) -> Generator[None]:
    """--benchmark-only and --benchmark-skip know a benchmark by the name of that fixture."""
    if not any(config.getoption(f"benchmark_{name}", False) for name in ("only", "skip")):
        return (yield)
    entries = [item.stash[ENTRY] for item in items if ENTRY in item.stash]
    timed = {e.item: e.item.fixturenames for e in entries if e.timed and not e.scored}
    for item, names in timed.items():
        item.fixturenames = [*names, "benchmark"]
    try:
        return (yield)
    finally:
        for item, names in timed.items():
            item.fixturenames = names


# Outermost, as pytest-benchmark saves before any plain hook runs.
@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None]:
    config = session.config
    if internals.takes_benchmarks(config):
        runs = config.stash[BENCH].runs
        for run in runs:
            if run.recorder:
                suffix = f"[{run.model.name}]" if len(runs) > 1 else ""
                for name, rows in _by_benchmark(run.recorder.bundle).items():
                    _hand_over(config, name + suffix, rows, run.recorder.bundle.run_id)
    return (yield)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_terminal_summary(config: pytest.Config) -> Generator[None]:
    """A missed --benchmark-compare-fail is raised from here, and would cost the run its tables."""
    if not config.getoption("benchmark_compare_fail", None):
        return (yield)
    with internals.failing_on_slowdown(config):
        return (yield)


def _by_benchmark(bundle: Bundle) -> dict[str, list[Row]]:
    """A row that is a benchmark says which, in its fact `benchmark`."""
    found = defaultdict(list)
    for row in bundle.rows():
        if row.timed and (name := row.facts.get("benchmark")):
            found[f"{row.suite}[{name}]"].append(row)
    return found


def _hand_over(config: pytest.Config, name: str, rows: list[Row], run_id: str) -> None:
    from benchproof.stats.timings import samples, sound

    if calls := sound(rows):
        seconds = [call.latency_ms / 1000 for call in calls if call.latency_ms is not None]
        extra = {"run_id": run_id, "left_out": len(samples(rows)) - len(calls)}
        internals.add_benchmark(config, name, rows[0].suite, seconds, **extra)
