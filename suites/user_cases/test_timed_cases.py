"""`--cases=FILE --repeats=N`. By its name it runs after the graded cases, so it moves none."""

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.cases import DecisionCase
from benchproof.plugin.state import Run
from benchproof.suites.speed.cases import LatencyCase
from benchproof.suites.user_cases.suite import TIMED_CASES


@pytest.mark.timed
@pytest.mark.cases(TIMED_CASES)
async def test_latency(
    bench_model: BenchModel, bench_run: Run, pytestconfig: pytest.Config, case: LatencyCase
) -> None:
    from benchproof.suites.speed import harness, latency

    own = case.work
    if (
        isinstance(own, DecisionCase)
        and own.label is None
        and not own.is_pinned_for(bench_run.names)
    ):
        pytest.skip(f"it is meant for {own.model}")
    with harness.timing(bench_model, bench_run, pytestconfig, case) as timed:
        await latency.measure(timed, case)
