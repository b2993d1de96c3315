"""Models whose labels are not quite a file's: more of them, or in another order."""

import asyncio
from collections import namedtuple

import pandas
import pytest

from benchproof import CallFailed, Decision, DecisionRequest, Question
from benchproof.backends.custom.adapter import ObjectAdapter
from benchproof.backends.custom.results import as_decision
from benchproof.backends.layers.vote import _tally
from benchproof.core.settings import ModelSettings


class Model:
    def __init__(self, order=None, labels=None):
        self.order, self.calls, self.capabilities = order, 0, {"labels": labels}

    def decide(self, state, question):
        self.calls += 1
        order = self.order or question.options
        return [0.6 if name == state else 0.4 / (len(order) - 1) for name in order]


def answers(model, options):
    adapter, question = ObjectAdapter(model, ModelSettings(), {}), Question.choice("?", options)
    return [asyncio.run(adapter.decide(DecisionRequest(o, question))).answer for o in options]


DOUBTFUL = [
    ["billing", "Refund", "tech"],
    ["Refund", "billing", "tech"],
    ["tech", "billing"],
    ["1", "2", "10"],
    ["1", "10", "2"],
]


@pytest.mark.parametrize("options", DOUBTFUL)
def test_a_list_in_an_order_of_the_models_own_is_an_error(options):
    with pytest.raises(CallFailed, match=r"order is in doubt.*classes_"):
        answers(Model(sorted(options)), options)


@pytest.mark.parametrize("options", DOUBTFUL)
def test_a_list_that_follows_the_options_is_proved_by_one_more_call(options):
    model = Model()
    assert (answers(model, options), model.calls) == (options, len(options) + 1)


def test_options_that_every_sort_agrees_on_need_no_proof_unless_declared_otherwise():
    model = Model(["a", "b", "c"])
    assert (answers(model, "abc"), model.calls) == ([*"abc"], 3)
    with pytest.raises(CallFailed, match="order is in doubt"):
        answers(Model(["c", "a", "b"], labels=("c", "a", "b")), "abc")


def test_a_numbered_class_that_the_file_lacks_is_wrong_unless_it_may_be_an_index():
    question = Question.choice("?", ["1", "2"])
    assert as_decision(7, question).invalid.cause == "unknown label"
    with pytest.raises(CallFailed):
        as_decision(0, question)


def test_confidence_in_a_label_that_is_no_option_counts():
    decision = Decision(Question.choice("?", "ab"), choice="c", confidence=0.9)
    assert (decision.answer, decision.certainty) == (None, 0.9)


def test_a_vote_keeps_a_further_labels_share():
    question, given = Question.choice("?", "ab"), {"a": 0.25, "b": 0.25, "c": 0.5}
    tallied = _tally(DecisionRequest("", question), [Decision(question, given)] * 2)
    assert (tallied.answer, tallied.distribution) == ("c", given)


def test_probabilities_that_carry_names_are_read_by_them():
    question = Question.choice("?", ["billing", "sales", "tech"])
    series = pandas.Series({"tech": 0.7, "billing": 0.2, "sales": 0.1})
    named = namedtuple("Named", series.index)(*series)
    for result in (series, [series], named):
        assert as_decision(result, question).probabilities == series.to_dict()
    assert as_decision(pandas.Series([0.7, 0.2, 0.1]), question).answer == "billing"
    assert as_decision(pandas.Series({41: "sales"}), question).answer == "sales"
