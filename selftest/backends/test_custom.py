import asyncio
import enum
import itertools
import json
import re
import sys
import textwrap
from contextlib import contextmanager

import numpy as np
import pytest

from benchproof import (
    BadInput,
    CallFailed,
    ChatRequest,
    Decision,
    DecisionRequest,
    Image,
    Message,
    Question,
    Tool,
    Unsupported,
)
from benchproof.backends import create_backend
from benchproof.backends.answerability import check_answerable
from benchproof.backends.custom.results import as_decision
from benchproof.core.settings import ModelSettings
from benchproof.core.trace import Trace
from benchproof.core.workload import Workload
from selftest.project import ROOT, ticket

CHOICE = Question.choice("Which team?", ["billing", "tech"])
NOUL = Question.noul("Is it urgent?")
SCORE = Question.score("How soon?", ["later", "today", "now"])
PICTURE = (Image(b"png"),)
HELLO = (Message("user", "hello"),)
Team = enum.Enum("Team", {"TECH": "tech"})
numbers = itertools.count()

VON = """
    from types import SimpleNamespace as Object
    calls = []
    def system_one(state, questions, model="von-latest", client=None):
        calls.append(state)
        if state == "huge":
            raise ValueError("request of 9000 tokens exceeds the 8192-token context window")
        if state == "bug":
            raise ValueError("shapes do not match")
        noul = Object(type="noul", noul=0.81, noul_raw=0.55)
        choice = Object(type="choice", choice="sales", probabilities={"repairs": 0, "sales": 1})
        answers = {id: noul if q["type"] == "noul" else choice for id, q in questions.items()}
        cut = {"kept_tokens": 8192} if state == "long" else None
        return Object(model=model, answers=answers, usage=Object(input_tokens=9), truncation=cut)
"""
LAYA = """
    class Agent:
        def __init__(self, name):
            self.name = name
        def decide(self, state, schema=None, *, questions=None):
            raise TypeError("this takes a schema")
        def predict(self, state, questions, lang=None):
            answer = {"type": "choice", "choice": "tech", "confidence": 0.53,
                      "probabilities": {"billing": 0.1, "tech": 0.9}, "answer_confidence": 0.9}
            usage = {"input_tokens": 20, "output_tokens": 0, "truncated": state == "long"}
            return {"model": self.name, "answers": dict.fromkeys(questions, answer), "usage": usage}
    def load(model_id_or_path="default", device=None):
        return Agent(f"{model_id_or_path} on {device}")
"""
OPENDECIDER = """
    class OpenDecider:
        def decide(self, items):
            raise TypeError("this takes a batch")
        def system_one(self, state, questions):
            [(id, question)] = questions.items()
            answer = {"type": "score", "score": 2, "expected": 1.05, "truncated": state == "long",
                      "probabilities": {"0": 0.45, "1": 0.05, "2": 0.5}, "confidence": 0.5}
            return {"answers": {id: answer if question["type"] == "score" else {"choice": "sales"}}}
    def load(name_or_path="nano", device=None):
        return OpenDecider()
"""


class Model:
    def __init__(self, backend, runner, module):
        self.backend, self.runner, self.module = backend, runner, module

    def decide(self, state="text", question=CHOICE, images=()):
        return self._call(self.backend.decide, DecisionRequest(state, question, images, seed=7))

    def chat(self, messages=HELLO, **more):
        return self._call(self.backend.chat, ChatRequest(messages, **more))

    def _call(self, verb, request):
        check_answerable(self.backend, request)
        return self.runner.run(verb(request))


@pytest.fixture
def written(tmp_path, monkeypatch):
    """Writes a module into the current folder, which is not yet importable, and names it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])

    def write(source):
        name = f"own_model_{next(numbers)}"
        (tmp_path / f"{name}.py").write_text(textwrap.dedent(source).lstrip("\n"))
        sys.path_importer_cache.pop(str(tmp_path), None)
        return name

    return write


@pytest.fixture
def opened(written):
    @contextmanager
    def open_model(source, target="load", **settings):
        name = written(source)
        backend = create_backend(ModelSettings(backend=f"{name}:{target}", **settings))
        with asyncio.Runner() as runner:
            try:
                runner.run(backend.open(Workload()))
                yield Model(backend, runner, sys.modules[name])
            finally:
                runner.run(backend.close())

    return open_model


def reason_for(call, *arguments, **keywords):
    with pytest.raises(Unsupported) as refusal:
        call(*arguments, **keywords)
    return refusal.value.reason


@pytest.mark.parametrize(
    ("question", "result", "answer", "certainty"),
    [
        (CHOICE, "Tech", "tech", None),
        (CHOICE, Team.TECH, "tech", None),
        (CHOICE, np.array(["tech"]), "tech", None),
        (CHOICE, "sales", None, None),
        (CHOICE, None, None, None),
        (CHOICE, {np.str_("tech"): np.float32(0.75), "billing": np.float16(0.25)}, "tech", 0.75),
        (CHOICE, {"tech": 3.0, "billing": -1.0}, None, None),
        (CHOICE, np.array([[0.25, 0.75]]), "tech", 0.75),
        (CHOICE, {"choice": "tech", "confidence": 0.3}, "tech", None),
        (CHOICE, Decision(CHOICE, choice=np.str_("tech"), confidence=np.float32(0.5)), "tech", 0.5),
        (NOUL, np.float32(0.25), "no", 0.75),
        (NOUL, np.True_, "yes", None),
        (NOUL, 0, "no", None),
        (NOUL, {False: 0.25, True: 0.75}, "yes", 0.75),
        (NOUL, 1.5, None, None),
        (SCORE, np.int64(2), "2", None),
        (SCORE, 1.6, "2", None),
        (SCORE, {np.int64(0): 0.5, 1: 0.25, 2.0: 0.25}, "0", 0.5),
    ],
)
def test_what_decide_may_return(question, result, answer, certainty):
    decision = as_decision(result, question)
    assert (decision.answer, decision.certainty) == (answer, certainty)
    json.dumps(decision.record())


def test_tensors_are_read():
    torch = pytest.importorskip("torch")
    shares = torch.tensor([0.25, 0.75], dtype=torch.bfloat16, requires_grad=True)
    assert as_decision(shares, CHOICE).certainty == 0.75
    assert as_decision(dict(zip(CHOICE.options, shares, strict=True)), CHOICE).certainty == 0.75
    assert as_decision(shares[1], NOUL).answer == "yes"
    traced = Decision(NOUL, choice=True, trace=Trace(prompt_tokens=torch.tensor(5)))
    assert json.dumps(as_decision(traced, NOUL).trace.prompt_tokens) == "5"


@pytest.mark.parametrize(
    ("question", "result"),
    [
        (CHOICE, 1),
        (CHOICE, 0.7),
        (CHOICE, object()),
        (CHOICE, ("tech", 0.9)),
        (CHOICE, [0.2, 0.3, 0.5]),
        (CHOICE, {}),
        (CHOICE, Decision(NOUL, choice="yes")),
        (NOUL, [0.2, 0.8]),
        (SCORE, 3),
        (SCORE, {"label": "2", "score": 0.9}),
    ],
)
def test_a_result_that_needs_a_guess_is_an_error_not_a_wrong_answer(question, result):
    with pytest.raises(CallFailed, match="decide returned"):
        as_decision(result, question)


ANSWERS_ITS_ARGUMENT = """
    from benchproof.core.settings import ModelSettings
    class Echo:
        def __init__(self, name="no argument"):
            self.name = name
        def decide(self, text, q):
            return self.name
    def bare(): return Echo()
    def by_name(path): return Echo(path)
    def by_keyword(*, model, device="cpu"): return Echo(f"{model} on {device}")
    def by_settings(settings): return Echo(settings.model)
    def by_type(config: ModelSettings): return Echo(config.model)
    async def awaited(path): return Echo(path)
    def closure(path): return lambda state, question: path
    async def function(state, question): return "function"
    ready = Echo("ready")
    def two(text, q): ...
    def nothing(): ...
"""


@pytest.mark.parametrize(
    ("target", "settings", "said"),
    [
        ("bare", {}, "no argument"),
        ("Echo", {}, "no argument"),
        ("ready", {}, "ready"),
        ("function", {}, "function"),
        ("by_keyword", {"model": "m", "device": "cuda"}, "m on cuda"),
        *[
            (target, {"model": "m"}, "m")
            for target in ("Echo", "by_name", "by_settings", "by_type", "awaited", "closure")
        ],
    ],
)
def test_what_may_be_named(opened, target, settings, said):
    with opened(ANSWERS_ITS_ARGUMENT, target, **settings) as model:
        assert model.decide().choice == said


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("by_nme", {}, "no 'by_nme' there. Did you mean by_name"),
        ("by_name", {}, "give --model"),
        ("bare", {"model": "m"}, "no parameter for --model"),
        ("function", {"model": "m"}, "no parameter for --model"),
        ("by_name", {"model": "m", "device": "cuda"}, "no parameter for --device"),
        ("two", {}, r"takes \(text, q\)"),
        ("nothing", {}, "gives a NoneType"),
    ],
)
def test_what_cannot_be_used_says_why(opened, target, settings, message):
    with pytest.raises(BadInput, match=message), opened(ANSWERS_ITS_ARGUMENT, target, **settings):
        pass


@pytest.mark.usefixtures("written")
@pytest.mark.parametrize(
    ("spec", "message"),
    [("absent.model:load", "no module absent.model"), ("absent.py:load", "without .py")],
)
def test_a_missing_module_is_one_line(spec, message):
    with pytest.raises(BadInput, match=message) as fault:
        create_backend(ModelSettings(backend=spec))
    assert "\n" not in str(fault.value)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("x = 1\nimport absent_library", "No module named 'absent_library'"),
        ("x = 1\ndef load(:", "SyntaxError"),
        ("import sys\nsys.exit(3)", "SystemExit: 3"),
        ("def load():\n    open('absent.bin')", "FileNotFoundError"),
        ("def load():\n    return lambda state, questions: 1 / 0", "trial question: ZeroDivision"),
    ],
)
def test_a_crash_before_the_run_shows_where(opened, source, said):
    with pytest.raises(BadInput, match=said) as fault, opened(source):
        pass
    [(file, line)] = re.findall(r'File "(.*)", line (\d+)', str(fault.value))
    assert ("own_model" in file, line) == (True, "2")


def test_creating_loads_nothing(written):
    name = written("def load():\n    raise RuntimeError('weights')")
    backend = create_backend(ModelSettings(backend=f"{name}:load"))
    with pytest.raises(BadInput, match="weights"):
        asyncio.run(backend.open(Workload()))


def test_optional_parameters_and_declared_limits_say_what_is_attempted(opened):
    source = """
        class load:
            capabilities = {"max_options": 2}
            def decide(self, state, question, images=(), seed=None):
                state.clear()
                return f"{len(images)} {seed}"
            def chat(self, messages, max_tokens):
                return f"<think>hm</think>{messages[-1].content} {max_tokens}"
    """
    with opened(source, max_tokens=50) as model:
        state = ["kept"]
        assert model.decide(state, images=PICTURE).choice == "1 7"
        assert state == ["kept"]
        reply = model.chat(max_tokens=99)
        assert (reply.text, reply.reasoning) == ("hello 50", "hm")
        assert reason_for(model.decide, [], SCORE) == "option count"
        assert reason_for(model.chat, tools=(Tool("f", "", {}),)) == "type"
        assert reason_for(model.chat, (Message("user", "look", PICTURE),)) == "image"


def test_a_model_is_never_scored_on_what_it_was_not_given(opened):
    with opened("def load(state, question): return 'tech'") as model:
        assert reason_for(model.decide, images=PICTURE) == "image"
        assert reason_for(model.chat) == "type"
    with opened("def load(messages, tools): return len(tools)") as model:
        assert reason_for(model.decide) == "type"
        with pytest.raises(CallFailed, match="chat returned 1"):
            model.chat(tools=(Tool("f", "", {}),))


def test_a_backend_of_the_users_own_keeps_its_say(opened):
    source = """
        from benchproof import Decision
        from benchproof.backends import Backend, Capabilities
        events = []
        class load(Backend):
            concurrency, is_model = 3, False
            async def open(self, needs):
                self.capabilities = Capabilities(context_tokens=4)
            async def close(self):
                events.append("closed")
            async def decide(self, request):
                return Decision(request.question, choice=request.state)
            def count_tokens(self, request):
                return len(request.state)
            def identity(self):
                return {"weights": "abc"}
    """
    with opened(source) as model:
        assert model.decide("tech").answer == "tech"
        assert reason_for(model.decide, "billing") == "context"
        described = model.backend.describe()
    assert (described["weights"], described["is_model"]) == ("abc", False)
    assert (model.backend.concurrency, model.module.events) == (3, ["closed"])


def test_the_identity_follows_the_code(opened):
    def identity(answer):
        with opened(f"def load(state, question): return {answer!r}") as model:
            return model.backend.identity()

    assert identity("tech") == identity("tech") != identity("billing")


def test_a_call_that_never_ends_times_out(opened):
    source = "import asyncio\nasync def load(state, question): await asyncio.Event().wait()"
    with opened(source, timeout=0.01) as model, pytest.raises(CallFailed, match="--timeout"):
        model.decide()


def test_vons_function(opened):
    with opened(VON, "system_one") as model:
        assert len(model.module.calls) == 1, "its weights load before the first case"
        decision = model.decide("text", NOUL)
        assert (decision.certainty, decision.trace.prompt_tokens) == (0.55, 9)
        assert reason_for(model.decide, "long") == reason_for(model.decide, "huge") == "context"
        with pytest.raises(CallFailed, match="shapes do not match"):
            model.decide("bug")
    with opened(VON, "system_one", model="von-1.2.0") as model:
        assert model.backend.identity()["served_model"] == "von-1.2.0"


def test_layas_agent(opened):
    with opened(LAYA, model="maker/laya", device="cpu") as model:
        assert model.backend.identity()["served_model"] == "maker/laya on cpu"
        assert model.decide().distribution == {"billing": 0.1, "tech": 0.9}
        assert reason_for(model.decide, "long") == "context"


def test_opendeciders_model(opened):
    with opened(OPENDECIDER, model="maker/nano") as model:
        assert model.decide("text", SCORE).answer == "2"
        assert reason_for(model.decide, "long", SCORE) == "context"


def test_a_whole_run_calls_blocking_code_one_at_a_time(project):
    project.write(
        "team/model.py",
        """
        import threading, time
        alone = threading.Lock()
        def decide(state, question):
            assert alone.acquire(blocking=False)
            time.sleep(0.01)
            alone.release()
            return {"refund": "billing", "odd": {"billing": float("nan"), "tech": 0.5}}[state]
        """,
    )
    states = ["refund", "unknown", "odd", "refund", "refund"]
    project.write_rows("own.jsonl", [ticket(str(n), state) for n, state in enumerate(states)])
    result = project.run("--cases=own.jsonl", "--backend=team.model:decide", "--concurrency=8")
    outcomes = [result.outcomes[str(number)] for number in range(5)]
    assert outcomes == ["correct", "error", "wrong", "correct", "correct"]
    assert re.search(r"(?s)KeyError: 'unknown'.*model.py\", line 8", result.by_id["1"]["message"])
    # A call that waited for another would have been in flight beside it.
    assert {row["calls"][0].get("concurrency") for row in result.rows} == {1, None}
    assert result.manifest["backend"]["name"] == "team.model:decide"


def test_the_first_example_of_the_manual_runs(project):
    manual = (ROOT / "docs/your-backend.md").read_text()
    project.write("router.py", re.search(r"(?s)```python\n(.*?)```", manual)[1])
    project.write("words.json", '{"billing": ["refund"], "tech": ["crash"]}')
    project.write("tickets.csv", "text,label\na refund please,billing\nanother crash,tech\n")
    result = project.benchproof(*re.search(r"benchproof (run .*router:.*)", manual)[1].split())
    assert (result.code, result.metric("accuracy")) == (0, 1.0)
