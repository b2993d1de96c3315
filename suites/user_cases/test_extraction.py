import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.extraction import ExtractionCase
from benchproof.graders import assert_fields
from benchproof.suites.user_cases.suite import USER_CASES


@pytest.mark.scored
@pytest.mark.cases(USER_CASES, kind=ExtractionCase)
async def test_fields(bench_model: BenchModel, case: ExtractionCase) -> None:
    reply = await bench_model.send(case.first_request())
    assert_fields(reply, case.gold, case.fields, unscored=case.unscored)
