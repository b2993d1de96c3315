import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.cases import DecisionCase
from benchproof.graders import assert_choice, assert_point
from benchproof.suites.screenspot.point import PointCase
from benchproof.suites.screenspot.suite import CHOICE, GENERATED_CHOICE, GENERATED_POINT, POINT

pytestmark = pytest.mark.scored


@pytest.mark.cases(CHOICE)
async def test_choice(bench_model: BenchModel, case: DecisionCase) -> None:
    assert_choice(await bench_model.decide(case.state, case.question, case.images), case.label)


@pytest.mark.cases(POINT)
async def test_point(bench_model: BenchModel, case: PointCase) -> None:
    await _point(bench_model, case)


@pytest.mark.cases(GENERATED_CHOICE)
async def test_generated_choice(bench_model: BenchModel, case: DecisionCase) -> None:
    assert_choice(await bench_model.decide(case.state, case.question, case.images), case.label)


@pytest.mark.cases(GENERATED_POINT)
async def test_generated_point(bench_model: BenchModel, case: PointCase) -> None:
    await _point(bench_model, case)


async def _point(bench_model: BenchModel, case: PointCase) -> None:
    reply = await bench_model.chat(case.messages)
    assert_point(reply, case.box, case.images[0].size, case.coordinates)
