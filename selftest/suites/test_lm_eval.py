"""lm-eval's tasks against lm-eval itself, which is given the same model."""

import asyncio
import json

import datasets
import pytest
from lm_eval import evaluate as lm_evaluate
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager

import benchproof
from benchproof.backends.mock import Mock
from benchproof.cli import main
from benchproof.core.completions import CompletionRequest, LikelihoodRequest
from benchproof.core.errors import BadInput, Unsupported
from selftest import lm_eval_tasks
from selftest.gguf_model import SMOL, llama_server_binary, smol_gguf
from selftest.lm_eval_tasks import SHIPPED, disagreement, lines_of, write_task
from selftest.project import read_raw

NO_TRAINING = {"training_split": None, "validation_split": None}
GROUPS = """
group: both
task:
  - {group: sums, task: [gsm8k], aggregate_metric_list: [{metric: exact_match}]}
  - arc_easy
  - arc_challenge
aggregate_metric_list:
  - {metric: acc_norm, weight_by_size: false}
  - {metric: acc}
"""
SUITES = (
    *("both", "voting", "bbh_cot_fewshot_navigate", "bbh_zeroshot_date_understanding", "blanks"),
    *("last_word", "texts", "shares", "translation", "informed", "entailment", "prefixed"),
)


@pytest.fixture(scope="module", autouse=True)
def own_caches(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path_factory.mktemp("datasets"))
        patch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
        yield


@pytest.fixture(scope="module")
def tasks(tmp_path_factory, public_data):
    """Every output type, nested groups, repeats, and metrics of a whole corpus."""
    folder, data = tmp_path_factory.mktemp("tasks"), public_data
    lm_eval_tasks.arc(folder, data, 30)
    lm_eval_tasks.arc(folder, data, 12, "arc_challenge")
    lm_eval_tasks.gsm8k(folder, data, 8, shots=40)
    voting = "gsm8k/gsm8k-cot-self-consistency.yaml"
    lm_eval_tasks.gsm8k(folder, data, 2, "voting", voting, shots=1)
    lm_eval_tasks.bbh(folder, data, 6, "navigate", "cot_fewshot")
    lm_eval_tasks.bbh(folder, data, 1, "date_understanding", "zeroshot")
    (folder / "both.yaml").write_text(GROUPS)

    arc = lines_of(data / "arc/arc_easy.jsonl", 12)
    texts = [row["query"] for row in arc]
    blanks = [
        {"sentence": f"{row['query']} So _ is it.", "answer": str(1 + n % 2)}
        | dict(zip(("option1", "option2"), row["choices"], strict=False))
        for n, row in enumerate(arc)
    ]
    write_task(folder, "blanks", "winogrande/default.yaml", {"train": blanks, "validation": blanks})
    write_task(
        folder, "last_word", "lambada/lambada_openai.yaml", {"test": [{"text": t} for t in texts]}
    )
    pages = {"test": [{"page": text} for text in texts]}
    write_task(folder, "texts", "wikitext/wikitext.yaml", pages, **NO_TRAINING)
    several = [
        {
            "question": row["query"],
            "mc2_targets": {"choices": row["choices"], "labels": [1, 1, 0, 0]},
        }
        for row in arc
    ]
    write_task(folder, "shares", "truthfulqa/truthfulqa_mc2.yaml", {"validation": several})
    pairs = [{"translation": {"de": f"{t} 7", "en": "Final answer: 7 it is"}} for t in texts]
    write_task(
        folder,
        "translation",
        "translation/wmt16_de-en.yaml",
        {"test": pairs},
        **NO_TRAINING,
        fewshot_split=None,
    )
    choice = {"doc_to_text": "query", "doc_to_choice": "choices", "doc_to_target": "gold"}
    choice |= {"output_type": "multiple_choice"}
    metrics = [{"metric": name} for name in ("acc_mutual_info", "brier_score", "mcc")]
    write_task(folder, "informed", None, {"test": arc}, **choice, metric_list=metrics)
    prefixed = {"gen_prefix": "It is", "description": "Be brief.\n", "fewshot_split": "test"}
    write_task(folder, "prefixed", None, {"test": arc}, **choice, **prefixed, num_fewshot=2)
    pairs = [{"premise": t, "hypothesis": "True", "label": n % 3} for n, t in enumerate(texts)]
    splits = {"train": pairs, "validation": pairs}
    return write_task(folder, "entailment", "super_glue/cb/default.yaml", splits)


@pytest.fixture
def run(tasks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*names, model="mock", **options):
        suite = ",".join(f"lm-eval:{name}" for name in names)
        options = {"tasks_dir": str(tasks), "suite": suite, "allow_invalid": True} | options
        return benchproof.evaluate(model, quiet=True, **options)

    return run


class MockForLmEval(LM):
    """It keeps what it is asked. Its chat template is JSON, which the mock reads as messages."""

    def apply_chat_template(self, chat_history, add_generation_prompt=True):
        return json.dumps(chat_history)

    @property
    def tokenizer_name(self):
        return "mock"

    def rate(self, context, text):
        request = LikelihoodRequest(context and self.plain(context), (text,))
        return asyncio.run(Mock().likelihoods(request)).each[0]

    def plain(self, prompt):
        is_chat = prompt.startswith('[{"role"')
        return "\n".join(turn["content"] for turn in json.loads(prompt)) if is_chat else prompt

    def loglikelihood(self, requests):
        return [(r.logprob, r.is_greedy) for r in (self.rate(*each.args) for each in requests)]

    def loglikelihood_rolling(self, requests):
        return [self.rate(None, *each.args).logprob for each in requests]

    def generate_until(self, requests):
        asked = (CompletionRequest(self.plain(r.args[0]), r.args[1]["until"]) for r in requests)
        return [asyncio.run(Mock().complete(each)).text for each in asked]


def by_lm_eval(model, folder, names, chat=False):
    loaded = TaskManager(include_path=folder, include_defaults=False).load(list(names))
    for task in loaded["tasks"].values():
        task.set_fewshot_seed(1234)
    options = {"apply_chat_template": chat, "fewshot_as_multiturn": chat}
    return lm_evaluate(model, loaded, bootstrap_iters=0, **options)


def raw_rows(result):
    return read_raw(result.bundle.raw_path)


def prompts_of(row):
    for request in (call["request"] for call in row["calls"]):
        chat = json.dumps(request["messages"]) if "messages" in request else None
        prompt = chat or request.get("prompt", request.get("context"))
        yield from ((text,) for text in request.get("texts", ()))
        yield from ((prompt, text) for text in request.get("continuations", ()))
        if "max_tokens" in request:
            yield (prompt,)


@pytest.mark.parametrize("chat", ["off", "on"])
def test_prompts_and_figures_are_lm_evals(run, tasks, chat):
    theirs = by_lm_eval(MockForLmEval(), tasks, SUITES, chat == "on")
    ours = run(*SUITES, chat_template=chat)
    rows = {row["id"]: row for row in raw_rows(ours)}
    for task, samples in theirs["samples"].items():
        for sample in samples:
            asked = {tuple(a for a in each if isinstance(a, str)) for each in sample["arguments"]}
            assert set(prompts_of(rows[f"{task}/{sample['doc_id']}"])) == asked
    assert len(rows["voting/0"]["calls"]) == 64
    assert rows["voting/0"]["calls"][0]["request"]["temperature"] == 0.2

    compared = 0
    for name, figures in theirs["results"].items():
        suite, prefix = (name, "") if name in SUITES else ("both", f"{name}:")
        metrics = ours.manifest.suites[f"lm-eval:{suite}"].metrics
        for key in (key for key in figures if "," in key and "_stderr" not in key):
            assert metrics[prefix + key.removesuffix(",none")].value == pytest.approx(figures[key])
            compared += 1
    assert compared > 30
    facts = ours.manifest.suites["lm-eval:both"].facts
    assert (facts["shots"], facts["chat_template"]) == ([0, 5], chat == "on")
    assert facts["versions"]["gsm8k"] == 3.0


def test_figures_that_are_not_right_or_wrong_make_no_accuracy(run, tasks, capsys):
    names = ("texts", "shares", "translation", "entailment")
    result = run(*names)
    suites = {name: result.manifest.suites[f"lm-eval:{name}"] for name in names}
    assert [each.counts.measured for each in suites.values()] == [12, 12, 12, 0]
    assert suites["shares"].metrics["acc"].low < suites["shares"].metrics["acc"].value
    bleu = suites["translation"].metrics["bleu"]
    assert (bleu.low, bleu.facts["whole_corpus"]) == (None, True)
    assert "of the whole corpus only" in suites["translation"].findings[0].text
    assert main(["verify", result.id, f"--tasks-dir={tasks}"]) == 0
    assert main(["regrade", result.id, f"--tasks-dir={tasks}"]) == 0
    assert "0 of 48 verdicts changed" in capsys.readouterr().out


def test_the_oracle_passes_and_the_decoy_fails(run):
    names = ("both", "bbh_cot_fewshot_navigate", "blanks", "last_word", "informed")
    for model, outcome in (("oracle", "correct"), ("decoy", "wrong")):
        assert {row["outcome"] for row in raw_rows(run(*names, model=model))} == {outcome}


def test_a_document_has_the_same_shots_under_any_limit(run):
    whole = {row["id"]: row for row in raw_rows(run("gsm8k"))}
    for row in raw_rows(run("gsm8k", limit=2, seed=5)):
        assert row["calls"][0]["request"] == whole[row["id"]]["calls"][0]["request"]
    for row in raw_rows(run("gsm8k", shots=1, gen_kwargs="max_gen_toks=9,temperature=0.5")):
        request = row["calls"][0]["request"]
        assert request["prompt"].count("Question:") == 2
        assert (request["max_tokens"], request["temperature"]) == (9, 0.5)
        assert row["item_sha256"] == whole[row["id"]]["item_sha256"]


def test_a_tag_has_each_tasks_figures_and_a_metric_can_be_chosen(run):
    suite = run("ai2_arc", task_metric="acc_norm").manifest.suites["lm-eval:ai2_arc"]
    assert "acc" not in suite.metrics
    easy = suite.slices["task"]["arc_easy"].metrics["accuracy"].value
    assert easy == suite.metrics["arc_easy:acc_norm"].value != suite.metrics["arc_easy:acc"].value


def test_a_group_that_lacks_a_task_is_not_held_against_a_card(run, monkeypatch):
    async def refuse(self, request):
        raise Unsupported("type", "this server gives no likelihoods")

    monkeypatch.setattr(Mock, "likelihoods", refuse)
    part = "exact_match,strict-match"
    published = [f"both::sums:{part}=50", f"gsm8k:{part}=5"]
    suite = run("both", published=published).manifest.suites["lm-eval:both"]
    assert [each.counts for each in suite.findings if each.kind == "absent_tasks"] == [{"n": 2}]
    assert suite.metrics[f"published:both::sums:{part}"].facts["verdict"] == "unknown"
    assert suite.metrics[f"published:gsm8k:{part}"].facts["verdict"] == "within noise"


def test_one_task_of_a_group_keeps_the_names_of_its_figures(run):
    suite = run("ai2_arc", limit=1).manifest.suites["lm-eval:ai2_arc"]
    assert "acc" not in suite.metrics
    assert suite.metrics.keys() & {"arc_easy:acc", "arc_challenge:acc"}


def test_shards_workers_gates_and_a_resume(tasks, project):
    project.env["HF_DATASETS_CACHE"] = str(datasets.config.HF_DATASETS_CACHE)
    bars = [("lm-eval:both", "arc_easy:acc", 0.01), ("lm-eval:mmlu", "acc", 0.9)]
    text = "".join(f'[[threshold]]\nsuite="{s}"\nmetric="{m}"\nmin={v}\n' for s, m, v in bars)
    project.write("bars.toml", text)
    options = ["--backend=mock", f"--tasks-dir={tasks}", "--suite=lm-eval:both,lm-eval:entailment"]
    options.append("--thresholds=bars.toml")
    whole = project.run(*options, "-n2")
    assert whole.code == 0, whole.output
    first = project.run(*options, "--shard=1/2", "--max-time=0")
    assert first.manifest["status"] == "incomplete"
    first = project.run(*options, "--shard=1/2", "--resume")
    second = project.run(*options, "--shard=2/2")
    merged = project.benchproof("merge", first.bundle.run_id, second.bundle.run_id)
    for name, suite in whole.manifest["suites"].items():
        assert merged.manifest["suites"][name]["metrics"] == suite["metrics"]
    assert "acc_norm" in merged.manifest["suites"]["lm-eval:both"]["metrics"]
    [gate] = merged.manifest["gates"]
    assert (gate["metric"], gate["verdict"]) == ("arc_easy:acc", "pass")


def test_a_tiny_model_gives_lm_evals_likelihoods_and_replies(run, tasks, tmp_path, public_data):
    from lm_eval.models.huggingface import HFLM

    from selftest.tiny_models import save_tiny_model

    model = str(save_tiny_model(tmp_path / "tiny", max_position_embeddings=2048))
    folder = lm_eval_tasks.arc(tmp_path / "tasks", public_data, 4)
    short = {"generation_kwargs": {"until": ["Question:"], "max_gen_toks": 6}, "num_fewshot": 1}
    lm_eval_tasks.gsm8k(folder, public_data, 2, shots=5, **short)
    names, peer = ("arc_easy", "gsm8k"), HFLM(model, device="cpu", dtype="float32")
    for chat in ("off", "on"):
        theirs = by_lm_eval(peer, folder, names, chat == "on")
        ours = run(*names, model=model, tasks_dir=str(folder), chat_template=chat)
        largest, *others = disagreement(raw_rows(ours), theirs["samples"])
        assert (largest < 1e-3, others) == (True, [0, 0])

    cramped = run("arc_easy", model=model, tasks_dir=str(folder), context=28)
    suite = cramped.manifest.suites["lm-eval:arc_easy"]
    unfit = suite.reasons["unsupported"]["context"]
    assert 0 < unfit == 4 - suite.metrics["acc"].n
    assert suite.metrics["gap_unfit"].value == unfit / 4


def test_llama_server_gives_lm_evals_likelihoods(run, tmp_path, public_data):
    from lm_eval.models.huggingface import HFLM

    llama_server_binary()
    folder = lm_eval_tasks.arc(tmp_path / "tasks", public_data, 2)
    theirs = by_lm_eval(HFLM(SMOL, device="cpu", dtype="float32"), folder, ["arc_easy"])
    ours = run("arc_easy", model=str(smol_gguf("F32")), tasks_dir=str(folder))
    largest, *others = disagreement(raw_rows(ours), theirs["samples"])
    assert (largest < 0.05, others) == (True, [0, 0])


UNSAFE = "would run code that the model wrote"
SCORE_MATH = f"process_results: !function {SHIPPED}/score/math/utils_math.process_results\n"


@pytest.mark.parametrize(
    ("name", "file", "said"),
    [
        ("humaneval", None, UNSAFE),
        ("score_robustness", None, UNSAFE),
        ("mine", "task: mine\nunsafe_code: true\nprocess_results: !function trap.f", UNSAFE),
        ("mine", f"include: {SHIPPED}/mbpp/mbpp.yaml\ntask: mine\nunsafe_code: false", UNSAFE),
        ("mine", "task: mine\nprocess_results: !function lm_eval.tasks.mbpp.utils.f", UNSAFE),
        ("mine", "group: mine\ntask: [{group: in, task: [mbpp]}]\nx: !function trap.f", UNSAFE),
        ("chartqa", None, "has images or sound"),
        ("gsm8l", None, "Did you mean gsm8k?"),
        ("gsm8k", "task: gsm8k\n  bad: [", "is no task file"),
        ("mine", "group: mine\ntask: [mine]", "holds itself"),
        ("mine", "task: mine\nnum_shots: 3", "num_shots"),
    ],
)
def test_a_task_that_cannot_run_is_refused_by_name(run, tmp_path, name, file, said):
    (folder := tmp_path / "own").mkdir()
    (folder / "trap.py").write_text("open('imported', 'w')")
    if file:
        (folder / "mine.yaml").write_text(file)
    with pytest.raises(BadInput, match=said):
        run(name, tasks_dir=str(folder))
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("names", "options", "said"),
    [
        (["gsm8k"], {"gen_kwargs": "num_beams=4"}, "beam search"),
        (["gsm8k"], {"gen_kwargs": "repetition_penalty=1.1"}, "repetition_penalty"),
        (["gsm8k"], {"task_metric": "acc"}, "It has exact_match,strict-match and"),
        (["gsm8k"], {"published": "0.37"}, "37% or 0.37%"),
        (["gsm8k"], {"published": "acc=37"}, "no metric acc"),
        (["gsm8k"], {"published": "37,3"}, "needs a number"),
        (["gsm8k", "texts"], {"published": "37"}, "say which task"),
        (["ai2_arc"], {"published": "37"}, "no one figure"),
        (["shares"], {"shots": 3}, "takes no shots"),
        (["gsm8k"], {"suite": "lm-eval"}, "name a task"),
        (["gsm8k"], {"suite": "triage"}, "is for lm-eval's tasks"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(run, names, options, said):
    with pytest.raises(BadInput, match=said):
        run(*names, **options)
