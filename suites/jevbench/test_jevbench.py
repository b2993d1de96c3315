import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.cases import DecisionCase
from benchproof.graders import assert_choice
from benchproof.suites.jevbench.suite import JEVBENCH


@pytest.mark.scored
@pytest.mark.cases(JEVBENCH)
async def test_jevbench(bench_model: BenchModel, case: DecisionCase) -> None:
    decision = await bench_model.decide(case.state, case.question)
    assert_choice(decision, case.label, case.gold_probabilities)
