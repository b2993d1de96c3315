import asyncio
import json
import re

import pytest
import torch
import transformers

from benchproof import BadInput, DecisionRequest, Question, Unsupported
from benchproof.backends import create_backend
from benchproof.core.cases import DecisionCase
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Workload
from selftest.tiny_models import SST2, ask, save_adapter, save_tiny_classifier

OPTIONS = ["neutral", "entailment", "contradiction"]
QUESTION = Question.choice("How do they relate?", OPTIONS)
PAIRS = [
    ("It rains.", "It is wet."),
    ("The shop shut at noon,\nas ever.", "It opened."),
    ("No", ""),
]
STATES = [f"Premise: {premise}\nHypothesis: {hypothesis}" for premise, hypothesis in PAIRS]
REQUESTS = [DecisionRequest(state, QUESTION) for state in STATES]
LOAD = transformers.AutoModelForSequenceClassification.from_pretrained


@pytest.fixture(scope="module")
def nli(tmp_path_factory):
    return save_tiny_classifier(tmp_path_factory.mktemp("nli"))


def plain(folder, inputs, labels=None, temperature=1.0, model=None):
    """Each input's probabilities by label, from one unpadded pass."""
    model, tokenizer = model or LOAD(folder), transformers.AutoTokenizer.from_pretrained(folder)
    labels = labels or [label.lower() for label in model.config.id2label.values()]
    with torch.inference_mode():
        rows = [
            model(**tokenizer(*([t] for t in texts), return_tensors="pt")).logits[0]
            for texts in inputs
        ]
    shares = [(row / temperature).softmax(0).tolist() for row in rows]
    return [pytest.approx(dict(zip(labels, row, strict=True)), abs=1e-5) for row in shares]


def test_a_real_classifier_in_a_run(project):
    texts = {
        "A joy from start to finish.": "positive",
        "Dull.": "negative",
        "I loved it": "positive",
    }
    project.write("films.csv", "text,label\n" + "".join(f"{t},{y}\n" for t, y in texts.items()))
    result = project.run("--cases=films.csv", "--options=positive,negative", f"--model={SST2}")
    assert (result.code, result.metric("accuracy")) == (0, 1)
    assert result.manifest["backend"]["observed"] == {"paths": {"padded-batch": 3}}
    calls = [row["calls"][0] for row in result.rows]
    assert [c["probabilities"] for c in calls] == plain(SST2, [[c["prompt"]] for c in calls])


@pytest.mark.parametrize(
    ("family", "changes", "path"),
    [
        ("bert", {}, "padded-batch"),
        ("modernbert", {"cls_token_id": 101, "sep_token_id": 102}, "padded-batch"),
        ("gpt2", {}, "padded-batch"),
        ("gpt2", {"pad_token_id": None}, "one-at-a-time"),
        # Its convolutions read the padding.
        ("convbert", {"embedding_size": 32}, "one-at-a-time"),
    ],
)
def test_pairs_in_a_batch_equal_plain_passes_with_labels_matched_by_name(
    tmp_path, family, changes, path
):
    decisions, described = ask(save_tiny_classifier(tmp_path, family, **changes), REQUESTS)
    assert [decision.probabilities for decision in decisions] == plain(tmp_path, PAIRS)
    assert list(decisions[0].probabilities) == OPTIONS
    assert described["observed"]["paths"] == {path: 3}


def test_list_counts_what_it_can_answer_without_the_weights(project_with_data, nli):
    for file in nli.glob("*.json"):
        project_with_data.write(f"nli/{file.name}", file.read_text())
    listed = project_with_data.benchproof("list", "--suite=triage,jabr", "--model=nli").output
    assert re.search(r"triage +189 +81 +108 +labels: 108", listed)
    jabr = re.findall(r"jabr\S* +\d+ +(\d+) +\d+ +labels", listed)
    assert jabr == ["25", "362"]


def test_the_forms_of_a_pair(nli):
    as_data = DecisionRequest({"hypothesis": PAIRS[0][1], "premise": PAIRS[0][0]}, QUESTION)
    spelt = DecisionRequest("Premise: It rains.[SEP]\nHypothesis: It is wet.", QUESTION)
    (data, quoted), _ = ask(nli, [as_data, spelt])
    assert [data.probabilities] == plain(nli, PAIRS[:1])
    assert quoted.trace.prompt_tokens == data.trace.prompt_tokens + len(["[", "sep", "]"])
    with pytest.raises(Unsupported, match="Premise:"):
        ask(nli, [DecisionRequest("It rains, so it is wet.", QUESTION)])


def test_unnamed_labels_are_never_matched_by_position(tmp_path):
    folder = save_tiny_classifier(tmp_path, labels=2)
    for question in (Question.noul("?"), Question.score("?", "ab"), Question.choice("?", "ab")):
        with pytest.raises(Unsupported, match="LABEL_0, LABEL_1"):
            ask(folder, [DecisionRequest("Hi", question)])


@pytest.mark.parametrize(("family", "limit"), [("bert", 400), ("roberta", 399)])
def test_a_text_is_never_cut(tmp_path, family, limit):
    folder, question = save_tiny_classifier(tmp_path, family, "ab"), Question.choice("?", "ab")
    [longest], _ = ask(folder, [DecisionRequest("go " * (limit - 2), question)])
    assert longest.trace.prompt_tokens == limit
    with pytest.raises(Unsupported, match=f"has {limit + 1} tokens"):
        ask(folder, [DecisionRequest("go " * (limit - 1), question)])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"labels": 1}, "regression"),
        ({"problem_type": "regression"}, "regression"),
        ({"labels": ["spam", "Spam"]}, "same name"),
    ],
)
def test_a_head_that_is_no_choice_is_refused(tmp_path, changes, cause):
    with pytest.raises(BadInput, match=cause):
        ask(save_tiny_classifier(tmp_path, **changes), [])


def test_an_adapter_on_a_classifier_brings_its_head(nli, tmp_path):
    adapted = save_adapter(tmp_path, LOAD(nli), target_modules=["query"], task_type="SEQ_CLS")
    assert [d.probabilities for d in ask(tmp_path, REQUESTS)[0]] == plain(nli, PAIRS, model=adapted)
    assert [d.probabilities for d in ask(nli, REQUESTS)[0]] == plain(nli, PAIRS)


def test_an_encoder_checkpoint(tmp_path):
    model = save_tiny_classifier(tmp_path / "model", "modernbert", labels=3)
    (tmp_path / "manifest.json").write_text(json.dumps({"temperature": 1.345}))
    by_position = ["entailment", "neutral", "contradiction"]
    expected = plain(model, [[state] for state in STATES], by_position, temperature=1.345)
    assert [decision.probabilities for decision in ask(tmp_path, REQUESTS)[0]] == expected
    with pytest.raises(Unsupported, match="has 257 tokens; the model takes 256"):
        ask(tmp_path, [DecisionRequest("go " * 255, QUESTION)])

    save_tiny_classifier(model, "modernbert", labels=by_position[::-1])
    with pytest.raises(BadInput, match="has the labels contradiction, neutral, entailment"):
        ask(tmp_path, [])
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(BadInput, match="`temperature` must be"):
        ask(tmp_path, [])


def test_a_label_that_the_options_lack_keeps_its_share(nli):
    fewer = [DecisionRequest(state, Question.choice("?", OPTIONS[:2])) for state in STATES]
    decisions, _ = ask(nli, fewer)
    named = ["CONTRADICTION", "neutral", "entailment"]
    assert [decision.distribution for decision in decisions] == plain(nli, PAIRS, named)


def test_labels_of_yes_and_no_answer_a_suites_one_question_but_not_one_of_several(tmp_path):
    folder = save_tiny_classifier(tmp_path, labels=["no", "yes"])
    spam, rude, urgent = (
        DecisionCase(id=words, suite=suite, state="Hi", question=Question.noul(words))
        for suite, words in [("a", "Spam?"), ("b", "Rude?"), ("b", "Urgent?")]
    )
    backend = create_backend(ModelSettings(model=str(folder)))
    with asyncio.Runner() as runner:
        runner.run(backend.open(Workload(cases=[spam, rude, urgent])))
        assert runner.run(backend.decide(spam.first_request())).answer in ("yes", "no")
        with pytest.raises(Unsupported, match="reads no question"):
            runner.run(backend.decide(rude.first_request()))
        runner.run(backend.close())
