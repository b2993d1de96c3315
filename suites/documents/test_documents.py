"""One test for each suite, named after it: `test_invoices`, `test_long_document` and so on."""

from typing import TYPE_CHECKING

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.suite import Suite
from benchproof.suites.documents.suite import SUITES

if TYPE_CHECKING:
    from benchproof.suites.documents.case import DocumentCase

pytestmark = pytest.mark.scored


def _test_of(suite: Suite) -> object:
    @pytest.mark.cases(suite)
    async def test(bench_model: BenchModel, case: "DocumentCase") -> None:
        case.grade(await bench_model.send(case.first_request()))

    return pytest.mark.timed(test) if suite.name == "receipts" else test


globals().update({f"test_{suite.name.replace('-', '_')}": _test_of(suite) for suite in SUITES})
