"""Keeps how long each model took to open, and to answer its first call."""

import time
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial

import pytest

from benchproof.plugin.state import BENCH, Entry, Run
from benchproof.records import Row

_OPENING = ("bench_server", "bench_model")


@dataclass
class ColdStart:
    open_ms: float = 0.0
    first_row: Row | None = None


COLD_STARTS = pytest.StashKey[dict[Run, ColdStart]]()


def pytest_sessionstart(session: pytest.Session) -> None:
    bench = session.config.stash[BENCH]
    starts = session.config.stash[COLD_STARTS] = {run: ColdStart() for run in bench.runs}
    bench.listeners.append(partial(_keep_if_first, starts))


def _keep_if_first(starts: dict[Run, ColdStart], entry: Entry, row: Row) -> None:
    if entry.run in starts and starts[entry.run].first_row is None and row.calls:
        starts[entry.run].first_row = row


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
) -> Generator[None, object, object]:
    started = time.perf_counter()
    value = yield
    if fixturedef.argname in _OPENING and "bench_run" in fixturedef.argnames:
        starts = request.config.stash[COLD_STARTS]
        start = starts.setdefault(request.getfixturevalue("bench_run"), ColdStart())
        start.open_ms += (time.perf_counter() - started) * 1000
    return value
