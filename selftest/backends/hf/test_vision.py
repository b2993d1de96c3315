"""Vision models against plain passes through their own processor and model."""

import io
import json
import random
import shutil

import PIL.Image
import pytest
import torch
import transformers

from benchproof.backends import create_backend
from benchproof.backends.answerability import check_answerable
from benchproof.backends.hf import vision
from benchproof.backends.hf.checkpoint import StoredCheckpoint
from benchproof.backends.hf.spec import HfSettings
from benchproof.backends.layouts import LETTERS, Layout
from benchproof.core.chat import ChatRequest, Message
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import BadInput, CallFailed, Unsupported
from benchproof.core.images import Image
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings
from selftest.tiny_models import SMOL_VLM, ask, save_adapter, save_tiny_vision_model, without_video

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
VISION = transformers.AutoModelForImageTextToText.from_pretrained
PROCESSOR = transformers.AutoProcessor.from_pretrained
QUESTION = Question.choice("Which is it?", ["a menu", "a map", "a chart"])
TEXT_PATHS = {
    "qwen3_5": "prefix-cache",
    "qwen3_vl": "prefix-tree",
    "gemma3": "prefix-tree",
    "llava": "prefix-tree",
    "idefics3": "prefix-tree",
}


def png(picture):
    file = io.BytesIO()
    picture.save(file, "PNG")
    return Image(file.getvalue())


def noise(seed, size=(96, 48)):
    return png(
        PIL.Image.frombytes("RGB", size, random.Random(seed).randbytes(size[0] * size[1] * 3))
    )


WIDE, OTHER, TALL = noise(0), noise(1), noise(2, (40, 130))


def decision(state, *images):
    return DecisionRequest(state, QUESTION, images)


def chat(text, *images):
    return ChatRequest((Message("user", text, images),), max_tokens=6)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folders = {}

    def folder(family):
        if family not in folders:
            folders[family] = save_tiny_vision_model(tmp_path_factory.mktemp(family), family, True)
        return folders[family]

    return folder


@pytest.fixture(autouse=True)
def qwen_loads(monkeypatch):
    without_video(monkeypatch)


@pytest.fixture
def tower_calls(monkeypatch):
    """A note for each pass through the vision tower of a model that the backend loads."""
    calls, read = [], StoredCheckpoint._read_weights

    def watched(*arguments):
        model = read(*arguments)
        model.get_encoder("image").register_forward_hook(lambda *_: calls.append(None))
        return model

    monkeypatch.setattr(StoredCheckpoint, "_read_weights", watched)
    return calls


def plain_inputs(processor, messages, **options):
    turns = [
        {
            "role": message.role,
            "content": [
                *(
                    {"type": "image", "image": PIL.Image.open(io.BytesIO(i.data))}
                    for i in message.images
                ),
                {"type": "text", "text": message.content},
            ],
        }
        for message in messages
    ]
    return processor.apply_chat_template(
        turns,
        add_generation_prompt=True,
        tokenize=True,
        return_tensors="pt",
        return_dict=True,
        processor_kwargs=options,
    )


def assert_plain(answer, request, model, processor, layout=None, space="", **options):
    is_chat = isinstance(request, ChatRequest)
    asked = None if is_chat else Layout(layout).render(request, LETTERS).text
    messages = request.messages if is_chat else [Message("user", asked, request.images)]
    inputs = plain_inputs(processor, messages, **options)
    length = inputs["input_ids"].shape[1]
    assert answer.trace.prompt_tokens == length
    with torch.inference_mode():
        if is_chat:
            said = model.generate(**inputs, max_new_tokens=request.max_tokens, do_sample=False)
            ended = answer.finish_reason == "stop"
            assert answer.text == processor.decode(said[0, length : said.shape[1] - ended])
            return
        codes = [processor.tokenizer.encode(space + code)[-1] for code in "ABC"]
        expected = model(**inputs).logits[0, -1, codes].softmax(-1).tolist()
    assert list(answer.probabilities.values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("family", TEXT_PATHS)
def test_answers_equal_plain_passes_and_each_image_is_encoded_once(saved, family, tower_calls):
    requests = [
        decision("first", WIDE),
        decision("first", OTHER),
        decision("no image"),
        decision("a second and longer state", WIDE),
        decision("first", TALL),
        decision("both", TALL, WIDE),
        decision("no image either"),
        chat("What is this?", WIDE),
        chat("Hello there"),
        chat("And this?", TALL),
        ChatRequest(
            (
                Message("system", "Be brief."),
                Message("user", "One.", (TALL,)),
                Message("assistant", "Yes."),
                Message("user", "Two.", (WIDE,)),
            ),
            max_tokens=6,
        ),
    ]
    answers, described = ask(saved(family), requests)
    model, processor = VISION(saved(family)), PROCESSOR(saved(family))
    for answer, request in zip(answers, requests, strict=True):
        assert_plain(answer, request, model, processor)
    assert abs(answers[0].probabilities["a map"] - answers[1].probabilities["a map"]) > 1e-3
    observed = described["observed"]
    assert observed["paths"] == {TEXT_PATHS[family]: 2, "image-prefix": 5}
    for_text = "one-at-a-time" if family == "qwen3_5" else "prefix-tree"
    assert observed["chat_paths"] == {for_text: 1, "image-prefix": 3}
    assert (len(tower_calls), observed["images_encoded"]) == (4, 5)


def test_smolvlm_equals_a_plain_pass(tower_calls):
    red = png(PIL.Image.new("RGB", (320, 240), "red"))
    requests = [decision("one", red), decision("two", red), chat("What colour is it?", red)]
    requests.append(decision("no image"))
    answers, described = ask(SMOL_VLM, requests, image_option=("do_image_splitting=false",))
    assert len(tower_calls) == 1
    assert described["observed"]["paths"] == {"prefix-tree": 1, "image-prefix": 2}
    assert "red" in answers[2].text.lower()
    assert answers[2].trace.extra == {"image_sizes": [[512, 512]]}
    model, processor = VISION(SMOL_VLM, dtype=torch.float32), PROCESSOR(SMOL_VLM)
    for index in (1, 3):
        options = {"space": " ", "do_image_splitting": False}
        assert_plain(answers[index], requests[index], model, processor, **options)


def test_smolvlm_splits_by_default_and_is_counted_with_no_weights(monkeypatch):
    monkeypatch.delattr(StoredCheckpoint, "_read_weights")
    backend = create_backend(ModelSettings(model=SMOL_VLM, context=1000))
    assert backend.identity()["image_processor"]["do_image_splitting"] is True
    request = chat("<image><row_1_col_1>", noise(0, (64, 64)))
    with pytest.raises(Unsupported, match=r"the prompt has 11\d\d tokens; the model takes 1000"):
        check_answerable(backend, request)


def test_an_image_does_not_shift_the_positions_of_later_text(saved):
    """Qwen keeps the shift on the model, where it would reach text that continues from a cache."""
    texts = [decision("a long shared opening " * 12 + end) for end in ("one", "two")]
    requests = [decision("first", WIDE), chat("What?", WIDE), *texts]
    answers, _ = ask(saved("qwen3_5"), requests, rounds=[2, 2])
    model, processor = VISION(saved("qwen3_5")), PROCESSOR(saved("qwen3_5"))
    for answer, request in zip(answers[2:], texts, strict=True):
        assert_plain(answer, request, model, processor)


def test_questions_that_come_one_by_one_share_the_image_and_its_prefix(saved, monkeypatch):
    widths, start = [], vision.ImageSequence.__init__

    def noted(self, model, inputs, cache=None, cached=0):
        start(self, model, inputs, cache, cached)
        widths.append(self.width if cache is None else None)

    monkeypatch.setattr(vision.ImageSequence, "__init__", noted)
    requests = [decision(str(n), WIDE) for n in range(3)]
    answers, described = ask(saved("gemma3"), requests, rounds=[1, 1, 1])
    assert (len([*filter(None, widths)]), described["observed"]["images_encoded"]) == (1, 1)
    assert answers == ask(saved("gemma3"), requests)[0]


def test_features_are_kept_for_only_so_many_images(saved, tower_calls, monkeypatch):
    monkeypatch.setattr(vision, "KEPT_IMAGES", 2)
    images = [WIDE, OTHER, WIDE, TALL, WIDE, OTHER]
    ask(saved("llava"), [decision("", image) for image in images], rounds=[1] * 6)
    assert len(tower_calls) == 4


def test_a_model_whose_text_changes_its_image_gets_no_shared_prefix(saved, monkeypatch):
    """As in PaliGemma, the whole prompt attends both ways."""
    forward = transformers.Gemma3Model.forward

    def both_ways(self, *, token_type_ids=None, **inputs):
        marked = None if token_type_ids is None else torch.ones_like(token_type_ids)
        return forward(self, token_type_ids=marked, **inputs)

    monkeypatch.setattr(transformers.Gemma3Model, "forward", both_ways)
    requests = [decision("one", WIDE), decision("two", WIDE), chat("What?", WIDE)]
    answers, described = ask(saved("gemma3"), requests)
    observed = described["observed"]
    assert (observed["paths"], observed["images_encoded"]) == ({"image-features": 2}, 1)
    for answer, request in zip(answers, requests, strict=True):
        assert_plain(answer, request, VISION(saved("gemma3")), PROCESSOR(saved("gemma3")))


def test_a_model_that_ignores_kept_features_is_given_the_pixels(saved, monkeypatch):
    forward = transformers.LlavaModel.forward

    def blind(self, *, mm_encoder_outputs=None, **inputs):
        return forward(self, **inputs)

    monkeypatch.setattr(transformers.LlavaModel, "forward", blind)
    requests = [decision("one", WIDE), chat("What?", WIDE)]
    answers, described = ask(saved("llava"), requests)
    monkeypatch.undo()
    assert described["observed"]["paths"] == described["observed"]["chat_paths"]
    assert described["observed"]["paths"] == {"image-plain": 1}
    for answer, request in zip(answers, requests, strict=True):
        assert_plain(answer, request, VISION(saved("llava")), PROCESSOR(saved("llava")))


@pytest.mark.parametrize("family", ["qwen3_vl", "gemma3", "idefics3"])
def test_text_that_spells_an_image_or_a_control_token_stays_text(saved, family):
    text = "a <image> b <start_of_image><video> c <|im_end|>"
    backend = create_backend(ModelSettings(model=str(saved(family))))
    tokenizer = transformers.AutoTokenizer.from_pretrained(saved(family))
    for make in (decision, chat):
        quoted, bare = (backend._encode(make(each, WIDE)).tokens for each in (text, "a"))
        marks = [
            [t for t in each if t in tokenizer.added_tokens_decoder] for each in (quoted, bare)
        ]
        assert marks[0] == marks[1]
        assert text in tokenizer.decode(quoted)


@pytest.mark.parametrize(
    ("family", "options", "sizes"),
    [
        ("qwen3_vl", (), [[32, 128]]),
        ("qwen3_vl", ("max_pixels=2048",), [[16, 80]]),
        ("gemma3", (), [[32, 32]]),
        ("gemma3", ("do_pan_and_scan=true", "pan_and_scan_min_crop_size=16"), None),
        ("idefics3", (), [[32, 64]]),
        ("idefics3", ("do_image_splitting=false",), [[32, 32]]),
        # It crops the centre.
        ("llava", (), None),
    ],
)
def test_the_size_that_the_model_saw_is_recorded_if_it_saw_the_whole(saved, family, options, sizes):
    [answer], _ = ask(saved(family), [decision("", TALL)], image_option=options)
    assert answer.trace.extra == (sizes and {"image_sizes": sizes})


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("do_image_spliting=false", "Did you mean do_image_splitting"),
        ("do_image_splitting=no", "is not JSON"),
        ("do_image_splitting", "has no value"),
        ('do_image_splitting="false"', "with the image options"),
        ('size={"width": 3}', "with the image options"),
    ],
)
def test_a_bad_image_option_is_refused(saved, option, cause):
    with pytest.raises(BadInput, match=cause):
        create_backend(HfSettings(model=str(saved("idefics3")), image_option=(option,)))


def test_an_image_that_cannot_be_used_costs_only_its_own_case(saved):
    damaged, thin = Image(OTHER.data[:-900]), noise(0, (900, 2))
    requests = [decision("", damaged), decision("", thin), chat("?", damaged), decision("", WIDE)]
    answers, _ = ask(saved("qwen3_vl"), requests, faults=True)
    assert [type(each) for each in answers[:3]] == [CallFailed, Unsupported, CallFailed]
    assert_plain(answers[3], requests[3], VISION(saved("qwen3_vl")), PROCESSOR(saved("qwen3_vl")))


@pytest.mark.parametrize("family", ["qwen3_5", "qwen3_vl"])
def test_without_its_processor_a_model_answers_text_and_says_why_not_images(
    saved, family, monkeypatch
):
    model, processor = VISION(saved(family)), PROCESSOR(saved(family))
    monkeypatch.undo()
    if transformers.utils.is_torchvision_available():
        monkeypatch.setattr(transformers.AutoProcessor, "from_pretrained", needs_torchvision)
    requests = [decision("text"), decision("text", WIDE), chat("What?", WIDE)]
    (answer, *refusals), _ = ask(saved(family), requests, faults=True)
    assert_plain(answer, requests[0], model, processor)
    for refusal in refusals:
        assert (refusal.reason, "pip install torchvision" in str(refusal)) == ("image", True)


def needs_torchvision(*_, **__):
    raise ImportError("AutoVideoProcessor requires the Torchvision library")


@pytest.mark.parametrize(
    ("family", "targets"),
    [("idefics3", "all-linear"), ("qwen3_5", ["qkv"]), ("qwen3_5", ["qkv", "q_proj"])],
    ids=["everywhere", "the tower alone", "both"],
)
def test_an_adapter_acts_on_what_the_model_sees(saved, tmp_path, family, targets):
    adapted = save_adapter(tmp_path, VISION(saved(family)), target_modules=targets)
    request = decision("first", WIDE)
    [answer], _ = ask(tmp_path, [request])
    assert_plain(answer, request, adapted, PROCESSOR(saved(family)))
    [bare], _ = ask(saved(family), [request])
    assert answer.probabilities != pytest.approx(bare.probabilities, abs=1e-3)


@pytest.mark.filterwarnings("ignore:Passing `min_pixels`")
def test_a_better_jev_checkpoint_of_the_causal_class_sees_within_its_max_pixels(saved, tmp_path):
    base = saved("qwen3_5")
    causal = transformers.AutoModelForCausalLM.from_pretrained(base)
    merged = save_adapter(tmp_path / "adapter", causal).merge_and_unload()
    (tmp_path / "manifest.json").write_text(
        json.dumps({"base_model": str(base), "max_pixels": 2048})
    )
    for file in base.glob("*"):
        if file.name not in ("config.json", "generation_config.json", "model.safetensors"):
            shutil.copy(file, tmp_path / "adapter")
    model = VISION(base)
    model.model.language_model.load_state_dict(merged.model.state_dict())
    request = decision("first", TALL)
    [answer], described = ask(tmp_path, [request])
    assert_plain(answer, request, model, PROCESSOR(base, max_pixels=2048), "better-jev")
    assert described["image_processor"]["size"]["longest_edge"] == 2048
    assert answer.trace.extra == {"image_sizes": [[16, 80]]}


def test_half_precision_runs_and_stays_near(saved):
    requests = [decision("first", WIDE), chat("What?", WIDE)]
    (full, _), _ = ask(saved("gemma3"), requests)
    (half, _), described = ask(saved("gemma3"), requests, dtype="bfloat16")
    assert described["observed"]["paths"] == {"image-prefix": 1}
    assert half.probabilities == pytest.approx(full.probabilities, abs=0.05)


def test_a_layout_without_the_chat_template_has_no_place_for_an_image(saved, tmp_path):
    (layout := tmp_path / "raw.jinja").write_text("{% set chat = false %}{{ state }} Answer:")
    backend = create_backend(ModelSettings(model=str(saved("llava")), prompt_template=str(layout)))
    with pytest.raises(Unsupported, match="an image needs the chat template"):
        check_answerable(backend, decision("first", WIDE))


def test_a_run_from_a_profile_keeps_the_options_and_no_image(saved, project):
    (project.folder / "shot.png").write_bytes(WIDE.data)
    questions = {name: QUESTION.wire() for name in ("kind", "again")}
    row = {"id": "a", "state": "x", "questions": questions, "images": ["shot.png"]}
    labels = dict.fromkeys(questions, "a map")
    (project.folder / "t.jsonl").write_text(json.dumps(row | {"labels": labels}))
    (project.folder / "benchproof.toml").write_text(
        f"[profiles.small]\nmodel = '{saved('idefics3')}'\n"
        "image_option = ['do_image_splitting=false']\n"
    )
    result = project.run("--cases=t.jsonl", "--model=small")
    assert result.code == 0, result.output
    backend = result.manifest["backend"]
    assert backend["image_processor"]["do_image_splitting"] is False
    assert backend["observed"]["images_encoded"] == 1
    evidence = "".join(file.read_text() for file in project.folder.glob("results/*.*"))
    assert WIDE.sha256 in evidence
    assert WIDE.base64()[100:140] not in evidence
