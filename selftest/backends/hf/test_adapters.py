import json
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from benchproof import BadInput, DecisionRequest, Question, Unsupported
from benchproof.backends import create_backend
from benchproof.backends.hf import base_cache
from benchproof.backends.hf.checkpoint import StoredCheckpoint
from benchproof.backends.hf.lora import with_lora
from benchproof.core.chat import ChatRequest, Message
from benchproof.core.settings import ModelSettings
from selftest.project import ticket
from selftest.tiny_models import (
    SMOL,
    ask,
    save_adapter,
    save_tiny_model,
    save_tiny_vision_model,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
REQUEST = DecisionRequest("It crashed.", Question.choice("Which team?", ["billing", "tech", "hr"]))
CAUSAL = transformers.AutoModelForCausalLM.from_pretrained
VISION = transformers.AutoModelForImageTextToText.from_pretrained


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(SMOL)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    return save_tiny_model(folder, attention_bias=True, tie_word_embeddings=True)


@pytest.fixture(scope="module")
def vision_base(tmp_path_factory):
    return save_tiny_vision_model(tmp_path_factory.mktemp("vision"))


@pytest.fixture
def adapter(base, tmp_path):
    save_adapter(tmp_path / "adapter", CAUSAL(base))
    return tmp_path / "adapter"


@pytest.fixture
def loads(monkeypatch):
    """Each model whose weights are read, from a start with none kept."""
    models, read = [], StoredCheckpoint._read_weights

    def noted(*arguments):
        assert not any(map(vars, models)), "two bases are in memory"
        models.append(read(*arguments))
        return models[-1]

    base_cache.release()
    monkeypatch.setattr(StoredCheckpoint, "_read_weights", noted)
    return models


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def decide(folder, **settings):
    return ask(folder, [REQUEST], **settings)[0][0]


def assert_equals_plain_pass(decision, model, tokenizer, temperature=1.0):
    with torch.inference_mode():
        logits = model(**tokenizer(decision.trace.prompt, return_tensors="pt")).logits[0, -1]
    plain = (logits[tokenizer.convert_tokens_to_ids(list("ABC"))] / temperature).softmax(0)
    assert list(decision.probabilities.values()) == pytest.approx(plain.tolist(), abs=1e-4)


def test_adapters_share_one_load_and_leave_no_trace(base, tmp_path, tokenizer, loads):
    bare = decide(base).probabilities
    kinds = [
        {},
        {"bias": "all"},
        {"modules_to_save": ["lm_head", "norm"]},
        {"use_dora": True, "target_modules": "all-linear"},
        {"init_lora_weights": "olora"},
        {"target_modules": ["embed_tokens"]},
    ]
    for seed, lora in enumerate(kinds):
        adapted = save_adapter(tmp_path / str(seed), CAUSAL(base), seed, **lora)
        decision = decide(tmp_path / str(seed))
        assert_equals_plain_pass(decision, adapted, tokenizer)
        assert decision.probabilities != pytest.approx(bare, abs=1e-3)
        assert decide(base).probabilities == bare
    assert len(loads) == 2


def test_another_base_or_dtype_frees_the_kept_one(adapter, tmp_path, loads):
    decide(adapter)
    decide(adapter, dtype="bfloat16")
    decide(save_tiny_model(tmp_path / "other", seed=1))
    assert [vars(model) for model in loads] == [{}] * 3


def test_an_adapter_takes_no_second_copy_of_the_weights(base, adapter):
    model = CAUSAL(base)
    weights = {weight.data_ptr() for weight in model.parameters()}
    assert weights < {weight.data_ptr() for weight in with_lora(model, adapter).parameters()}


def test_an_adapter_with_a_tokenizer_and_tokens_of_its_own(base, tmp_path):
    own, model = transformers.AutoTokenizer.from_pretrained(base), CAUSAL(base)
    own.add_special_tokens({"extra_special_tokens": ["<|go|>"]})
    own.chat_template = "{{ messages[0].content }}<|go|>"
    model.resize_token_embeddings(len(own), mean_resizing=False)
    adapted = save_adapter(tmp_path, model)
    own.save_pretrained(tmp_path)
    chat = ChatRequest((Message("user", "Hi"),))
    (decision, reply), _ = ask(tmp_path, [REQUEST, chat], max_tokens=4)
    assert_equals_plain_pass(decision, adapted, own)
    plain = adapted.generate(**own("Hi<|go|>", return_tensors="pt"), max_new_tokens=4)[0, 2:]
    assert (reply.trace.prompt, reply.text) == ("Hi<|go|>", own.decode(plain))


def test_the_identity_has_both_hashes(base, adapter, tmp_path):
    save_adapter(tmp_path / "other", CAUSAL(base), seed=1)
    bare, first, second = (
        create_backend(ModelSettings(model=str(folder))).identity()
        for folder in (base, adapter, tmp_path / "other")
    )
    assert first.items() > bare.items()
    assert [key for key in first if first[key] != second[key]] == ["adapter"]


def test_an_adapter_by_its_hub_id_in_a_run(project, adapter):
    cached, commit = project.folder / "hub/models--someone--tuned", "a" * 40
    shutil.copytree(adapter, cached / "snapshots" / commit)
    project.write("hub/models--someone--tuned/refs/main", commit)
    project.env |= {"HF_HUB_CACHE": str(project.folder / "hub"), "HF_HUB_OFFLINE": "1"}
    project.write_rows("t.jsonl", [ticket("t")])
    result = project.run("--cases=t.jsonl", "--model=someone/tuned", f"--model={adapter}")
    backends = [bundle.read_manifest()["backend"] for bundle in result.bundles]
    assert (result.code, len(backends)) == (0, 2), result.output
    assert {"revision": commit} in [backend["adapter"] for backend in backends]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda w: {k.replace(".layers.", ".blocks."): v for k, v in w.items()}, "do not fit"),
        (lambda w: {k: v for k, v in w.items() if ".1." not in k}, "lacks 4 of its weights"),
        (lambda w: {k: v[:, :2].contiguous() for k, v in w.items()}, "size mismatch"),
        (lambda w: {}, "lacks 8 of its weights"),
    ],
)
def test_weights_that_do_not_fit_the_base_are_refused(adapter, change, cause):
    file = adapter / "adapter_model.safetensors"
    save_file(change({key: tensor.clone() for key, tensor in load_file(file).items()}), file)
    with pytest.raises(BadInput, match=cause):
        decide(adapter)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"target_modules": ["c_attn"]}, "c_attn"),
        ({"peft_type": "PROMPT_TUNING"}, "not a plain LoRA"),
        ({"alora_invocation_tokens": [5]}, "not a plain LoRA"),
        ({"task_type": "SEQ_CLS"}, "merge it"),
        ({"base_model_name_or_path": None}, "Set `base_model_name_or_path`"),
        ({"base_model_name_or_path": "./gone"}, "gone is not a folder.*Set `base_model_name"),
    ],
)
def test_an_adapter_that_cannot_run_is_refused(adapter, changes, cause):
    edit(adapter / "adapter_config.json", **changes)
    with pytest.raises(BadInput, match=cause):
        decide(adapter)


def save_decoder(folder, base, load=CAUSAL, lora=None, **manifest):
    adapted = save_adapter(folder / "adapter", load(base), **lora or {})
    edit(folder / "adapter/adapter_config.json", base_model_name_or_path="./where-it-was-trained")
    defaults = {"base_model": str(base), "max_options": 30, "temperature": 2.5}
    (folder / "manifest.json").write_text(json.dumps(defaults | manifest))
    return adapted


@pytest.mark.parametrize(
    ("load", "lora"),
    [
        (CAUSAL, {}),
        (VISION, {"target_modules": ["q_proj", "in_proj_qkv", "qkv"]}),
        (
            VISION,
            {
                "target_modules": r".*language_model.*\.(q|up)_proj",
                "alpha_pattern": {r"language_model\.layers\.0\.mlp\.up_proj": 32},
            },
        ),
    ],
    ids=["causal class", "vision class", "vision class by pattern"],
)
def test_a_decoder_checkpoint(vision_base, tmp_path, load, lora):
    tokenizer = transformers.AutoTokenizer.from_pretrained(vision_base)
    adapted = save_decoder(tmp_path, vision_base, load, lora)
    assert_equals_plain_pass(decide(tmp_path), adapted, tokenizer)


def test_an_adapter_of_the_causal_class_fits_the_vision_class(vision_base, tmp_path):
    adapted = save_adapter(tmp_path, CAUSAL(vision_base), target_modules="all-linear")
    tokens = torch.tensor([[5, 6, 7]])
    with torch.inference_mode():
        logits = with_lora(VISION(vision_base), tmp_path)(tokens).logits
        assert torch.allclose(logits, adapted(tokens).logits, atol=1e-4)


def test_a_decoder_checkpoint_is_calibrated_only_if_asked(base, tmp_path, tokenizer):
    adapted = save_decoder(tmp_path, base)
    [decision], described = ask(tmp_path, [REQUEST], calibrated=True)
    assert_equals_plain_pass(decision, adapted, tokenizer, temperature=2.5)
    assert (described["calibration_temperature"], described["remarks"]) == (2.5, ["calibrated"])
    assert decision.trace.option_mass == decide(tmp_path).trace.option_mass
    with pytest.raises(BadInput, match="leave out --calibrated"):
        decide(base, calibrated=True)
    edit(tmp_path / "manifest.json", temperature=0)
    with pytest.raises(BadInput, match="`temperature` must be a number above 0"):
        decide(tmp_path)


def test_the_prompts_and_limits_of_a_decoder_checkpoint(base, tmp_path):
    save_decoder(tmp_path, base, max_length=300)
    questions = [
        Question.choice("", {"repairs": "Broken things", "sales": None, "hr": None}),
        Question.noul("At risk?"),
        Question.noul("", yes="Hurt"),
        Question.noul("Risk?", no="Safe"),
        Question.score("How soon?", ["later", "now"]),
        Question.choice("?", [f"o{n}" for n in range(28)]),
    ]
    decisions, _ = ask(tmp_path, [DecisionRequest("Stuck.", question) for question in questions])
    *texts, many = (d.trace.prompt.split("user\n")[1].split("<|im_end|>")[0] for d in decisions)
    assert texts == [
        "Choose the option that best answers the question below.\n\nStuck.\n\n"
        "Options:\nA) repairs: Broken things\nB) sales\nC) hr\n\n"
        "Answer with a single letter (A/B/C).",
        "At risk?\n\nStuck.\n\nOptions:\nA) Yes\nB) No\n\nAnswer with a single letter (A/B).",
        "Yes: Hurt\n\nStuck.\n\nOptions:\nA) Yes\nB) No\n\nAnswer with a single letter (A/B).",
        "Risk?\nNo: Safe\n\nStuck.\n\n"
        "Options:\nA) Yes\nB) No\n\nAnswer with a single letter (A/B).",
        "How soon?\n\nStuck.\n\nOptions:\nA) later\nB) now\n\nAnswer with a single letter (A/B).",
    ]
    assert many.endswith(
        "Z) o25\nAA) o26\nAB) o27\n\n"
        "Answer with a single option code from the list above (A .. AB)."
    )
    with pytest.raises(Unsupported, match="31 options; the model takes 30"):
        ask(tmp_path, [DecisionRequest("?", Question.choice("?", [f"o{n}" for n in range(31)]))])
    with pytest.raises(Unsupported, match="the model takes 300"):
        ask(tmp_path, [DecisionRequest(" go" * 300, questions[1])])
