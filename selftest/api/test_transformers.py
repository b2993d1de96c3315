"""A transformers model that is already in memory, and the guide's examples."""

import copy
import gc
import re

import pandas as pd
import pytest
import torch
import transformers

from benchproof import BadInput, evaluate
from selftest.project import ROOT
from selftest.tiny_models import (
    SMOL,
    save_adapter,
    save_tiny_classifier,
    save_tiny_vision_model,
    tiny_model,
)

TEXTS = ["Where is my card?", "The rate for euros", "My card is late", "What is a dollar worth?"]
ROWS = [{"text": t, "category": ("card", "rate")[n % 2]} for n, t in enumerate(TEXTS)]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(SMOL)


def odds(model, rows=ROWS, **options):
    run = evaluate(model, rows, quiet=True, **options)
    assert run.passed
    return [row.grades[0].probabilities["card"] for row in run.rows], run.manifest.backend


def test_it_answers_as_from_disk_and_training_goes_on_unchanged(tokenizer, tmp_path, monkeypatch):
    monkeypatch.delattr(gc, "freeze")
    model = tiny_model("llama", len(tokenizer), attention_dropout=0.5).train()
    model.model.layers[0].eval()
    model.save_pretrained("saved")
    tokenizer.save_pretrained("saved")
    twin, tokens = copy.deepcopy(model), torch.tensor([[5, 6, 7, 8]])

    def state():
        return (
            [(layer.training, set(vars(layer))) for layer in model.modules()],
            (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist()),
            transformers.logging.get_verbosity(),
        )

    before = state()
    (ours, backend), (stored, from_disk) = (
        odds(model, tokenizer=tokenizer),
        odds(tmp_path / "saved"),
    )
    assert ours == stored
    assert backend.observed["paths"] == from_disk.observed["paths"] == {"prefix-tree": 4}
    assert state() == before
    for each in (model, twin):
        torch.manual_seed(0)
        each(input_ids=tokens, labels=tokens).loss.backward()
    assert torch.equal(model.lm_head.weight.grad, twin.lm_head.weight.grad)


def test_other_weights_under_the_same_name_do_not_resume(tokenizer):
    model = tiny_model("llama", len(tokenizer)).to(torch.bfloat16)
    options = {"tokenizer": tokenizer, "checkpoint": "best"}
    assert odds(model, **options)[1].facts["dtype"] == "bfloat16"
    odds(model, resume=True, **options)
    model.lm_head.weight.data[0, 0] += 1
    with pytest.raises(BadInput, match="weights_sha256"):
        odds(model, resume=True, **options)


def test_a_lora_adapter_takes_part_also_when_compiled(tokenizer):
    model = tiny_model("llama", len(tokenizer))
    bare = odds(model, tokenizer=tokenizer)[0]
    adapted = save_adapter("adapter", model).train()
    ours = odds(torch.compile(adapted, backend="eager"), tokenizer=tokenizer)[0]
    merged = odds(adapted.merge_and_unload(), tokenizer=tokenizer)[0]
    assert ours == pytest.approx(merged, abs=1e-4)
    assert ours != pytest.approx(bare, abs=1e-3)


def test_a_classifier_in_a_pipeline(tmp_path):
    folder = save_tiny_classifier(tmp_path / "saved", labels=("card", "rate"))
    pipeline = transformers.pipeline("text-classification", str(folder))
    # As after a new head is put on a pretrained encoder.
    pipeline.model.config.architectures = ["BertForMaskedLM"]
    with torch.autocast("cpu"):
        ours = odds(pipeline)[0]
        assert torch.is_autocast_enabled("cpu")
    assert ours == odds(folder)[0]


def test_a_vision_model_with_its_processor(tmp_path):
    import PIL.Image

    PIL.Image.new("RGB", (40, 40), "red").save("red.png")
    rows = [row | {"image": "red.png"} for row in ROWS[:2]]
    folder = save_tiny_vision_model(tmp_path / "saved", "llava", processor=True)
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    processor = transformers.AutoProcessor.from_pretrained(folder)
    size = len(processor.tokenizer)
    from_disk = pytest.approx(odds(folder, rows)[0], abs=1e-6)
    assert odds(model, rows, tokenizer=processor)[0] == from_disk
    assert len(processor.tokenizer) == size


def test_a_model_that_cannot_answer_is_refused(tokenizer):
    model = tiny_model("llama")
    with pytest.raises(BadInput, match="tokenizer="):
        evaluate(model, ROWS)
    with pytest.raises(BadInput, match="LlamaModel has no head"):
        evaluate(model.model, ROWS, tokenizer=tokenizer)


def test_the_examples_of_the_guide(tokenizer):
    for name in ("train.csv", "test.csv"):
        pd.DataFrame(ROWS).to_csv(name, index=False)
    model, tokens = tiny_model("llama", len(tokenizer)).train(), torch.tensor([[5, 6, 7]])
    names = {
        "model": model,
        "tokenizer": tokenizer,
        "optimizer": torch.optim.SGD(model.parameters(), lr=0.1),
        "batches": [{"input_ids": tokens, "labels": tokens}] * 2,
    }
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python-api.md").read_text(), re.S)
    assert len(examples) == 3
    for example in examples:
        exec(example, names)
        assert names["run"].passed
    assert names["accuracy"].value == 1
