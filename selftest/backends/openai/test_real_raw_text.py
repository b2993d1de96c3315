"""Completions and likelihoods on llama-server with the F32 file, against plain passes."""

import pytest

from benchproof import Message
from benchproof.core.completions import CompletionRequest, LikelihoodRequest
from selftest.backends.openai.chat_server import run
from selftest.gguf_model import SMOL, llama_server, smol_gguf

# In a continuation's log-probability; docs/servers.md states it.
TOLERANCE = 0.05
FRANCE = "The capital of France is"


@pytest.fixture(scope="module")
def llama():
    # Settings that would change every figure, were they read after sampling.
    sampling = ("--temp", "0.3", "--repeat-penalty", "1.5", "--top-k", "2", "--ignore-eos")
    with llama_server("-c", "512", "--parallel", "2", *sampling, model=smol_gguf("F32")) as url:
        yield url


@pytest.fixture(scope="module")
def plain():
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    model = AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32)

    def rate(context, continuation):
        tokens, start = tokenizer.encode(context + continuation), len(tokenizer.encode(context))
        with torch.no_grad():
            logprobs = model(torch.tensor([tokens])).logits[0, start - 1 : -1].log_softmax(-1)
        rated = tokens[start:]
        total = sum(row[token].item() for row, token in zip(logprobs, rated, strict=True))
        return (
            pytest.approx(total, abs=TOLERANCE),
            logprobs.argmax(-1).tolist() == rated,
            len(rated),
        )

    rate.tokenizer = tokenizer
    return rate


def figures(rated):
    return [(one.logprob, one.is_greedy, one.tokens) for one in rated.each]


def test_likelihoods_are_those_of_plain_passes(llama, plain):
    # The likeliest, one that begins like it, one far outside any top list, halves of
    # characters, and an end token.
    texts = (" Paris", " Paris, of course", " zygote", " 東京", "<|im_end|>")
    _, rated = run(llama, LikelihoodRequest(FRANCE, texts))
    assert figures(rated) == [plain(FRANCE, text) for text in texts]
    assert rated.each[0].is_greedy


def test_text_with_no_context_follows_bos_and_messages_follow_the_template(llama, plain):
    turns = [{"role": "user", "content": "2+2?"}, {"role": "assistant", "content": "It is"}]
    template = plain.tokenizer.apply_chat_template
    opened = template(turns[:1], tokenize=False, add_generation_prompt=True)
    begun = template(turns, tokenize=False, continue_final_message=True)
    messages = tuple(Message(**turn) for turn in turns)
    _, whole, first, further = run(
        llama,
        LikelihoodRequest(None, ("Cats purr.",)),
        LikelihoodRequest(messages[:1], ("4",)),
        LikelihoodRequest(messages, (" 4",)),
    )
    assert figures(whole) == [plain(plain.tokenizer.bos_token, "Cats purr.")]
    assert figures(first) == [plain(opened.rstrip(), "\n4")]
    assert figures(further) == [plain(begun, " 4")]


def test_letters_take_one_call(llama):
    question = "Which is a fruit?\nA. rock\nB. apple\nC. nail\nD. car\nAnswer:"
    _, rated = run(llama, LikelihoodRequest(question, (" A", " B", " C", " D")))
    assert rated.trace.extra == {"server_calls": 1}


def test_completions_stop_and_nothing_is_cut_to_fit(llama):
    long = "word " * 300
    _, stopped, limited, *refused = run(
        llama,
        CompletionRequest("1, 2, 3, 4,", (" 7",), 20),
        CompletionRequest("1, 2, 3, 4,", max_tokens=3),
        CompletionRequest(long),
        LikelihoodRequest(long, ("a",)),
    )
    assert (stopped.text, stopped.finish_reason) == (" 5, 6,", "stop")
    assert (limited.text, limited.finish_reason) == (" 5,", "length")
    assert [fault.reason for fault in refused] == ["context", "context"]
