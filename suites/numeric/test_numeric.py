import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.chat_cases import NumberCase
from benchproof.graders import assert_number
from benchproof.suites.numeric.suite import NUMERIC


@pytest.mark.scored
@pytest.mark.cases(NUMERIC)
async def test_numeric(bench_model: BenchModel, case: NumberCase) -> None:
    assert_number(await bench_model.chat(case.prompt), case.answer, tolerance=case.tolerance)
