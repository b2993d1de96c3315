from typing import TYPE_CHECKING

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.code_cases import CodeCase
from benchproof.graders import assert_code
from benchproof.suites.evalplus.suite import HUMANEVAL, MBPP

if TYPE_CHECKING:
    from benchproof.graders.sandbox import Sandbox

pytestmark = pytest.mark.scored


@pytest.mark.cases(HUMANEVAL)
async def test_humaneval(bench_model: BenchModel, bench_sandbox: "Sandbox", case: CodeCase) -> None:
    await assert_code(await bench_model.chat(case.messages), case, bench_sandbox)


@pytest.mark.cases(MBPP)
async def test_mbpp(bench_model: BenchModel, bench_sandbox: "Sandbox", case: CodeCase) -> None:
    await assert_code(await bench_model.chat(case.messages), case, bench_sandbox)
