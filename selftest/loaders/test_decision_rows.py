import json

import PIL.Image
import pytest

from benchproof.core.cases import DecisionCase
from benchproof.core.questions import Question
from benchproof.loaders.load import load_cases

TEAM = {"type": "choice", "instructions": "Team?", "criteria": {"tech": "bugs", "billing": "pay"}}
URGENT = {"type": "noul", "instructions": "Urgent?"}
STARS = {"type": "score", "instructions": "Stars?", "criteria": ["bad", "fair", "good"]}


def row(without=(), **changes):
    whole = {"id": "a", "state": "Hi", "questions": {"team": TEAM}, "labels": {"team": "tech"}}
    return {key: value for key, value in {**whole, **changes}.items() if key not in without}


def test_one_question(load):
    assert load("mine.jsonl", [row(note="not for the model")]) == [
        DecisionCase(
            id="a",
            suite="mine",
            slices={"task": "team", "type": "choice"},
            state="Hi",
            question=Question.choice("Team?", {"tech": "bugs", "billing": "pay"}),
            label="tech",
        )
    ]


def test_several_questions_are_a_group_of_cases(load):
    several = row(
        questions={"team": TEAM, "urgent": URGENT, "stars": STARS},
        labels={"stars": 0, "urgent": False},
        expected={"team": " Billing", "stars": 1.25},
        model="laya",
    )
    assert [(c.id, c.group, c.label, c.expected, c.model) for c in load("a.jsonl", [several])] == [
        ("a:team", "a", None, "billing", "laya"),
        ("a:urgent", "a", "no", None, "laya"),
        ("a:stars", "a", "0", 1.25, "laya"),
    ]


def test_given_group_and_task_and_default_ids(load):
    cases = load("a.jsonl", [row(id=0, group=7.0, task="routing"), row(without=["id"])])
    assert [(case.id, case.group, case.slices["task"]) for case in cases] == [
        ("0", "7", "routing"),
        ("line-2", None, "team"),
    ]


def test_a_question_is_shared_only_with_the_same_order_of_options(load):
    turned = {**TEAM, "criteria": {"billing": "pay", "tech": "bugs"}}
    a, b, c = load("a.jsonl", [row(), row(id="b"), row(id="c", questions={"team": turned})])
    assert a.question is b.question
    assert c.question.options == ("billing", "tech")


def test_images_are_found_beside_the_file_and_read_once(load, tmp_path):
    PIL.Image.new("RGB", (2, 2)).save(tmp_path / "shot.png")
    a, b = load("a.jsonl", [row(images=["shot.png"]), row(id="b", state="", images=["shot.png"])])
    assert a.images[0].data == (tmp_path / "shot.png").read_bytes()
    assert a.images[0] is b.images[0]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (row(id="first"), "'first' is already used on line 1"),
        (row(id="first", questions={"team": TEAM, "x": TEAM}), "already used on line 1"),
        (row(id=True), "`id` must be text or a whole number"),
        (row(without=["labels"]), "no answer in `labels` or `expected`"),
        (row(questions={"team": TEAM, "urgent": URGENT}), "question `urgent`: it has no answer"),
        (row(labels={"teem": "tech"}), "`labels` names `teem`, which is not one of the questions"),
        (row(labels={"team": "sales"}), "'sales' is not one of the options: tech, billing"),
        (row(labels="tech"), "`labels` must be an object"),
        (row(without=["labels"], label={"team": "tech"}), "did you mean `labels`?"),
        (row(without=["questions"], question=TEAM), "did you mean `questions`?"),
        (row(image="a.png"), "did you mean `images`?"),
        (row(Model="laya"), "did you mean `model`?"),
        (row(without=["state"]), "missing `state`"),
        (row(state=" "), "`state` is empty"),
        (row(state=None), "`state` must be text"),
        (row(questions={}), "`questions` is empty"),
        (row(questions={"team": "Team?"}), "a question must be an object"),
        (row(questions={"team": {**TEAM, "prompt": "Who?"}}), "not `prompt`"),
        (row(questions={"team": STARS}, labels={"team": 3}), "3 is not one of the options"),
        (row(questions={"team": STARS}, labels={"team": True}), "True is not one of the options"),
        (row(questions={"team": STARS}, labels=None, expected={"team": 2.5}), "from 0 to 2"),
        (row(images="a.png"), "`images` must be a list"),
        (row(images=["gone.png"]), "cannot read the image"),
    ],
)
def test_a_bad_row(refusal, bad, cause):
    message = refusal("a.jsonl", [row(id="first"), bad])
    assert message.startswith("a.jsonl:2: ")
    assert cause in message


def test_bad_json_and_bad_rows_are_reported_together(refusal):
    text = f"{json.dumps(row(state=''))}\n\n{{oops\n{json.dumps(row(id='b', labels={}))}\n"
    assert [line.split(":")[1] for line in refusal("a.jsonl", text).splitlines()] == ["1", "3", "4"]


def test_the_public_files(public_data):
    smoke = load_cases(public_data / "decision-toolkit/smoke.jsonl")
    assert len(smoke) == 8
    assert (smoke[2].id, smoke[2].model) == ("laya-billing", "laya")
    assert (smoke[2].expected, smoke[2].label) == ("billing", None)
    calibration = load_cases(public_data / "decision-toolkit/calibration.jsonl")
    assert len(calibration) == 10
    assert [case.label for case in calibration[:2]] == ["reunion", "tareas"]
