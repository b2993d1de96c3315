import pytest
from typesafe_sdk import SystemOneResponse

from benchproof import CallFailed, Question, Unsupported, WrongAnswer
from benchproof.backends.systemone.answers import read_reply
from benchproof.backends.systemone.dialects import BETTER_JEV, DIALECTS, GENERIC
from benchproof.graders import assert_choice
from selftest.backends.systemone.played import CHOICE, NOUL, SCORE, official_reply

TECH = {"type": "choice", "choice": "tech", "probabilities": {"tech": 0.9, "billing": 0.1}}


def read(answer, question=CHOICE, dialect=GENERIC, **reply):
    holder = "results" if dialect.lists_options else "answers"
    return read_reply({holder: {"decision": answer}, **reply}, question, dialect)


@pytest.mark.parametrize(
    ("question", "answer", "certainty"),
    [(CHOICE, "tech", 0.8), (NOUL, "yes", 0.7), (SCORE, "2", 0.8)],
)
def test_an_official_reply_reads_the_same_as_data_and_as_objects(question, answer, certainty):
    reply = official_reply({"model": "m", "state": "x", "questions": {"decision": question.wire()}})
    decision = read_reply(reply, question, GENERIC)
    assert (decision.answer, decision.certainty) == (answer, pytest.approx(certainty))
    assert (decision.trace.prompt_tokens, decision.trace.output_tokens) == (11, 0)
    objects = SystemOneResponse.model_validate(reply, strict=False)
    assert read_reply(objects, question, GENERIC) == decision


@pytest.mark.parametrize(("raw", "yes"), [(0.52, 0.52), (0.0, 0.0), (None, 0.81)])
def test_vons_raw_noul_outranks_the_squeezed_one(raw, yes):
    assert read({"type": "noul", "noul": 0.81, "noul_raw": raw}, NOUL).distribution["yes"] == yes


def test_a_score_is_its_likeliest_level_not_its_mean():
    answer = {"score": 1.05, "probabilities": {"0": 0.45, "1": 0.05, "2": 0.5}}
    assert read(answer, SCORE).answer == "2"


@pytest.mark.parametrize(
    ("mean", "level"), [(1.4, "1"), (1.6, "2"), (0.5, "0"), (-1, "0"), (9, "2")]
)
def test_a_lone_mean_is_rounded_and_clamped(mean, level):
    decision = read({"score": mean, "confidence": 0.9}, SCORE, DIALECTS["opendecider"])
    assert (decision.answer, decision.distribution, decision.certainty) == (level, None, None)


@pytest.mark.parametrize(
    ("dialect", "more", "certainty"),
    [
        ("generic", {}, None),
        ("openrouter", {"probabilities": None}, None),
        ("laya", {"answer_confidence": 0.9}, 0.9),
        ("opendecider", {}, 0.4),
    ],
)
def test_a_stated_confidence_counts_only_where_it_is_a_probability(dialect, more, certainty):
    decision = read({"choice": "tech", "confidence": 0.4, **more}, CHOICE, DIALECTS[dialect])
    assert (decision.answer, decision.certainty) == ("tech", certainty)
    assert decision.trace.extra["stated_confidence"] == 0.4


@pytest.mark.parametrize(("question", "label"), [(CHOICE, "tech"), (NOUL, False), (SCORE, 0)])
def test_a_refusal_is_no_answer(question, label):
    with pytest.raises(WrongAnswer) as wrong:
        assert_choice(read({"type": "refusal"}, question), label)
    assert wrong.value.reason == "no answer"


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (TECH, {"truncation": {"state_tokens": 9000, "kept_tokens": 8192}}),
        (TECH, {"usage": {"truncated": True}}),
        (TECH, {"usage": {"truncated": 2}}),
        (TECH, {"warnings": ["the state was truncated"]}),
        (TECH | {"truncated": True}, {}),
    ],
)
def test_an_answer_to_a_cut_state_is_unsupported(answer, reply):
    with pytest.raises(Unsupported) as refusal:
        read(answer, **reply)
    assert refusal.value.reason == "context"


def test_flags_that_are_down_change_nothing():
    reply = {"truncation": None, "usage": {"truncated": False}, "warnings": ["slow"]}
    assert read(TECH | {"truncated": False}, **reply).answer == "tech"


def test_options_that_laya_cut_until_equal_are_unsupported():
    with pytest.raises(Unsupported) as refusal:
        read(TECH, usage={"options": {"decision": {"total": 58, "distinct": 42}}})
    assert refusal.value.reason == "option count"


@pytest.mark.parametrize(
    ("answer", "question"),
    [
        (None, CHOICE),
        ({}, CHOICE),
        ("tech", CHOICE),
        ({"type": "box"}, CHOICE),
        (TECH, NOUL),
        ({"probabilities": [0.5, 0.5]}, CHOICE),
        ({"type": "noul", "noul": None}, NOUL),
        ({"score": float("nan")}, SCORE),
    ],
)
def test_a_reply_without_an_answer_is_never_graded(answer, question):
    with pytest.raises(CallFailed):
        read(answer, question)


def test_better_jev_levels_are_found_by_their_text_even_when_it_is_a_number():
    stars = Question.score("Stars?", ["1", "2", "3"])
    answer = {"score": 0.4, "probabilities": {"2": 0.2, "1": 0.7, "3": 0.1}, "confidence": 0.7}
    decision = read(answer, stars, BETTER_JEV)
    assert (decision.answer, decision.distribution) == ("0", {"0": 0.7, "1": 0.2, "2": 0.1})


def test_better_jev_levels_that_are_not_the_ones_sent_are_not_read_by_position():
    stars = Question.score("Stars?", ["1", "2", "3"])
    assert read({"probabilities": {"1": 0.7, "2": 0.2, "4": 0.1}}, stars, BETTER_JEV).answer is None


def test_usage_and_option_mass():
    usage = {"input_tokens": 90, "output_tokens": 9, "cost": 0.002}
    trace = read(TECH, usage=usage, diagnostics={"decision": {"label_mass": 0.4}}).trace
    assert (trace.prompt_tokens, trace.output_tokens, trace.option_mass) == (90, 9, 0.4)
    assert trace.extra == {"stated_cost": 0.002}
    bare = read(TECH | {"x_label_mass": 0.6}).trace
    assert (bare.prompt_tokens, bare.output_tokens, bare.option_mass) == (None, 0, 0.6)
