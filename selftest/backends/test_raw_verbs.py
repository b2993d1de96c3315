"""Completions and likelihoods through a whole run."""

import math

import pytest

from benchproof import CallFailed, Unsupported
from benchproof.backends.answerability import check_answerable
from benchproof.backends.base import Backend
from benchproof.backends.forecast import forecast
from benchproof.backends.mock import Mock
from benchproof.backends.spans import Spanner
from benchproof.core.completions import (
    CompletionRequest,
    Likelihood,
    LikelihoodRequest,
    Likelihoods,
)
from benchproof.core.settings import ModelSettings
from selftest.backends.openai.chat_server import Asking

RATING = LikelihoodRequest("a", ("b",))
TESTS = """
@pytest.mark.scored
async def test_rates(bench_model):
    right, wrong = await bench_model.likelihoods("Apples are sweet.", [" Apples", " Rocks"])
    assert_true(right.logprob > wrong.logprob, "it prefers rocks")

@pytest.mark.scored
async def test_completes(bench_model):
    reply = await bench_model.complete("Say 12", stop="2")
    assert_true(reply.text == "Final answer: 1", reply.text)
"""


def test_calls_are_recorded_and_replayed(project):
    first = project.guest(TESTS, "--bench-backend=mock")
    assert set(first.outcomes.values()) == {"correct"}
    calls = {row["calls"][0]["verb"]: row["calls"][0] for row in first.rows}
    assert calls["complete"]["request"] == {"prompt": "Say 12", "stop": ["2"]}
    assert calls["likelihoods"]["likelihoods"][1] == {
        "logprob": -3,
        "is_greedy": False,
        "tokens": 1,
    }
    again = project.guest(TESTS, "--bench-backend=replay", f"--bench-model={first.bundle.raw_path}")
    assert again.outcomes == first.outcomes


@pytest.mark.parametrize("logprobs", [(), (math.nan,), (-math.inf,), (0.5,), (-1, -1)])
def test_what_is_no_log_probability_is_never_graded(logprobs):
    with pytest.raises(CallFailed):
        Likelihoods(tuple(Likelihood(each, False, 1) for each in logprobs)).gradable(RATING)


@pytest.mark.parametrize("asked", [RATING, CompletionRequest("a")])
def test_it_takes_a_bare_model_that_has_the_verb(asked):
    layered = Mock()
    check_answerable(layered, asked)
    layered.layers = (object(),)
    for backend in (Backend(), layered):
        with pytest.raises(Unsupported):
            check_answerable(backend, asked)


def test_the_forecast_counts_a_completions_own_limit():
    requests = (RATING, CompletionRequest("a", max_tokens=9000), CompletionRequest("a"))
    cases = [Asking(id="c", suite="s", request=each) for each in requests]
    ahead = forecast(Mock(), cases, ModelSettings(max_tokens=10))
    assert (ahead.calls, ahead.output_tokens) == (3, 9010)


@pytest.mark.parametrize("length", [0, 1, 4, 5, 8, 11])
def test_windows_are_those_of_lm_eval(length):
    from lm_eval.utils import get_rolling_token_windows, make_disjoint_window

    tokens = list(range(1, length + 1))
    spans = Spanner(lambda *_: tokens, 0, "").whole_text("", 4)
    windows = map(make_disjoint_window, get_rolling_token_windows(tokens, 0, 4, 1))
    assert [(list(span.given), list(span.rated)) for span in spans] == list(windows)
