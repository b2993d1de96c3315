from collections.abc import Iterator
from typing import cast

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.errors import BadInput
from benchproof.graders import record_facts
from benchproof.plugin.state import BENCH, Run
from benchproof.suites.fidelity.cases import PassageCase, PromptCase
from benchproof.suites.fidelity.first_model import FirstModel
from benchproof.suites.fidelity.measuring import Subject, is_tried
from benchproof.suites.fidelity.suite import FIDELITY, FidelitySettings


@pytest.fixture(scope="session")
def first_model(pytestconfig: pytest.Config, bench_run: Run) -> Iterator[FirstModel]:
    bench = pytestconfig.stash[BENCH]
    yield (first := FirstModel(bench))
    given = cast(FidelitySettings, bench.settings).save_reference
    if given and bench_run is bench.runs[0] and not bench.is_worker:
        first.save(given)


@pytest.fixture
def subject(pytestconfig: pytest.Config, bench_model: BenchModel, bench_run: Run) -> Subject:
    """Made for each case, so that none starts ahead: other requests are a condition to be tried."""
    with (bench := pytestconfig.stash[BENCH]).starting(bench_run):
        if bench.is_worker:
            raise BadInput("fidelity asks one prompt at a time: leave out -n")
    return Subject(bench_model, bench_run.model.name, bench_run.concurrency)


@pytest.mark.cases(FIDELITY, kind=PromptCase)
async def test_prompt(
    subject: Subject,
    bench_run: Run,
    first_model: FirstModel,
    pytestconfig: pytest.Config,
    case: PromptCase,
) -> None:
    runs = pytestconfig.stash[BENCH].runs
    if case.reference or bench_run is not runs[0]:
        reference = case.reference or first_model.reference(case)
        await subject.compare(case, reference, is_tried(case, bench_run.workload.cases))
    else:
        await subject.answer(case, "first" if len(runs) > 1 else "only")


@pytest.mark.cases(FIDELITY, kind=PassageCase)
async def test_passage(bench_model: BenchModel, case: PassageCase) -> None:
    [rated] = await bench_model.likelihoods(None, case.text)
    record_facts(logprob=rated.logprob, tokens=rated.tokens)
