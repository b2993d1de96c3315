"""pytest-benchmark's table, JSON, saved runs and comparisons, for the cases that are timed.

It gets its rounds from the rows. So they are the manifest's own samples, with no warm-up, wait for
quiet or cache hit among them, whichever process took them. It is loaded only when asked for.
"""

from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from benchproof.core.json_types import JsonObject
from benchproof.plugin.state import BENCH, ENTRY
from benchproof.records.bundle import read_raw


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
    benchmarks = getattr(config, "_benchmarksession", None)
    if benchmarks and not hasattr(config, "workerinput") and not _is_switched_off(config):
        runs = config.stash[BENCH].runs
        for run in runs:
            if run.recorder:
                suffix = f"[{run.model.name}]" if len(runs) > 1 else ""
                for name, rows in _by_benchmark(run.recorder.bundle.raw_path).items():
                    _hand_over(benchmarks, name + suffix, rows, run.recorder.bundle.run_id)
    return (yield)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> Generator[None]:
    """A missed --benchmark-compare-fail is raised from here, and would cost the run its tables."""
    if not config.getoption("benchmark_compare_fail", None):
        return (yield)
    from pytest_benchmark.session import PerformanceRegression

    try:
        return (yield)
    except PerformanceRegression:
        session = terminalreporter._session
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        return None


def _is_switched_off(config: pytest.Config) -> bool:
    """By the user. It also switches itself off under xdist, where timed cases still run alone."""
    return bool(config.option.benchmark_disable and not config.option.benchmark_enable)


def _by_benchmark(raw: Path) -> dict[str, list[JsonObject]]:
    """A row that is a benchmark says which, in its fact `benchmark`."""
    found = defaultdict(list)
    for row in read_raw(raw):
        if row.get("timed") and (name := row.get("facts", {}).get("benchmark")):
            found[f"{row['suite']}[{name}]"].append(row)
    return found


def _hand_over(benchmarks: Any, name: str, rows: list[JsonObject], run_id: str) -> None:
    from pytest_benchmark.fixture import BenchmarkFixture

    from benchproof.stats.timings import samples, sound

    if not (calls := sound(rows)):
        return
    new_fixture: Any = BenchmarkFixture
    fixture = new_fixture(
        SimpleNamespace(name=name, nodeid=name),
        add_stats=benchmarks.benchmarks.append,
        logger=benchmarks.logger,
        warner=None,
        disabled=False,
        group=rows[0]["suite"],
        **benchmarks.options,
    )
    fixture.extra_info |= {"run_id": run_id, "left_out": len(samples(rows)) - len(calls)}
    rounds = fixture._make_stats(iterations=1)
    for call in calls:
        rounds.update(call["latency_ms"] / 1000)
