import asyncio
import hashlib
import textwrap

import pytest

from benchproof import BadInput, CallFailed, Decision, DecisionRequest, Question, Unsupported
from benchproof.backends import create_backend
from benchproof.core.settings import ModelSettings
from selftest.backends.layers.speakers import Speaker, ask, prompt

SOURCE = """
    import asyncio

    async def check(model, request):
        draft = await model.chat(request, step="draft")
        return await model.chat(f"Correct this: {draft.text}", step="check")

    async def sign(model, request, word):
        model.count("signed")
        return (await model.chat(request)).text + word
    sign.version = 2

    async def forgiving(model, request):
        try:
            return await model.chat(request)
        except Exception:
            return "a guess"

    async def impatient(model, request):
        slow = asyncio.ensure_future(model.chat(request))
        await asyncio.sleep(0)
        slow.cancel()
        return "a guess"

    async def crashing(model, request):
        return {}["key"]

    async def forgetful(model, request):
        await model.chat(request)

    class Doubting:
        def __init__(self, least):
            self.least = float(least)

        async def decide(self, model, request):
            decision = await model.decide(request)
            return decision if decision.certainty >= self.least else "no"

    number = 3
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "json.py").write_text(textwrap.dedent(SOURCE))
    return path


def test_functions_stack_and_are_named_with_a_version_or_their_source(file):
    done = ask(Speaker(["a", "b"]), f"{file}:sign:!:x {file}:check", prompt())
    assert done.answer.text == "b!:x"
    assert done.steps == ["sign.call/check.draft", "sign.call/check.check"]
    assert done.attempt.steps == dict.fromkeys(
        ["sign.signed", "sign.call", "check.draft", "check.check"], 1
    )
    sha256, described = hashlib.sha256(file.read_bytes()).hexdigest(), done.backend.describe()
    assert described["layers"] == [
        {"name": "sign", "version": "2", "argument": "!:x", "source_sha256": sha256},
        {"name": "check", "source_sha256": sha256},
    ]
    assert described["remarks"] == [f"behind sign:!:x v2 > check #{sha256[:8]}"]


def test_a_class_takes_only_the_verbs_that_it_has(file):
    request = DecisionRequest("x", Question.noul("?"))
    unsure = Speaker([Decision.of_noul(request.question, 0.6)])
    assert ask(unsure, f"{file}:Doubting:0.9", request).answer.answer == "no"
    assert ask(Speaker(["a"]), f"{file}:Doubting:0.9", prompt()).attempt.steps == {}


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [(CallFailed("lost"), "error"), (Unsupported("context", "too long"), "measured")],
)
def test_a_layer_can_get_round_a_limit_but_cannot_hide_a_failure(file, fault, outcome):
    def fail(_):
        raise fault

    assert ask(Speaker(fail), f"{file}:forgiving", prompt()).outcome == outcome


def test_a_call_that_was_given_up_is_recorded_as_that(file):
    done = ask(Speaker(lambda _: asyncio.Event().wait()), f"{file}:impatient", prompt())
    [call] = done.attempt.calls
    assert (done.outcome, call["recovered"], "not wait" in call["error"]) == (
        "measured",
        True,
        True,
    )


@pytest.mark.parametrize(
    ("name", "said"), [("crashing", "json.py"), ("forgetful", "returned None")]
)
def test_a_fault_in_a_layer_is_an_error_that_says_where(file, name, said):
    done = ask(Speaker(["a"]), f"{file}:{name}", prompt())
    assert done.outcome == "error"
    assert said in str(done.answer)


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("gided", "Did you mean guided"),
        ("vot:5", "Did you mean vote"),
        ("guided,vote", "Repeat --layer"),
        ("", "there is no layer"),
        ("guided:2", "takes no argument"),
        ("vote:1", "from 3 to 9"),
        ("chunk:4k", "window in tokens"),
        ("enlarge:99999", "long side"),
        ("absent.py:f", "no file absent.py"),
        ("absent.module:f", "no module absent.module"),
        ("FILE:chek", "Did you mean check"),
        ("FILE:number", "is not a layer"),
        ("FILE:check:1", "takes no argument"),
        ("FILE:sign", "needs `word`"),
        ("FILE:Doubting:much", "cannot create"),
    ],
)
def test_a_layer_that_cannot_be_used_is_explained(file, spec, said):
    with pytest.raises(BadInput, match=said):
        create_backend(ModelSettings(backend="mock", layer=(spec.replace("FILE", str(file)),)))
