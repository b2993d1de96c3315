import asyncio
from collections.abc import Awaitable
from typing import TYPE_CHECKING

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.chat import Reply
from benchproof.core.completions import Likelihoods
from benchproof.suites.lm_eval.suite import LM_EVAL

if TYPE_CHECKING:
    from benchproof.suites.lm_eval.documents import Document


@pytest.mark.scored
@pytest.mark.cases(LM_EVAL)
async def test_task(bench_model: BenchModel, case: "Document") -> None:
    if case.turns == 1:
        return case.grade([await bench_model.send(case.first_request())])
    asked: list[Awaitable[Reply | Likelihoods]] = [bench_model.send(c.request) for c in case.calls]
    answers = []
    # Every call must have ended before the row is written.
    for answer in await asyncio.gather(*asked, return_exceptions=True):
        if isinstance(answer, BaseException):
            raise answer
        answers.append(answer)
    return case.grade(answers)
