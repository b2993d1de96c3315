import pytest
import torch
import transformers

from benchproof.core.chat import Message
from benchproof.core.completions import CompletionRequest, LikelihoodRequest
from benchproof.core.errors import Unsupported
from selftest.tiny_models import ask, save_tiny_model

WINDOW = 64
TEXT = "The tide turns at six, and the boats come home. " * 14


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = save_tiny_model(tmp_path_factory.mktemp("raw"), max_position_embeddings=WINDOW)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    return folder, model, transformers.AutoTokenizer.from_pretrained(folder)


def plain(model, given, rated):
    with torch.inference_mode():
        logits = model(torch.tensor([given + rated[:-1]])).logits[0, -len(rated) :]
    return logits.log_softmax(-1)[range(len(rated)), rated].sum().item()


def written(model, tokens, count):
    whole = model.generate(torch.tensor([tokens]), max_new_tokens=count, do_sample=False)
    return whole[0, len(tokens) :].tolist()


def test_likelihoods_equal_those_of_plain_passes(saved):
    folder, model, tokenizer = saved
    encode, start = tokenizer.encode, [tokenizer.bos_token_id]
    endings = ("high water", "high", "low water at Wick", "high")
    turns = (Message("user", "When?"), Message("assistant", "At"))
    chat = tokenizer.apply_chat_template(
        [turn.wire() for turn in turns], tokenize=False, continue_final_message=True
    )
    requests = [
        LikelihoodRequest("It is ", endings),
        LikelihoodRequest("", endings[:1]),
        LikelihoodRequest(turns, (" six",)),
        LikelihoodRequest(None, (TEXT, "")),
    ]
    answers, described = ask(folder, requests)
    text = start + encode(TEXT)
    assert 2 * WINDOW < len(text) <= 3 * WINDOW
    windows = [
        (text[:1], text[1:65]),
        (text[64:65], text[65:129]),
        (text[-WINDOW - 1 : 129], text[129:]),
    ]
    expected = [
        *(plain(model, encode("It is"), encode(f" {each}")) for each in endings),
        plain(model, start, encode(endings[0])),
        plain(model, encode(chat), encode(" six")),
        sum(plain(model, *window) for window in windows),
        0,
    ]
    found = [one.logprob for answer in answers for one in answer.each]
    assert found == pytest.approx(expected, abs=1e-3)
    assert [one.tokens for one in answers[3].each] == [len(text) - 1, 0]
    assert answers[3].trace.extra == {"window": WINDOW}
    assert set(described["observed"]["paths"]) == {"prefix-tree"}


def test_only_the_likeliest_continuation_is_greedy(saved):
    folder, model, tokenizer = saved
    likeliest = tokenizer.decode(written(model, tokenizer.encode("It is 4"), 1))
    request = LikelihoodRequest("It is 4", (likeliest, f"{likeliest} Wick", " Wick"))
    (answer,), _ = ask(folder, [request])
    assert [one.is_greedy for one in answer.each] == [True, False, False]


def test_a_completion_ends_at_its_first_stop_string(saved):
    folder, model, tokenizer = saved
    tokens = written(model, tokenizer.encode("The tide"), 12)
    whole, before = tokenizer.decode(tokens), tokenizer.decode(tokens[:5])
    across_tokens = whole[len(before) - 1 : len(before) + 1]
    requests = [
        CompletionRequest("The tide", stop, max_tokens=12)
        for stop in [("",), (whole[-4:], across_tokens)]
    ]
    (uncut, stopped), _ = ask(folder, requests, max_tokens=3)
    assert (uncut.text, uncut.finish_reason) == (whole, "length")
    assert (stopped.text, stopped.finish_reason) == (whole.split(across_tokens)[0], "stop")
    assert stopped.trace.output_tokens <= 6


def test_nothing_is_cut_to_fit(saved):
    fills = " a" * WINDOW
    requests = [
        LikelihoodRequest(fills, (" a", " a a")),
        CompletionRequest(fills),
        LikelihoodRequest(fills, (" a",)),
        CompletionRequest(fills[4:], max_tokens=9),
    ]
    (*refused, rated, reply), described = ask(saved[0], requests, faults=True)
    assert [(type(each), each.reason) for each in refused] == [(Unsupported, "context")] * 2
    assert rated.each[0].tokens == 1
    assert (reply.cut_off, reply.trace.output_tokens) == (True, 2)
    assert "context ran out in 1 reply" in str(described["remarks"])
