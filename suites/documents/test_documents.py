from typing import TYPE_CHECKING

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.suites.documents import suite

if TYPE_CHECKING:
    from benchproof.suites.documents.case import DocumentCase

pytestmark = pytest.mark.scored


@pytest.mark.cases(suite.INVOICES)
async def test_invoices(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.CONTRACTS)
async def test_contracts(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.QUESTIONS)
async def test_questions(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.LONG_DOCUMENT)
async def test_long_document(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.INBOX)
async def test_inbox(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.LANGUAGES)
async def test_languages(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.SCANNED_INVOICES)
async def test_scanned_invoices(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.HANDWRITING)
async def test_handwriting(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.TABLES)
async def test_tables(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.MODERATION)
async def test_moderation(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.SCREENSHOTS)
async def test_screenshots(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.DIFFERENCES)
async def test_differences(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.cases(suite.FABRICATION)
async def test_fabrication(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))


@pytest.mark.timed
@pytest.mark.cases(suite.RECEIPTS)
async def test_receipts(bench_model: BenchModel, case: "DocumentCase") -> None:
    case.grade(await bench_model.send(case.first_request()))
