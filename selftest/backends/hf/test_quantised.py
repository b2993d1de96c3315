"""Real bitsandbytes checkpoints, made from tiny models."""

import gc
import weakref

import pytest
import torch
import transformers

from benchproof import ChatRequest, DecisionRequest, Message, Question
from benchproof.backends.hf import base_cache
from benchproof.backends.hf.quantised import keep_stated_precision
from selftest.tiny_models import ask, save_adapter, save_tiny_classifier, save_tiny_model

pytest.importorskip("bitsandbytes")

CAUSAL = transformers.AutoModelForCausalLM
KINDS = {
    "nf4": {
        "load_in_4bit": True,
        "bnb_4bit_quant_type": "nf4",
        "bnb_4bit_use_double_quant": True,
        "bnb_4bit_compute_dtype": "bfloat16",
    },
    "fp4": {"load_in_4bit": True},
    "int8": {"load_in_8bit": True},
}
QUESTION = Question.choice("Which?", "abc")
REQUESTS = [DecisionRequest(text, QUESTION) for text in ("Hello there.", "A longer text is here.")]


def loaded(folder, auto_class=CAUSAL, **options):
    model = auto_class.from_pretrained(folder, device_map="cpu", **options)
    keep_stated_precision(model)
    return model


def quantise(plain, folder, kind, auto_class=CAUSAL):
    config = transformers.BitsAndBytesConfig(**KINDS[kind])
    loaded(plain, auto_class, quantization_config=config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(plain).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module", params=KINDS)
def checkpoint(request, plain, tmp_path_factory):
    return request.param, quantise(plain, tmp_path_factory.mktemp(request.param), request.param)


def own_pass(model, folder, decision):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokens = tokenizer(decision.trace.prompt, return_tensors="pt", add_special_tokens=False)
    with torch.inference_mode():
        logits = model.eval()(**tokens).logits[0, -1, tokenizer.convert_tokens_to_ids([*"ABC"])]
    return dict(zip("abc", logits.float().softmax(0).tolist(), strict=True))


def test_it_answers_as_transformers_does_closes_and_names_its_precision(checkpoint):
    kind, folder = checkpoint
    chat = ChatRequest((Message("user", "Hello"),), max_tokens=3)
    (*decisions, reply), described = ask(folder, [*REQUESTS, chat])
    expected = own_pass(loaded(folder), folder, decisions[1])
    assert decisions[1].probabilities == pytest.approx(
        expected, abs=0.02 if kind == "nf4" else 1e-4
    )
    assert reply.trace.output_tokens == 3
    assert (described["dtype"], described["remarks"][0]) == (kind, f"{kind} weights")
    assert described["quantisation"].get("compute_dtype") == {
        "nf4": "bfloat16",
        "fp4": "float32",
    }.get(kind)
    if kind == "int8":
        assert described["observed"]["paths"] == {"one-at-a-time": 2}


def test_closing_frees_the_weights_without_a_collection(checkpoint):
    model = loaded(checkpoint[1])
    model(torch.tensor([[1, 2]]))
    weights = [weakref.ref(weight) for weight in model.parameters()]
    gc.disable()
    try:
        base_cache.free(model)
        assert [weight() for weight in weights] == [None] * len(weights)
    finally:
        gc.enable()


@pytest.mark.parametrize("checkpoint", ["fp4"], indirect=True)
def test_an_adapter_on_it_applies_and_leaves_nothing_for_the_next_model(checkpoint, tmp_path):
    kind, folder = checkpoint
    adapted = save_adapter(tmp_path, loaded(folder))
    [tuned], described = ask(tmp_path, REQUESTS[:1])
    [bare], _ = ask(folder, REQUESTS[:1])
    assert tuned.probabilities == pytest.approx(own_pass(adapted, folder, tuned), abs=1e-4)
    assert bare.probabilities == pytest.approx(own_pass(loaded(folder), folder, bare), abs=1e-4)
    assert (described["dtype"], tuned.probabilities != bare.probabilities) == (kind, True)


def test_a_classifiers_answer_does_not_depend_on_its_batch(tmp_path):
    auto_class = transformers.AutoModelForSequenceClassification
    plain = save_tiny_classifier(tmp_path / "plain", labels="abc")
    folder = quantise(plain, tmp_path / "int8", "int8", auto_class)
    (together, described), ([alone], _) = ask(folder, REQUESTS), ask(folder, REQUESTS[:1])
    assert together[0].probabilities == pytest.approx(alone.probabilities, abs=1e-5)
    assert described["remarks"] == ["int8 weights", "fixed labels"]
