from typing import TYPE_CHECKING

import pytest

from benchproof.backends.recording import BenchModel
from benchproof.core.cases import DecisionCase, LabelSetCase
from benchproof.core.chat_cases import NumberCase, TextChoiceCase
from benchproof.core.code_cases import CodeCase
from benchproof.graders import (
    assert_choice,
    assert_code,
    assert_number,
    assert_option,
    assert_parity,
)
from benchproof.graders.label_set import assert_label_set
from benchproof.suites.user_cases.suite import USER_CASES

if TYPE_CHECKING:
    from benchproof.graders.sandbox import Sandbox


@pytest.mark.scored
@pytest.mark.cases(USER_CASES, kind=DecisionCase)
async def test_case(bench_model: BenchModel, case: DecisionCase) -> None:
    is_pinned = case.is_pinned_for(bench_model.names)
    if case.label is None and not is_pinned:
        pytest.skip(f"its answer is pinned for {case.model}, and it has no label")
    decision = await bench_model.decide(case.state, case.question, case.images)
    try:
        if case.label is not None:
            assert_choice(decision, case.label, case.gold_probabilities)
    finally:
        if is_pinned:
            assert_parity(decision, case.expected)


@pytest.mark.scored
@pytest.mark.cases(USER_CASES, kind=LabelSetCase)
async def test_label_set(bench_model: BenchModel, case: LabelSetCase) -> None:
    # One by one, so that the cases in flight ask the same question and share its prefix.
    decisions = [await bench_model.decide(case.state, each, case.images) for each in case.questions]
    assert_label_set(decisions, case.labels)


@pytest.mark.scored
@pytest.mark.cases(USER_CASES, kind=NumberCase)
async def test_number(bench_model: BenchModel, case: NumberCase) -> None:
    assert_number(await bench_model.chat(case.messages), case.answer, case.tolerance)


@pytest.mark.scored
@pytest.mark.cases(USER_CASES, kind=TextChoiceCase)
async def test_option(bench_model: BenchModel, case: TextChoiceCase) -> None:
    assert_option(await bench_model.chat(case.messages), case.choices, case.answer)


@pytest.mark.scored
@pytest.mark.cases(USER_CASES, kind=CodeCase)
async def test_code(bench_model: BenchModel, bench_sandbox: "Sandbox", case: CodeCase) -> None:
    await assert_code(await bench_model.chat(case.messages), case, bench_sandbox)
