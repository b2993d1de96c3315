import json
import shutil

import pytest
import torch
import transformers
from safetensors.torch import save_file

from benchproof import BadInput, Question, Unsupported, evaluate
from benchproof.core.decisions import DecisionRequest
from selftest.tiny_models import ask, save_tiny_classifier

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["My card has not come.", "Hi", "What is the rate for euros today, and is there a fee?"]
TOPICS = Question.choice("?", ["card_arrival", "greeting", "exchange_rate"])
NAMES = ["card arrival", "greeting", "exchange rate"]
REQUESTS = [DecisionRequest(text, TOPICS) for text in TEXTS]
POOLS = {
    "cls": lambda states: states[0],
    "max": lambda states: states.amax(0),
    "mean": lambda states: states.mean(0),
    "mean_sqrt_len_tokens": lambda states: states.sum(0) / len(states) ** 0.5,
    "weightedmean": lambda states: (
        sum(n * each for n, each in enumerate(states, 1)) / sum(range(len(states) + 1))
    ),
    "lasttoken": lambda states: states[-1],
}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = save_tiny_classifier(tmp_path_factory.mktemp("encoder"))
    transformers.AutoModel.from_pretrained(folder, add_pooling_layer=False).save_pretrained(folder)
    return folder


def saved(encoder, folder, files, after=()):
    shutil.copytree(encoder, folder, dirs_exist_ok=True)
    kinds = ["Transformer", "Pooling", *after]
    modules = [
        {"type": f"sentence_transformers.models.{kind}", "path": kind if place else ""}
        for place, kind in enumerate(kinds)
    ]
    usual = {"modules.json": modules, "Pooling/config.json": {"pooling_mode": "mean"}}
    for name, content in (usual | files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder


def vectors(folder, texts, pool):
    model = transformers.AutoModel.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    with torch.inference_mode():
        return torch.stack([pool(model(**tokenizer(t, return_tensors="pt"))[0][0]) for t in texts])


def assert_rated(folder, expected, **settings):
    decisions, described = ask(folder, REQUESTS, **settings)
    found = torch.tensor([each.trace.extra["similarities"] for each in decisions])
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    assert [each.answer for each in decisions] == [TOPICS.options[n] for n in expected.argmax(1)]
    assert [*described["observed"]["paths"]] == ["padded-batch"]


def test_a_real_model_has_answers_and_no_calibration(tmp_path):
    states, labels = (vectors(MINILM, texts, POOLS["mean"]) for texts in (TEXTS, NAMES))
    assert_rated(MINILM, torch.cosine_similarity(states[:, None], labels, dim=-1))
    texts = [*TEXTS, "go " * 255]
    rows = [{"text": text, "label": TOPICS.options[n % 3]} for n, text in enumerate(texts)]
    run = evaluate(MINILM, rows, results_dir=tmp_path, quiet=True)
    assert [run.metrics[name].value for name in ("accuracy", "brier", "ece")] == [1, None, None]
    assert [*map(str, run.manifest.backend.remarks)] == ["nearest label by cosine"]
    [long] = [row for row in run.rows if row.outcome == "unsupported"]
    assert "has 257 tokens; the model takes 256" in long.message


@pytest.mark.parametrize("mode", POOLS)
def test_each_pooling_in_a_padded_batch(encoder, tmp_path, mode):
    files = {
        "Pooling/config.json": {"pooling_mode": mode},
        "config_sentence_transformers.json": {"similarity_fn_name": "dot"},
    }
    states, labels = (vectors(encoder, texts, POOLS[mode]) for texts in (TEXTS, NAMES))
    assert_rated(saved(encoder, tmp_path, files), states @ labels.T)


def test_prompts_dense_layers_and_a_template(encoder, tmp_path):
    files = {
        "Pooling/config.json": {"pooling_mode_mean_tokens": True, "include_prompt": False},
        "Dense/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"},
        "config_sentence_transformers.json": {
            "prompts": {"query": "find this: ", "passage": "a topic: "},
            "similarity_fn_name": "euclidean",
            "truncate_dim": 6,
        },
    }
    folder = saved(encoder, tmp_path, files, ["Dense", "Normalize"])
    weight, bias = torch.randn(8, 32) / 4, torch.randn(8)
    save_file({"linear.weight": weight, "linear.bias": bias}, folder / "Dense/model.safetensors")

    def pool(states):
        dense = (weight @ states[4:].mean(0) + bias).tanh()
        return (dense / dense.norm())[:6]

    states = vectors(encoder, [f"find this: {text}" for text in TEXTS], pool)
    labels = vectors(encoder, [f"a topic: on {name}" for name in NAMES], pool)
    assert_rated(folder, -torch.cdist(states, labels), label_template="on {}")


@pytest.mark.parametrize(
    ("files", "after", "cause"),
    [
        ({}, ["LSTM"], "a LSTM module"),
        ({"Dense/config.json": {"use_residual": True}}, ["Dense"], "`use_residual`"),
        ({"Dense/config.json": {"activation_function": "own.Swish"}}, ["Dense"], "own.Swish"),
        ({"Pooling/config.json": {"pooling_mode": "attention"}}, [], "attention pooling"),
        ({"Pooling/config.json": {}}, [], "lacks Pooling/config.json"),
        ({"sentence_bert_config.json": {"query_length": 32}}, [], "`query_length`"),
        ({"model_head.pkl": {}}, [], "SetFit"),
        ({"modules.json": [{"type": "own.Transformer", "path": ""}]}, [], "own.Transformer"),
        ({"modules.json": {"a": 1}}, [], "cannot load modules.json"),
        ({"modules.json": []}, [], "how it pools"),
    ],
)
def test_what_cannot_be_reproduced_is_refused(encoder, tmp_path, files, after, cause):
    with pytest.raises(BadInput, match=cause):
        ask(saved(encoder, tmp_path, files, after), [])


def test_options_that_it_cannot_tell_apart_are_unsupported(encoder, tmp_path):
    folder = saved(encoder, tmp_path, {})
    for question in (Question.choice("?", ["Spam", "spam"]), Question.noul("Spam?")):
        with pytest.raises(Unsupported):
            ask(folder, [DecisionRequest("Hi", question)])
