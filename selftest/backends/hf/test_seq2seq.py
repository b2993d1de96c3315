from dataclasses import replace

import pytest
import torch
import transformers

from benchproof import Question, Unsupported, evaluate
from benchproof.backends.hf import decoding
from benchproof.core.chat import ChatRequest, Message
from benchproof.core.decisions import DecisionRequest
from benchproof.core.questions import Example
from selftest.tiny_models import _enliven, ask

FLAN = "google/flan-t5-small"
TEXTS = ["My card has not come.", "Hi", "What is the rate for euros today, and is there a fee?"]
TOPICS = Question.choice("Which topic?", ["card_arrival", "greeting", "the_exchange_rate"])
REQUESTS = [DecisionRequest(text, TOPICS) for text in TEXTS]
REQUESTS += [DecisionRequest("Win a prize!", Question.noul("Is it spam?"))]
PROMPTS = ["Translate to German: The house is small.", "What colour is the sky?", *TEXTS]
CHATS = [ChatRequest((Message("user", prompt),), max_tokens=6) for prompt in PROMPTS]
_BART = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
_BART |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "forced_eos_token_id": None}
FAMILIES = {"t5": {"num_layers": 1, "num_heads": 2, "d_kv": 8, "d_ff": 32}, "bart": _BART}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    tokenizer, found = transformers.AutoTokenizer.from_pretrained(FLAN), {"flan": FLAN}
    ids = {"pad_token_id": 0, "decoder_start_token_id": 0, "eos_token_id": 1}
    for family, sizes in FAMILIES.items():
        sizes = sizes | ids | {"d_model": 16, "vocab_size": len(tokenizer)}
        config = transformers.AutoConfig.for_model(family, **sizes)
        torch.manual_seed(0)
        model = _enliven(transformers.AutoModelForSeq2SeqLM.from_config(config))
        model.generation_config.forced_bos_token_id = 7 if family == "bart" else None
        found[family] = tmp_path_factory.mktemp(family)
        model.save_pretrained(found[family])
        tokenizer.save_pretrained(found[family])
    return found


def loaded(name):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    return model, transformers.AutoTokenizer.from_pretrained(name)


@torch.inference_mode()
def assert_plain_likelihoods(model, tokenizer, decisions):
    for decision in decisions:
        totals = []
        for option in decision.question.options:
            name = option.replace("_", " ")
            inputs = tokenizer(decision.trace.prompt, text_target=name, return_tensors="pt")
            totals.append(-model(**inputs).loss * inputs.labels.shape[1])
        totals = torch.stack(totals).double()
        found = torch.tensor([*decision.distribution.values()], dtype=torch.float64).log()
        torch.testing.assert_close(found, totals.log_softmax(0), atol=1e-3, rtol=0)
        assert decision.trace.option_mass == pytest.approx(totals.exp().sum().item(), rel=1e-3)


@pytest.mark.parametrize(("name", "packed"), [("flan", 4), ("bart", 0)])
def test_batches_equal_plain_passes_and_generate(models, name, packed):
    answers, described = ask(models[name], [*REQUESTS, *CHATS])
    model, tokenizer = loaded(models[name])
    assert_plain_likelihoods(model, tokenizer, answers[: len(REQUESTS)])
    for prompt, reply in zip(PROMPTS, answers[len(REQUESTS) :], strict=True):
        forced = int(name == "bart")
        [tokens] = model.generate(
            **tokenizer(prompt, return_tensors="pt"), max_new_tokens=6 + forced
        )
        assert reply.text == tokenizer.decode(tokens[1 + forced :], skip_special_tokens=True)
        assert reply.cut_off == (tokens[-1] != 1)
    assert described["observed"]["paths"].get("packed-answers", 0) == packed
    assert described["remarks"] == ["options by likelihood"]


def test_answers_that_overflow_a_line_go_on_in_the_next(models, monkeypatch):
    monkeypatch.setattr(decoding, "_PACKED_TOKENS", 4)
    decisions, described = ask(models["t5"], REQUESTS)
    assert_plain_likelihoods(*loaded(models["t5"]), decisions)
    assert described["observed"]["paths"] == {"packed-answers": 4}


def test_a_prompt_is_never_cut_and_only_relative_positions_stretch(models):
    long = [ChatRequest((Message("user", "go " * 1100),), max_tokens=1)]
    with pytest.raises(Unsupported, match="has 1101 tokens; the model takes 512"):
        ask(models["t5"], long)
    assert ask(models["t5"], long, context=2000)[0][0].trace.prompt_tokens == 1101
    with pytest.raises(Unsupported, match="the model takes 1024"):
        ask(models["bart"], long, context=2000)


def test_examples_are_shown_with_the_answers_that_are_rated(models):
    question = replace(TOPICS, examples=(Example("Where is it?", "card_arrival"),))
    [decision], _ = ask(models["t5"], [DecisionRequest("Hi", question)])
    ending = "\n\nInput: Where is it?\nAnswer: card arrival\n\nInput: Hi\nAnswer:"
    assert decision.trace.prompt.endswith(ending)


def test_what_it_cannot_be_asked(models):
    turns = (Message("user", "Hi"), Message("assistant", "Hello"), Message("user", "Bye"))
    unspelt = DecisionRequest("Hi", Question.choice("?", ["greeting", "投诉"]))
    faults, _ = ask(models["t5"], [ChatRequest(turns), unspelt], faults=True)
    assert [(type(each), each.reason) for each in faults] == [
        (Unsupported, "type"),
        (Unsupported, "labels"),
    ]


def test_a_model_in_memory_with_a_layout_of_letters(models, tmp_path):
    model, tokenizer = loaded(models["t5"])
    rows = [{"text": t, "label": name} for t, name in zip(TEXTS, TOPICS.options, strict=True)]
    options = {"prompt_template": "options-first", "results_dir": tmp_path, "quiet": True}
    run = evaluate(model, rows, tokenizer=tokenizer, **options)
    assert all("B) greeting" in row.calls[0].prompt for row in run.rows)
    assert run.metrics["brier"].n == 3
