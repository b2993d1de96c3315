import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typesafe_sdk._core.questions import normalize_questions
from typesafe_sdk._schemas.models import SystemOneRequest

from benchproof import DecisionRequest, Image, Question, Unsupported
from benchproof.backends.systemone.bodies import request_body
from benchproof.backends.systemone.dialects import BETTER_JEV, DIALECTS, GENERIC
from selftest.backends.systemone.played import CHOICE, square

text = st.text(max_size=5)
data = st.none() | text | st.integers() | st.lists(text, max_size=2) | st.dictionaries(text, text)
names = st.text(min_size=1, max_size=3).filter(str.strip)
questions = (
    st.builds(Question.choice, data, st.dictionaries(names, data, min_size=2, max_size=4))
    | st.builds(Question.noul, data, data, data)
    | st.builds(Question.score, data, st.lists(data, min_size=2, max_size=4))
)


def asked(question, dialect, state="text"):
    return request_body(DecisionRequest(state, question), dialect)["questions"]["decision"]


@pytest.mark.parametrize("dialect", ["typesafe", "generic"])
@given(state=data, question=questions, image_count=st.integers(0, 2))
def test_every_request_is_exactly_the_official_one(dialect, state, question, image_count):
    request = DecisionRequest(state, question, (square("red"),) * image_count)
    body = {"model": "m"} | request_body(request, DIALECTS[dialect], "assets")
    read = SystemOneRequest.model_validate(body)
    # The models drop unknown keys, so an equal dump proves that there are none.
    assert read.model_dump(mode="json", exclude_unset=True) == body
    normalize_questions(body["questions"])
    assert len(read.assets or ()) == image_count
    assert all(json.dumps(body["state"]).count(name) == 1 for name in read.assets or ())


@given(question=questions)
def test_compatible_servers_get_text_only(question):
    wire = asked(question, GENERIC)
    criteria = wire.get("criteria", {})
    assert wire["instructions"].strip()
    for description in criteria.values() if isinstance(criteria, dict) else criteria:
        assert isinstance(description, str) or (description is None and question.type == "choice")


def test_the_official_service_gets_structure_as_it_is():
    question = Question.choice({"task": "route"}, {"a": ["x", "y"], "b": None})
    assert asked(question, DIALECTS["typesafe"]) == question.wire()
    assert asked(question, GENERIC)["criteria"] == {"a": '["x", "y"]', "b": None}


def test_each_image_form():
    photo = square("red", "JPEG")
    request, encoded = DecisionRequest("text", CHOICE, (photo,)), base64.b64encode(photo.data)
    [asset] = request_body(request, GENERIC, "assets")["assets"].values()
    assert asset == {"type": "image", "format": "jpeg", "data_base64": encoded.decode()}
    assert request_body(request, GENERIC, "base64")["images"] == [encoded.decode()]
    assert request_body(request, GENERIC, "data-urls")["images"] == [photo.data_url()]
    listed = request_body(request, BETTER_JEV, "in-question")
    assert listed["questions"]["decision"]["image"] == encoded.decode()


@pytest.mark.parametrize(
    ("images", "form"),
    [
        ((square("red"),), None),
        ((square("red"),) * 2, "in-question"),
        ((Image(bytes(8 * 2**20 + 1)),), "in-question"),
    ],
)
def test_an_image_is_never_left_out(images, form):
    with pytest.raises(Unsupported) as refusal:
        request_body(DecisionRequest("text", CHOICE, images), BETTER_JEV, form)
    assert refusal.value.reason == "image"


def test_better_jev_gets_lists_that_keep_the_descriptions():
    assert request_body(DecisionRequest({"note": "é"}, CHOICE), BETTER_JEV) == {
        "state": '{"note": "é"}',
        "questions": {
            "decision": {
                "type": "choice",
                "options": ["billing: refund or invoice", "tech"],
                "instructions": "Which team?",
            }
        },
    }
    noul = asked(Question.noul("Spam?", yes="an advert"), BETTER_JEV)
    assert noul == {"type": "noul", "instructions": "Spam?\nYes: an advert"}
    score = asked(Question.score("", ["same", "same"]), BETTER_JEV)
    assert score == {"type": "score", "levels": ["0. same", "1. same"]}
