import pytest

from benchproof.backends.recording import BenchModel
from benchproof.plugin.state import ManagedServer, Run
from benchproof.suites.speed.cases import EngineCase, LatencyCase, SweepCase
from benchproof.suites.speed.suite import ENGINE, LATENCY, THROUGHPUT

# Every run imports this module, so each test imports what only it needs.
pytestmark = pytest.mark.timed


@pytest.mark.cases(LATENCY)
async def test_latency(
    bench_model: BenchModel, bench_run: Run, pytestconfig: pytest.Config, case: LatencyCase
) -> None:
    from benchproof.suites.speed import harness, latency

    with harness.timing(bench_model, bench_run, pytestconfig, case) as timed:
        await latency.measure(timed, case)


@pytest.mark.cases(ENGINE)
async def test_engine(
    bench_model: BenchModel,
    bench_run: Run,
    bench_server: ManagedServer | None,
    pytestconfig: pytest.Config,
    case: EngineCase,
) -> None:
    from benchproof.suites.speed import engine, harness

    with harness.timing(bench_model, bench_run, pytestconfig, case) as timed:
        await engine.measure(timed, case, bench_server.base_url if bench_server else None)


@pytest.mark.cases(THROUGHPUT)
async def test_throughput(
    bench_model: BenchModel, bench_run: Run, pytestconfig: pytest.Config, case: SweepCase
) -> None:
    from benchproof.suites.speed import harness, throughput

    with harness.timing(bench_model, bench_run, pytestconfig, case) as timed:
        await throughput.measure(timed, case)
