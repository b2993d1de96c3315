"""Each kind of model as its library's documentation runs it: `ROUTE MODEL CASES.csv OUT.json`."""

import csv
import json
import sys
from pathlib import Path

BATCH = 32


def tf_idf(model, texts, gold):
    import joblib
    from sklearn.metrics import classification_report, log_loss

    pipeline = joblib.load(model)
    probabilities = pipeline.predict_proba(texts)
    print(classification_report(gold, pipeline.classes_[probabilities.argmax(axis=1)]))
    print(log_loss(gold, probabilities))
    return probabilities.max(axis=1).tolist()


def zero_shot(model, texts, gold):
    from transformers import pipeline

    names = _names(gold)
    found = pipeline("zero-shot-classification", model)(texts, names, batch_size=BATCH)
    return [[each["scores"][each["labels"].index(name)] for name in names] for each in found]


def embedding(model, texts, gold):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(model)
    labels = model.encode_document(_names(gold))
    return model.similarity(model.encode_query(texts, batch_size=BATCH), labels).tolist()


def seq2seq_decisions(model, prompts, gold):
    """A pass for each prompt, with its options as the batch."""
    import torch

    model, tokenizer = _seq2seq(model)
    names, found = _names(gold), []
    for prompt in prompts:
        inputs = tokenizer([prompt], return_tensors="pt")
        targets = tokenizer(text_target=names, padding=True, return_tensors="pt")
        with torch.inference_mode():
            states = model.get_encoder()(**inputs).last_hidden_state.expand(len(names), -1, -1)
            logits = model(encoder_outputs=(states,), labels=targets.input_ids).logits
        each = logits.log_softmax(-1).gather(-1, targets.input_ids[..., None])[..., 0]
        found.append((each * targets.attention_mask).sum(-1).softmax(0).tolist())
    return found


def seq2seq_chat(model, prompts, gold):
    model, tokenizer = _seq2seq(model)
    replies = []
    for start in range(0, len(prompts), BATCH):
        inputs = tokenizer(prompts[start : start + BATCH], padding=True, return_tensors="pt")
        tokens = model.generate(**inputs, max_new_tokens=64)
        replies += tokenizer.batch_decode(tokens, skip_special_tokens=True)
    return replies


def _seq2seq(name):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    return AutoModelForSeq2SeqLM.from_pretrained(name), AutoTokenizer.from_pretrained(name)


def _names(gold):
    return [name.replace("_", " ") for name in sorted(set(gold))]


route, model, cases, out = sys.argv[1:]
with open(cases, newline="", encoding="utf-8") as file:
    _, *rows = csv.reader(file)
found = globals()[route](model, [row[0] for row in rows], [row[1] for row in rows])
Path(out).write_text(json.dumps(found))
