import itertools
import json

import pytest

from benchproof import BadInput, Question, Unsupported
from selftest.backends.systemone.played import (
    PATH,
    ROUTE,
    better_jev,
    official,
    official_reply,
    opened,
    sighted,
    square,
)
from selftest.scripted_server import Response

BLUE = square("blue")
ASKED = ("Look.", Question.choice("Which colour?", ["blue", "red"]), [BLUE])


def has_image(request):
    return bool(request.body.keys() & {"assets", "images"})


def assert_takes_no_images(model):
    with pytest.raises(Unsupported) as refusal:
        model.ask(*ASKED)
    assert refusal.value.reason == "image"
    assert model.ask().answer == "tech"


@pytest.mark.parametrize(
    ("form", "dialect"),
    [
        *[(form, None) for form in ("assets", "data-urls", "base64", "in-question")],
        ("assets", "typesafe"),
        ("data-urls", "llama-server"),
        ("base64", "ollama"),
        ("in-question", "better-jev"),
    ],
)
def test_the_form_that_is_read_is_used_and_evidence_keeps_no_bytes(server, form, dialect):
    server.on(ROUTE, better_jev if form == "in-question" else sighted(form))
    with opened(server, images=[BLUE], dialect=dialect) as model:
        assert model.backend.observed() == {"image_form": form}
        decision = model.ask(*ASKED)
    assert decision.answer == "blue"
    sent = json.dumps(server.requests[-1].body)
    assert json.dumps(decision.trace.sent) == sent.replace(BLUE.base64(), BLUE.reference()) != sent


@pytest.mark.parametrize("dialect", [None, "generic", "typesafe", "ollama"])
@pytest.mark.parametrize("foreseen", [[BLUE], []])
def test_a_server_that_ignores_images_is_never_scored_on_them(server, dialect, foreseen):
    server.on(ROUTE, official)
    with opened(server, images=foreseen, dialect=dialect) as model:
        assert_takes_no_images(model)
        assert "no sign that it reads images" in model.backend.remarks()
    assert BLUE.base64() not in json.dumps(server.bodies(PATH))


def test_lucky_guesses_and_a_count_of_bytes_are_no_evidence(server):
    guesses = itertools.chain(["red", "green", "blue", "yellow"], itertools.repeat("green"))

    def guessing(request):
        guess = next(guesses) if has_image(request) else ""
        return official_reply(request.body, guess, tokens=len(request.raw))

    server.on(ROUTE, guessing)
    with opened(server, images=[BLUE]) as model:
        assert_takes_no_images(model)


def test_a_named_dialect_vouches_for_a_model_that_knows_no_colours(server):
    server.on(ROUTE, lambda r: official_reply(r.body, tokens=90 if has_image(r) else 20))
    with opened(server, images=[BLUE], dialect="vllm") as model:
        assert model.ask(*ASKED).answer == "red"


@pytest.mark.parametrize("status", [400, 500])
@pytest.mark.parametrize("dialect", [None, "llama-server"])
def test_a_server_that_refuses_images_still_answers_text(server, status, dialect):
    refusal = Response({"error": {"message": "Extra inputs are not permitted"}}, status)
    if status == 500:
        server.on("GET /props", {"modalities": {"vision": False}})
    server.on(ROUTE, lambda request: refusal if has_image(request) else official(request))
    with opened(server, images=[BLUE], dialect=dialect) as model:
        assert_takes_no_images(model)


@pytest.mark.parametrize("status", [500, 501])
def test_a_crash_on_images_is_not_taken_for_a_text_model(server, status):
    crash = Response({"error": "image input is not supported: out of memory"}, status)
    server.on(ROUTE, lambda request: crash if has_image(request) else official(request))
    with pytest.raises(BadInput, match=r"image.*out of memory"), opened(server, images=[BLUE]):
        pass


def test_no_image_is_sent_until_one_is_needed(server):
    server.on(ROUTE, sighted("base64"))
    with opened(server) as model:
        model.ask()
        assert not any(has_image(each) for each in server.requests if each.raw)
        assert model.ask(*ASKED).answer == "blue"
