from typing import TYPE_CHECKING

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.code_cases import CodeCase
from benchproof.graders.code import assert_code
from benchproof.suites.code.suite import CODE

if TYPE_CHECKING:
    from benchproof.graders.sandbox import Sandbox


@pytest.mark.scored
@pytest.mark.cases(CODE)
async def test_code(bench_model: BenchModel, bench_sandbox: "Sandbox", case: CodeCase) -> None:
    await assert_code(await bench_model.chat(case.prompt), case, bench_sandbox)
