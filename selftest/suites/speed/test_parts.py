import sys

import pytest

from benchproof import BadInput, ChatRequest, DecisionRequest, Message, Question
from benchproof.backends import Backend, Capabilities
from benchproof.backends.answerability import check_answerable
from benchproof.backends.forecast import forecast
from benchproof.backends.layers.choosing import layers_for
from benchproof.backends.managed.plan import plan_launch
from benchproof.backends.mock import Mock
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import afresh
from benchproof.suites.speed import prose
from benchproof.suites.speed.cases import Stock
from benchproof.suites.speed.memory import amd_bytes
from benchproof.suites.speed.suite import ENGINE, LATENCY, THROUGHPUT, SpeedSettings
from selftest.backends.managed.parts import write_gguf


def cases_of(*suites, **settings):
    return [case for suite in suites for case in suite.load(SpeedSettings(**settings)).cases]


@pytest.mark.parametrize(
    ("suites", "given", "words", "slots"),
    [
        ([THROUGHPUT], {}, "--ctx-size 65536 --parallel 64", 64),
        ([ENGINE], {}, "--ctx-size 46080 --parallel 1", 1),
        ([ENGINE, THROUGHPUT], {}, "--ctx-size 65536 --parallel 64 --kv-unified", 1),
        ([THROUGHPUT], {"server_arg": ("-np", "8")}, "--ctx-size 8192 -np 8", 8),
    ],
)
def test_a_managed_server_has_room(tmp_path, monkeypatch, suites, given, words, slots):
    monkeypatch.setenv("LLAMA_SERVER", sys.executable)
    write_gguf(tmp_path / "m.gguf", context=131072)
    settings = ModelSettings(model="m.gguf", **given)
    launch = plan_launch(settings, tmp_path, cases=cases_of(*suites), concurrency=1)
    assert " ".join(launch.command).endswith(words)
    assert launch.slots == slots


class Model(Mock):
    is_model = True


def test_the_plan_counts_every_timed_call_and_no_rotation():
    sweep = forecast(Model(), cases_of(THROUGHPUT), ModelSettings())
    assert (sweep.calls, sweep.output_tokens) == (12 + 48 + 192, 252 * 200)
    latency = forecast(Model(), cases_of(LATENCY, repeats=7), ModelSettings(), rotate=True)
    assert latency.calls == 2 * (3 + 7)


def test_the_plan_counts_no_call_where_the_run_would_time_none():
    layered = Model()
    layered.layers = layers_for(ModelSettings(layer=("vote",)))
    for backend in (Mock(), layered):
        ahead = forecast(backend, cases_of(LATENCY), ModelSettings())
        assert (ahead.calls, ahead.unsupported) == (0, {"type": 2})


@pytest.mark.parametrize(
    "given", [{"sweep": (5000,)}, {"engine_lengths": (9,)}, {"repeats": 10**9}]
)
def test_sizes_past_the_limits_are_refused(given):
    with pytest.raises(BadInput, match="takes numbers from"):
        cases_of(ENGINE, THROUGHPUT, **given)


@pytest.mark.parametrize(
    "can", [{"labels": ("spam", "ham")}, {"max_options": 2}, {"types": ("score",), "max_levels": 3}]
)
def test_any_decision_model_can_be_timed(can):
    backend = Backend()
    backend.capabilities = Capabilities(**can)
    request = Stock("decision").request(backend.capabilities)
    check_answerable(backend, request)
    assert request.state != Stock("decision").request(backend.capabilities).state


def test_the_longest_usual_prompt_repeats_no_paragraph():
    text = "".join(prose.passage(10**9, 41_000))
    assert len(text.split()) > 30_000
    assert len(set(text.splitlines())) == len(text.splitlines())


def test_amd_memory_counts_a_client_once(tmp_path):
    (folder := tmp_path / "7/fdinfo").mkdir(parents=True)
    (folder / "0").write_text("pos:\t0\n")
    for descriptor, client in ((3, 1), (4, 1), (5, 2)):
        (folder / str(descriptor)).write_text(
            f"drm-driver:\tamdgpu\ndrm-client-id:\t{client}\n"
            "drm-memory-vram:\t1000 KiB\ndrm-memory-gtt: \t24 KiB\ndrm-memory-cpu: \t5 KiB\n"
        )
    assert amd_bytes({7, 8}, tmp_path) == 2 * 2**20


def test_in_process_timed_calls_reuse_nothing_and_run_on(tmp_path, monkeypatch):
    from benchproof.backends.hf import causal, tree
    from selftest.tiny_models import ask, save_tiny_model

    read, forward = [], tree.forward

    def counting(*arguments, **inputs):
        read.append(inputs["input_ids"].shape[1])
        return forward(*arguments, **inputs)

    monkeypatch.setattr(tree, "forward", counting)
    monkeypatch.setattr(causal.CausalModel, "_end_tokens", lambda _: range(10**6))
    decision = DecisionRequest("It crashed.", Question.noul("Is it broken?"))
    chats = [
        ChatRequest((Message("user", "Hi"),), max_tokens=5, runs_on=on) for on in (True, False)
    ]
    folder, token = save_tiny_model(tmp_path), afresh.set(True)
    try:
        answers, _ = ask(folder, [decision, decision, *chats], rounds=[1, 1, 2])
    finally:
        afresh.reset(token)
    first, second, running_on, ending = answers
    assert read[-2:] == [first.trace.prompt_tokens] * 2
    assert second.probabilities == first.probabilities
    assert (running_on.trace.output_tokens, ending.trace.output_tokens) == (5, 1)
    assert running_on.trace.ttft_ms <= running_on.trace.first_answer_ms
    assert running_on.trace.cached_tokens == 0
