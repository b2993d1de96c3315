from dataclasses import replace

import pytest
import torch
import transformers

from benchproof import BadInput, Question, Unsupported, evaluate
from benchproof.core.decisions import DecisionRequest
from selftest.tiny_models import ask, save_tiny_classifier

TEXTS = ["My card has not come.", "Hi", "What is the rate for euros today, and is there a fee?"]
TOPICS = Question.choice("?", ["card_arrival", "rates", "neutral"])
NAMES = ["card arrival", "rates", "neutral"]


@pytest.fixture(scope="module")
def nli(tmp_path_factory):
    return save_tiny_classifier(tmp_path_factory.mktemp("nli"))


def requests(question):
    return [DecisionRequest(text, question) for text in TEXTS]


def pipeline(folder, labels, **options):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    model.config.label2id = {name: n for n, name in model.config.id2label.items()}
    pipe = transformers.pipeline("zero-shot-classification", model, tokenizer=str(folder))
    found = [pipe(text, labels, **options) for text in TEXTS]
    rated = [dict(zip(each["labels"], each["scores"], strict=True)) for each in found]
    return [pytest.approx([each[label] for label in labels], abs=1e-5) for each in rated]


def shares(decisions):
    return [list(decision.distribution.values()) for decision in decisions]


@pytest.mark.parametrize("labels", [None, ("entailment", "not_entailment")])
def test_options_and_statements_are_rated_as_by_the_pipeline(nli, tmp_path, labels):
    folder = save_tiny_classifier(tmp_path, labels=labels) if labels else nli
    decisions, described = ask(folder, requests(TOPICS))
    assert shares(decisions) == pipeline(folder, NAMES)
    assert described["remarks"] == ["zero-shot by entailment"]
    expected = pipeline(folder, ["card arrival"], hypothesis_template="On {}")
    for question, template in [
        (Question.noul("?"), "On card arrival"),
        (replace(Question.noul("?"), label="card_arrival"), "On {}"),
    ]:
        decisions, _ = ask(folder, requests(question), label_template=template)
        assert [each[:1] for each in shares(decisions)] == expected


def test_descriptions_are_read_and_stand_in_for_codes(nli):
    described = Question.choice("?", {"cards": "lost or late.", "rates": None})
    decisions, _ = ask(nli, requests(described))
    assert shares(decisions) == pipeline(nli, ["cards: lost or late", "rates"])
    decisions, _ = ask(nli, requests(Question.choice("?", {"A": "cards", "B": "rates"})))
    assert shares(decisions) == pipeline(nli, ["cards", "rates"])


@pytest.mark.parametrize(
    ("state", "question", "cause"),
    [
        ("Hi", Question.choice("?", ["0", "1"]), "says nothing by itself"),
        ("Hi", Question.choice("?", ["a_b", "a b"]), "read the same"),
        ("Hi", Question.noul("Spam?"), "--label-template"),
        ("Hi", Question.score("?", ["bad", "good"]), "of a score"),
        ("Premise: a\nHypothesis: b", Question.choice("?", ["follows", "not"]), "no label"),
        # It fits beside every hypothesis but the longest.
        ("go " * 392, TOPICS, "has 401 tokens"),
    ],
)
def test_what_entailment_cannot_answer_is_unsupported(nli, state, question, cause):
    with pytest.raises(Unsupported, match=cause):
        ask(nli, [DecisionRequest(state, question)])


def test_a_template_that_cannot_apply_is_refused(nli, tmp_path):
    with pytest.raises(BadInput, match="where the name of each option goes"):
        ask(nli, requests(TOPICS), label_template="About it")
    with pytest.raises(BadInput, match="no NLI or embedding model"):
        ask(save_tiny_classifier(tmp_path, labels="ab"), [], label_template="On {}")


def test_the_method_and_the_template_are_in_the_evidence(nli, tmp_path):
    rows = [{"text": t, "label": name} for t, name in zip(TEXTS, TOPICS.options, strict=True)]
    run = evaluate(nli, rows, label_template="On {}", results_dir=tmp_path, quiet=True)
    assert [*map(str, run.manifest.backend.remarks)] == ["zero-shot by entailment"]
    assert "\nOn card arrival\n" in run.rows[0].calls[0].prompt
    assert run.manifest.settings["label_template"] == "On {}"


def test_a_multi_label_head_rates_the_label_that_is_asked_about(tmp_path):
    kind = "multi_label_classification"
    folder = save_tiny_classifier(tmp_path, labels=["Late", "fee"], problem_type=kind)
    asked = [replace(Question.noul(name), label=name) for name in ("fee", "late")]
    decisions, described = ask(folder, [DecisionRequest(TEXTS[0], each) for each in asked])
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(TEXTS[0], return_tensors="pt")
    with torch.inference_mode():
        late, fee = model(**inputs).logits[0].sigmoid().tolist()
    assert [each.distribution["yes"] for each in decisions] == pytest.approx([fee, late], abs=1e-5)
    assert described["observed"]["paths"] == {"padded-batch": 1}
    with pytest.raises(Unsupported, match="multi-label cases"):
        ask(folder, requests(Question.choice("?", ["late", "fee"])))
