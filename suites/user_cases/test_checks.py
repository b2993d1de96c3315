import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.chat_cases import CheckedCase
from benchproof.suites.user_cases.suite import USER_CASES


@pytest.mark.scored
@pytest.mark.cases(USER_CASES, kind=CheckedCase)
async def test_checks(bench_model: BenchModel, case: CheckedCase) -> None:
    from benchproof.graders.checks import assert_checks

    assert_checks(await bench_model.send(case.first_request()), case)
