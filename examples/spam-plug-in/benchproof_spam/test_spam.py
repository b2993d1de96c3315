import pytest

from benchproof.graders import assert_choice
from benchproof_spam.suite import SPAM


@pytest.mark.scored
@pytest.mark.cases(SPAM)
async def test_spam(bench_model, case):
    assert_choice(await bench_model.decide(case.state, case.question), case.label)
