import json
import shutil

import onnx
import pytest
from tokenizers import Tokenizer

from benchproof import BadInput, DecisionRequest, Question, Unsupported
from benchproof.backends import create_backend
from benchproof.core.settings import ModelSettings
from benchproof.loaders.load import load_cases
from selftest.project import ROOT
from selftest.tiny_models import NLI, ask, export_to_onnx, save_tiny_classifier

pytestmark = pytest.mark.filterwarnings("ignore:.*(axis name|LeafSpec)")
QUESTION = Question.choice("?", [label.lower() for label in NLI])
REQUESTS = [
    DecisionRequest(f"Premise: {premise}\nHypothesis: It is wet.", QUESTION)
    for premise in ("It rains.", "Snow lies [SEP] on the hills, and melts.")
]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return export_to_onnx(save_tiny_classifier(tmp_path_factory.mktemp("nli")))


@pytest.fixture
def folder(exported, tmp_path):
    """The graph, its configuration and its tokenizer side by side, and no other weights."""
    for file in [*exported.glob("*.json"), *exported.glob("onnx/*")]:
        shutil.copy(file, tmp_path)
    return tmp_path


def fix_axis(folder, axis, size):
    graph = onnx.load(folder / "model.onnx", load_external_data=False)
    for given in graph.graph.input:
        given.type.tensor_type.shape.dim[axis].dim_value = size
    onnx.save(graph, folder / "model.onnx")


def assert_equals_hf(folder, exported, path):
    decisions, described = ask(folder, REQUESTS)
    assert (described["name"], described["observed"]["paths"]) == ("onnx", {path: 2})
    for ours, theirs in zip(decisions, ask(exported, REQUESTS)[0], strict=True):
        assert ours.probabilities == pytest.approx(theirs.probabilities, abs=1e-5)
        assert ours.trace == theirs.trace


def test_a_run_without_torch_equals_hf(project, exported):
    for module in ("torch", "transformers"):
        project.write(f"absent/{module}.py", f"raise ModuleNotFoundError(name='{module}')")
    project.env["PYTHONPATH"] = str(project.folder / "absent")
    result = project.run("--suite=triage", f"--model={exported}/onnx/model.onnx")
    assert (result.code, result.suite["counts"]["unsupported"]) == (0, 108), result.output
    cases = [
        case for case in load_cases(ROOT / "suites/triage/triage.toml") if "entailment" in case.id
    ]
    decisions, _ = ask(exported, [case.first_request() for case in cases])
    assert len(cases) == 27
    for case, decision in zip(cases, decisions, strict=True):
        [call] = result.by_id[case.id]["calls"]
        assert call["probabilities"] == pytest.approx(decision.probabilities, abs=1e-5)


def test_cutting_and_padding_saved_in_the_tokenizer_are_not_applied(folder, exported):
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(8)
    tokenizer.enable_padding(length=64)
    tokenizer.save(str(folder / "tokenizer.json"))
    assert_equals_hf(folder, exported, "padded-batch")
    with pytest.raises(Unsupported, match="the model takes 400"):
        ask(folder, [DecisionRequest("Premise: a\nHypothesis:" + " go" * 400, QUESTION)])


def test_fixed_axes(folder, exported):
    fix_axis(folder, 0, 1)
    assert_equals_hf(folder, exported, "one-at-a-time")
    fix_axis(folder, 1, 128)
    with pytest.raises(BadInput, match="dynamic sequence axis"):
        ask(folder, [])


def test_the_identity_covers_weights_that_lie_beside_the_graph(folder, exported):
    def identity(path):
        return create_backend(ModelSettings(model=str(path), backend="onnx")).identity()

    assert identity(folder) == identity(exported)
    (folder / "model.onnx.data").write_bytes(b"other weights")
    assert identity(folder) != identity(exported)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("tokenizer.json", None, "needs its model's tokenizer.json"),
        ("model.onnx", "not a graph", "cannot load"),
        ("config.json", "[]", "JSON object"),
        ("config.json", json.dumps({"architectures": ["BertModel"]}), "only sequence classifiers"),
        ("config.json", json.dumps({"id2label": {0: "a", 1: "b"}}), "each of the 2 labels"),
    ],
)
def test_files_that_do_not_make_a_classifier_are_refused(folder, file, content, cause):
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    with pytest.raises(BadInput, match=cause):
        ask(folder, [])


def test_options_that_would_have_no_effect_are_refused(folder):
    for setting in ({"device": "cuda"}, {"dtype": "float16"}, {"prompt_template": "own.jinja"}):
        with pytest.raises(BadInput, match="--" + next(iter(setting)).replace("_", "-")):
            ask(folder, [], **setting)
    for name in ("a.onnx", "b.onnx"):
        shutil.copy(folder / "model.onnx", folder / name)
    (folder / "model.onnx").unlink()
    with pytest.raises(BadInput, match="several graphs"):
        ask(folder, [], backend="onnx")
