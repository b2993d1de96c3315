import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.cases import DecisionCase
from benchproof.graders import assert_choice
from benchproof.suites.jabr.suite import V1, V2

pytestmark = pytest.mark.scored


@pytest.mark.cases(V1)
async def test_jabr_v1(bench_model: BenchModel, case: DecisionCase) -> None:
    assert_choice(await bench_model.decide(case.state, case.question), case.label)


@pytest.mark.cases(V2)
async def test_jabr_v2(bench_model: BenchModel, case: DecisionCase) -> None:
    assert_choice(await bench_model.decide(case.state, case.question), case.label)
