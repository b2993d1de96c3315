import pytest

from benchproof.graders import assert_choice
from benchproof_decimals.suite import DECIMALS


@pytest.mark.scored
@pytest.mark.cases(DECIMALS)
async def test_decimals(bench_model, case):
    decision = await bench_model.decide(case.state, case.question)
    assert_choice(decision, case.label)
