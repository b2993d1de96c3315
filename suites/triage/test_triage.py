import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.cases import DecisionCase
from benchproof.graders import assert_choice
from benchproof.suites.triage.suite import TRIAGE


@pytest.mark.scored
@pytest.mark.cases(TRIAGE)
async def test_triage(bench_model: BenchModel, case: DecisionCase) -> None:
    assert_choice(await bench_model.decide(case.state, case.question), case.label)
