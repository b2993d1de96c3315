from collections.abc import Iterator
from contextlib import closing

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.suites.math500.judge import Judge
from benchproof.suites.math500.suite import MATH500, MathCase


@pytest.fixture(scope="session")
def judge() -> Iterator[Judge]:
    with closing(Judge()) as judge:
        yield judge


@pytest.mark.scored
@pytest.mark.cases(MATH500)
async def test_math500(bench_model: BenchModel, judge: Judge, case: MathCase) -> None:
    await judge.assert_equal(await bench_model.chat(case.messages), case.answer)
