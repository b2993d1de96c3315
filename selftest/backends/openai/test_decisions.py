import math

import pytest

from benchproof import BadInput, CallFailed
from benchproof.backends.layouts import LETTERS, Layout
from selftest.backends.openai.chat_server import (
    asked,
    chat,
    decision,
    delta,
    likeliest,
    play,
    refusal,
    run,
    says,
    usual,
)


def decide(server, reply, check=usual, **settings):
    play(server, reply, check)
    return run(server.url, decision(), **settings)


def test_both_spellings_of_a_code_count_and_the_mass_is_recorded(server):
    listed = {"The": 0.5, "B": 0.2, " B": 0.1, "A": 0.15, " C": 0.05}
    backend, answer = decide(server, likeliest(listed), top_k=20, temperature=0.3)
    assert answer.distribution == pytest.approx({"billing": 0.3, "tech": 0.6, "sales": 0.1})
    assert answer.trace.option_mass == pytest.approx(0.5)
    assert backend.remarks() == ["decided by logprobs", "thinking off"]
    [body] = asked(server)
    assert answer.trace.prompt == Layout().render(decision(), LETTERS).text
    assert body["messages"] == [{"role": "user", "content": answer.trace.prompt}]
    assert (body["temperature"], body["top_k"], body["max_tokens"]) == (1, 0, 1)
    assert body["chat_template_kwargs"] == {"enable_thinking": False}


def test_an_unlisted_option_gets_its_bound_and_not_zero(server):
    _, answer = decide(server, likeliest({"A": 0.899, "B": 0.1, "x": 0.001}))
    assert answer.distribution["sales"] == pytest.approx(0.001)
    assert answer.trace.extra["unlisted"] == ["sales"]


def test_where_an_unlisted_option_could_matter_there_is_no_distribution(server):
    backend, answer = decide(server, likeliest({"x": 0.5, "B": 0.2, "A": 0.1}))
    assert (answer.answer, answer.distribution, answer.certainty) == ("tech", None, None)
    assert "1 without probabilities" in backend.describe().get("remarks", [])


def test_with_no_option_listed_the_label_is_read_unless_logprobs_were_demanded(server):
    def reply(body):
        return likeliest({"x": 0.9, "y": 0.1}) if "logprobs" in body else says("Answer: C")

    backend, answer = decide(server, reply)
    assert (answer.answer, backend.describe().get("remarks", [])[1]) == ("sales", "1 by label")
    assert decide(server, reply, decide_by="logprobs")[1].answer is None


def test_vllm_is_asked_for_the_unlisted_tokens(server):
    def reply(body):
        is_picked = body.get("logprob_token_ids") == [1, 2]
        return likeliest({"C": 0.04, " C": 0.01} if is_picked else {"A": 0.3, "B": 0.15})

    play(server, reply, owned_by="vllm")
    server.on("POST /tokenize", lambda request: {"tokens": [len(request.body["prompt"])]})
    _, answer = run(server.url, decision())
    assert answer.distribution == pytest.approx({"billing": 0.6, "tech": 0.3, "sales": 0.1})


def test_a_shorter_list_is_asked_for_where_twenty_are_too_many(server):
    def capped(body):
        return refusal("too many") if body.get("top_logprobs", 0) > 5 else usual(body)

    assert decide(server, capped, capped)[1].trace.sent["top_logprobs"] == 5


@pytest.mark.parametrize("reply", [says("A"), likeliest({"A": math.nan}), likeliest({"A": 9})])
def test_missing_or_impossible_logprobs_are_an_error(server, reply):
    assert isinstance(decide(server, reply)[1], CallFailed)


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        (says("A"), "gives no logprobs"),
        (lambda body: refusal("no") if "logprobs" in body else usual(body), "refuses logprobs"),
        (says(delta(reasoning="hm")), "thinks even when asked not to"),
    ],
)
def test_without_usable_logprobs_a_label_is_read_and_has_no_confidence(server, check, cause):
    backend, answer = decide(server, says("B"), check)
    assert (answer.answer, answer.distribution, answer.certainty) == ("tech", None, None)
    assert backend.identity()["decide_by"] == "label"
    assert ("thinking on, though asked off" in backend.remarks()) == ("thinks" in cause)
    with pytest.raises(BadInput, match=cause):
        decide(server, says("B"), check, decide_by="logprobs")


@pytest.mark.parametrize(
    ("reply", "option"),
    [
        (says("**C**"), "sales"),
        (says("B) tech"), "tech"),
        (says("Billing."), "billing"),
        (says("A or B"), None),
        (says("A customer wrote in, and I cannot tell who should reply"), None),
        (says("<think>Answer: A"), None),
        (says("A", finish="length"), None),
    ],
)
def test_a_label_is_read_strictly(server, reply, option):
    assert decide(server, reply, decide_by="label")[1].answer == option


def test_thinking_on_reads_the_label_after_the_thinking(server):
    backend, answer = decide(server, says("<think>A?</think>B"), thinking="on")
    assert (answer.answer, answer.trace.extra["reasoning"]) == ("tech", "A?")
    assert backend.remarks() == ["decided by label", "thinking on"]
    assert asked(server)[0]["chat_template_kwargs"] == {"enable_thinking": True}
    with pytest.raises(BadInput, match="needs thinking off"):
        run(server.url, thinking="on", decide_by="logprobs")


def test_thinking_is_told_for_each_verb_where_they_differ(server):
    play(server, lambda body: usual(body) if "logprobs" in body else says("hm</think>4"))
    backend, *_ = run(server.url, decision(["a", "b"]), chat())
    assert backend.remarks()[1:] == ["thinking off in decisions", "thinking on in chat"]


def test_more_options_than_letters(server):
    play(server, says("AB"))
    many = decision([f"team{number}" for number in range(30)])
    assert run(server.url, many)[1].reason == "option count"
    assert run(server.url, many, decide_by="label")[1].answer == "team27"


def test_a_template_may_set_its_own_codes_and_system_message(server, tmp_path):
    template = tmp_path / "own.jinja"
    template.write_text('{% set codes = [1, 2, 3] %}{% set system = "Sort." %}{{ state }}?')
    listed = likeliest({"3": 0.5, "2": 0.3, "1": 0.2})
    backend, answer = decide(server, listed, listed, prompt_template=str(template))
    assert [message["content"] for message in asked(server)[0]["messages"]] == ["Sort.", "zebra?"]
    assert (answer.answer, backend.identity()["prompt_layout"]["name"]) == ("sales", "own")


def test_a_template_without_chat_goes_to_completions(server, tmp_path):
    template = tmp_path / "bare.jinja"
    template.write_text("{% set chat = false %}{{ state }} Answer:")
    logprobs = {"top_logprobs": [{" B": -0.5, " A": -2, " C": -3}]}
    choice = {"text": " B", "logprobs": logprobs, "finish_reason": "length"}
    server.on("POST /v1/completions", {"choices": [choice]})
    assert decide(server, usual, prompt_template=str(template))[1].answer == "tech"
    assert server.bodies("/v1/completions")[-1]["prompt"] == "zebra Answer:"
