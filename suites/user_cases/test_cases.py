import pytest

from benchproof import DecisionCase
from benchproof.backends.recording import BenchModel
from benchproof.graders import assert_choice, assert_parity
from benchproof.suites.user_cases.suite import USER_CASES


@pytest.mark.scored
@pytest.mark.cases(USER_CASES)
async def test_case(bench_model: BenchModel, case: DecisionCase) -> None:
    is_pinned = case.expected is not None and case.model in (None, *bench_model.names)
    if case.label is None and not is_pinned:
        pytest.skip(f"its answer is pinned for {case.model}, and it has no label")
    decision = await bench_model.decide(case.state, case.question, case.images)
    try:
        if case.label is not None:
            assert_choice(decision, case.label, case.gold_probabilities)
    finally:
        if is_pinned:
            assert_parity(decision, case.expected)
