import pytest

from benchproof.backends.recording import BenchModel
from benchproof.graders import assert_tool_calls
from benchproof.suites.bfcl.cases import CallCase
from benchproof.suites.bfcl.suite import BFCL


@pytest.mark.scored
@pytest.mark.cases(BFCL)
async def test_bfcl(bench_model: BenchModel, case: CallCase) -> None:
    reply = await bench_model.chat(case.messages, tools=case.tools)
    assert_tool_calls(reply, case.expected(reply))
