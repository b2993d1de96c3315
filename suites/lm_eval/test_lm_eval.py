import asyncio
from typing import TYPE_CHECKING

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.suites.lm_eval.suite import LM_EVAL

if TYPE_CHECKING:
    from benchproof.suites.lm_eval.documents import Document


@pytest.mark.scored
@pytest.mark.cases(LM_EVAL)
async def test_task(bench_model: BenchModel, case: "Document") -> None:
    if case.turns == 1:
        return case.grade([await bench_model.send(case.first_request())])
    # Every call must have ended before the row is written.
    asked = (bench_model.send(call.request) for call in case.calls)
    answers = []
    for answer in await asyncio.gather(*asked, return_exceptions=True):
        if isinstance(answer, BaseException):
            raise answer
        answers.append(answer)
    return case.grade(answers)
