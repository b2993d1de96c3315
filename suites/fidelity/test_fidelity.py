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
    settings = cast(FidelitySettings, bench.settings)
    is_needed = not settings.reference and (settings.save_reference or len(bench.runs) > 1)
    if is_needed and bench.is_worker:
        raise BadInput("a reference is made in one process: leave out -n, or give --reference")
    yield (first := FirstModel(bench))
    if settings.save_reference and bench_run is bench.runs[0]:
        first.save(settings.save_reference)


# It runs alone, as other requests in flight are one of the conditions that it tries.
@pytest.mark.timed
@pytest.mark.cases(FIDELITY, kind=PromptCase)
async def test_prompt(
    bench_model: BenchModel,
    bench_run: Run,
    first_model: FirstModel,
    pytestconfig: pytest.Config,
    case: PromptCase,
) -> None:
    runs = pytestconfig.stash[BENCH].runs
    subject = Subject(bench_model, bench_run.model.name, bench_run.concurrency)
    if case.reference or bench_run is not runs[0]:
        reference = case.reference or first_model.reference(case)
        await subject.compare(case, reference, is_tried(case, bench_run.workload.cases))
    else:
        await subject.answer(case, "first" if len(runs) > 1 else "only")


@pytest.mark.cases(FIDELITY, kind=PassageCase)
async def test_passage(bench_model: BenchModel, case: PassageCase) -> None:
    [rated] = await bench_model.likelihoods(None, case.text)
    record_facts(logprob=rated.logprob, tokens=rated.tokens)
